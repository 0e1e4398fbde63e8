//! The document being lowered: following its references, and noting what is found in it.
//!
//! A node is known by its address, so no JSON pointer is built unless a problem needs one.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::diagnostics::{Diagnostic, Diagnostics, Place, Severity};

/// The identity of a node of the document.
pub type Address = *const Value;

/// A document, with the notes taken on it so far.
pub struct Source<'a> {
    pub root: &'a Value,
    problems: RefCell<Vec<Problem>>,
    markers: RefCell<BTreeMap<String, usize>>,
    heeded_markers: RefCell<HashSet<Address>>,
    resolved: RefCell<HashMap<Address, Option<&'a Value>>>,
    dynamic_anchors: OnceCell<HashMap<&'a str, Vec<&'a Value>>>,
    recursive_targets: OnceCell<HashMap<Address, &'a Value>>,
}

struct Problem {
    node: Address,
    severity: Severity,
    message: String,
    remedy: &'static str,
}

impl<'a> Source<'a> {
    pub fn new(root: &'a Value) -> Self {
        Source {
            root,
            problems: RefCell::default(),
            markers: RefCell::default(),
            heeded_markers: RefCell::default(),
            resolved: RefCell::default(),
            dynamic_anchors: OnceCell::new(),
            recursive_targets: OnceCell::new(),
        }
    }

    /// The node that a reference names.
    pub fn lookup(&self, reference: &str) -> Option<&'a Value> {
        // `Value::pointer` copies each key twice, to undo escapes that few references have.
        if let Some(keys) = reference.strip_prefix("#/").filter(|keys| !keys.contains('~') && !keys.contains('%'))
            && let Some(node) = keys.split('/').try_fold(self.root, |node, key| node.get(key))
        {
            return Some(node);
        }
        let pointer = reference.strip_prefix('#')?;
        (self.root.pointer(&percent_decode_str(pointer).decode_utf8_lossy())).or_else(|| self.root.pointer(pointer))
    }

    /// The node that `node`'s own `$ref` names.
    pub fn target(&self, node: &Value) -> Option<&'a Value> {
        self.lookup(node["$ref"].as_str()?)
    }

    /// The schemas that have each `$dynamicAnchor`.
    pub fn dynamic_anchors(&self) -> &HashMap<&'a str, Vec<&'a Value>> {
        self.dynamic_anchors.get_or_init(|| {
            let mut anchors = HashMap::<_, Vec<_>>::new();
            // Earlier dialects have none, and the walk is long.
            let schemas = (self.root["openapi"].as_str() >= Some("3.1")).then(|| self.root.descendants());
            for node in schemas.into_iter().flatten() {
                if let Some(name) = node["$dynamicAnchor"].as_str() {
                    anchors.entry(name).or_default().push(node);
                }
            }
            anchors
        })
    }

    /// What `node`'s `$recursiveRef` names: the nearest schema around it that has the anchor.
    pub fn recursive_target(&self, node: &Value) -> Option<&'a Value> {
        let targets = self.recursive_targets.get_or_init(|| {
            let (mut targets, mut pending) = (HashMap::new(), vec![(self.root, None)]);
            while let Some((node, outer)) = pending.pop() {
                let anchor = node["$recursiveAnchor"].is_true().then_some(node).or(outer);
                targets.extend(anchor.filter(|_| node["$recursiveRef"] == "#").map(|to| (node as Address, to)));
                let children = node.members().map(|(_, child)| child).chain(node.items());
                pending.extend(children.map(|child| (child, anchor)));
            }
            targets
        });
        targets.get(&(node as Address)).copied()
    }

    /// The end of the chain of references that starts at `node`, unless it is broken or circular.
    pub fn resolve(&self, mut node: &'a Value) -> Option<&'a Value> {
        let mut resolved = self.resolved.borrow_mut();
        let mut chain = Vec::new();
        let end = loop {
            if !node["$ref"].is_string() {
                break Some(node);
            }
            if let Some(&known) = resolved.get(&(node as Address)) {
                break known;
            }
            // Meeting this entry again means a circle.
            resolved.insert(node, None);
            chain.push(node as Address);
            match self.target(node) {
                Some(target) => node = target,
                None => break None,
            }
        };
        resolved.extend(chain.into_iter().map(|link| (link, end)));
        end
    }

    /// A node and each one that it refers to in turn. Where those lead nowhere, the node alone.
    pub fn chain(&self, node: &'a Value) -> impl Iterator<Item = &'a Value> {
        let is_sound = self.resolve(node).is_some();
        std::iter::successors(Some(node), move |node| self.target(node).filter(|_| is_sound))
    }

    /// Like [`Self::resolve`], but a broken reference is reported, and is a reason to skip.
    pub fn require(&self, node: &'a Value) -> Result<&'a Value, String> {
        self.resolve(node).ok_or_else(|| {
            let reason = format!("the reference {} leads nowhere", node["$ref"]);
            self.warn(node, reason.clone(), "Correct the reference, or add what it names.");
            reason
        })
    }

    /// Notes a problem at `node` that the build goes on with.
    pub fn warn(&self, node: &Value, message: String, remedy: &'static str) {
        self.note(Severity::Warning, node, message, remedy);
    }

    /// Notes a problem at `node`.
    pub fn note(&self, severity: Severity, node: &Value, message: String, remedy: &'static str) {
        self.problems.borrow_mut().push(Problem { node, severity, message, remedy });
    }

    /// Counts one use of a marker, as the document spells it.
    pub fn heed_marker(&self, key: &str, value: &Value) {
        *self.markers.borrow_mut().entry(key.into()).or_default() += 1;
        self.heeded_markers.borrow_mut().insert(value);
    }

    /// Whether the marker that has this value was read where it stands.
    pub fn is_heeded(&self, value: &Value) -> bool {
        self.heeded_markers.borrow().contains(&(value as Address))
    }

    /// Reports each problem once, with its place, and returns the count of each marker.
    pub fn finish(self, diagnostics: &mut Diagnostics) -> BTreeMap<String, usize> {
        let problems = self.problems.into_inner();
        let mut places: HashMap<_, _> = problems.iter().map(|p| (p.node, String::new())).collect();
        if !places.is_empty() {
            locate(self.root, &mut String::new(), &mut places);
        }
        let mut seen = HashSet::new();
        for problem in &problems {
            if seen.insert((problem.node, &problem.message)) {
                diagnostics.0.push(Diagnostic {
                    severity: problem.severity,
                    place: Place::Document(places[&problem.node].clone()),
                    message: problem.message.clone(),
                    remedy: problem.remedy,
                });
            }
        }
        self.markers.into_inner()
    }
}

/// Fills in the pointer of each node that `places` asks for.
fn locate(node: &Value, pointer: &mut String, places: &mut HashMap<Address, String>) {
    if let Some(place) = places.get_mut(&(node as Address)) {
        place.clone_from(pointer);
    }
    let length = pointer.len();
    let mut enter = |key: &str, child: &Value| {
        crate::load::pointer::push(pointer, key);
        locate(child, pointer, places);
        pointer.truncate(length);
    };
    node.members().for_each(|(key, child)| enter(key, child));
    node.items().iter().enumerate().for_each(|(index, item)| enter(&index.to_string(), item));
}

/// A dotted path as a JSON pointer.
pub fn pointer(path: &str) -> String {
    path.split_terminator('.').map(step).collect()
}

/// One step of a JSON pointer, with its slash.
pub fn step(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// Reads values as their authors meant them, whatever type YAML or a generator gave them.
pub trait Lenient {
    /// A string, or a number or boolean as text.
    fn text(&self) -> Option<String>;
    /// A boolean, quoted or not.
    fn flag(&self) -> Option<bool>;
    /// Whether it is true, quoted or not.
    fn is_true(&self) -> bool {
        self.flag() == Some(true)
    }
    /// Whether it is null, or an empty list or map, which some generators write for each other.
    fn is_blank(&self) -> bool;
    /// An array's items. Anything else has none.
    fn items(&self) -> &[Value];
    /// An array's items, or a lone value, as text.
    fn texts(&self) -> Vec<String>;
    /// An object's members. Anything else has none.
    fn members(&self) -> impl Iterator<Item = (&str, &Value)>;
    /// It, and the objects and lists within it at any depth.
    fn descendants(&self) -> impl Iterator<Item = &Value>;
}

impl Lenient for Value {
    fn text(&self) -> Option<String> {
        match self {
            Value::String(text) => Some(text.clone()),
            Value::Number(_) | Value::Bool(_) => Some(self.to_string()),
            _ => None,
        }
    }

    fn flag(&self) -> Option<bool> {
        (self.as_bool()).or_else(|| self.as_str()?.to_ascii_lowercase().parse().ok())
    }

    fn is_blank(&self) -> bool {
        self.is_null()
            || self.as_array().is_some_and(Vec::is_empty)
            || self.as_object().is_some_and(serde_json::Map::is_empty)
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn texts(&self) -> Vec<String> {
        let values = self.items().iter().chain([self]);
        values.filter_map(Value::text).collect()
    }

    fn members(&self) -> impl Iterator<Item = (&str, &Value)> {
        let members = self.as_object().into_iter().flatten();
        members.map(|(key, value)| (key.as_str(), value))
    }

    fn descendants(&self) -> impl Iterator<Item = &Value> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            let children = node.members().map(|(_, child)| child).chain(node.items());
            pending.extend(children.filter(|child| child.is_object() || child.is_array()));
            Some(node)
        })
    }
}
