//! Markers: the `x-` keys that say who may have an operation or a field.

use heck::ToKebabCase;
use serde_json::Value;

use super::endpoint::Endpoint;
use super::source::{Lenient, Source};
use super::text;
use crate::config::Rule;
use crate::diagnostics::Severity;
use crate::ir::HiddenReason;

/// What one level says about an operation, or all levels together.
#[derive(Debug, Default, Clone)]
pub struct Markers {
    pub hidden: Option<HiddenReason>,
    /// `x-sensitive: false`, which overrules the guess that it hands out a secret.
    pub not_secret: bool,
    pub destructive: Option<Claim>,
    pub read_only: Option<Claim>,
    pub tier: Option<String>,
    pub area: Option<String>,
    pub scopes: Option<Vec<String>>,
    pub verticals: Option<Vec<String>>,
    pub keywords: Vec<String>,
}

/// What a marker says of an operation's effect.
#[derive(Debug, Clone, Copy)]
pub struct Claim {
    pub holds: bool,
    /// Whether it is aimed at the operation, and not at a group that the operation happens to be in.
    pub is_direct: bool,
}

/// What a schema or a parameter says about its value.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct FieldMarkers {
    pub sensitive: bool,
    pub not_secret: bool,
    pub identity: bool,
}

/// The markers that also count with a vendor's name inside.
const VENDOR_FORMS: [&str; 4] = ["sensitive", "internal", "destructive", "tier"];
const PLAIN_FORMS: [&str; 6] = ["read-only", "area", "scopes", "verticals", "identity", "keywords"];
/// The markers that would leave something open if they were misspelt.
const OPERATION_GUARDS: [&str; 7] =
    ["sensitive", "internal", "destructive", "verticals", "read-only", "scopes", "area"];
const FIELD_GUARDS: [&str; 3] = ["sensitive", "internal", "identity"];
/// Words that stand where a vendor's name would, and change the meaning: a negation, or what a result varies with.
/// Any other word is taken for a vendor's name, since to serve what was meant to be hidden is the worse mistake.
#[rustfmt::skip]
const NOT_VENDORS: [&str; 17] = [
    "no", "non", "not", "accent", "case", "context", "cost", "currency", "language", "latency", "locale", "order",
    "price", "rate", "size", "throttling", "time",
];

impl Markers {
    /// What the config's rules and the document say together.
    pub fn of(endpoint: &Endpoint, rules: &[&Rule]) -> Markers {
        let rules = rules.iter().map(|rule| Markers::from(*rule));
        Markers::nearest(rules.chain([endpoint.markers.clone()]))
    }

    /// The markers on an operation, a path item or a tag.
    pub fn read(source: &Source, node: &Value) -> Markers {
        report_near_misses(source, node, &OPERATION_GUARDS);
        let spellings = marked(source, node).map(|(name, marker)| {
            let mut markers = Markers::default();
            let hide = |reason| marker.flag().unwrap_or(true).then_some(reason);
            let claim = || marker.flag().map(|holds| Claim { holds, is_direct: false });
            match name {
                "sensitive" => {
                    markers.hidden = hide(HiddenReason::Sensitive);
                    markers.not_secret = markers.hidden.is_none();
                }
                "internal" => markers.hidden = hide(HiddenReason::Internal),
                "destructive" => markers.destructive = claim(),
                "read-only" => markers.read_only = claim(),
                "tier" => markers.tier = marker.label(Severity::Warning),
                "area" => markers.area = marker.label(Severity::Error),
                "scopes" => markers.scopes = marker.list(Severity::Error, &[',', ' ']),
                "verticals" => markers.verticals = marker.list(Severity::Error, &[',']),
                "keywords" => markers.keywords = marker.list(Severity::Warning, &[',']).unwrap_or_default(),
                _ => {}
            }
            markers
        });
        Markers::nearest(spellings)
    }

    /// Whether a node has a marker that hides. Unlike reading it, this counts and reports nothing.
    pub fn hide(node: &Value) -> bool {
        (node.members())
            .any(|(key, value)| matches!(marker_name(key), Some("sensitive" | "internal")) && value.is_true())
    }

    /// Joins levels, given nearest first. Hiding at any level wins, and keywords add up.
    pub fn nearest(levels: impl Iterator<Item = Markers>) -> Markers {
        levels.fold(Markers::default(), |near, far| Markers {
            hidden: near.hidden.or(far.hidden),
            not_secret: near.not_secret || far.not_secret,
            destructive: near.destructive.or(far.destructive),
            read_only: near.read_only.or(far.read_only),
            tier: near.tier.or(far.tier),
            area: near.area.or(far.area),
            scopes: near.scopes.or(far.scopes),
            verticals: near.verticals.or(far.verticals),
            keywords: [near.keywords, far.keywords].concat(),
        })
    }

    /// For markers aimed at the operation itself, where destructive makes even a GET a write.
    /// On a path item or a tag it speaks only of the writes there.
    pub fn direct(mut self) -> Markers {
        if self.destructive.is_some_and(|claim| claim.holds) {
            self.read_only.get_or_insert(Claim { holds: false, is_direct: true });
        }
        self.destructive.iter_mut().chain(&mut self.read_only).for_each(|claim| claim.is_direct = true);
        self
    }
}

impl From<&Rule> for Markers {
    fn from(rule: &Rule) -> Self {
        let sensitive = (rule.sensitive == Some(true)).then_some(HiddenReason::Sensitive);
        let internal = (rule.internal == Some(true)).then_some(HiddenReason::Internal);
        let destructive = rule.destructive.map(|holds| Claim { holds, is_direct: true });
        let read_only = rule.read_only.or((rule.destructive == Some(true)).then_some(false));
        Markers {
            hidden: sensitive.or(internal),
            not_secret: rule.sensitive == Some(false),
            destructive,
            read_only: read_only.map(|holds| Claim { holds, is_direct: rule.selector.names_method_or_id() }),
            tier: rule.tier.clone(),
            area: rule.area.clone(),
            scopes: rule.scopes.as_deref().map(Vec::from),
            verticals: rule.verticals.as_deref().map(Vec::from),
            keywords: rule.keywords.as_deref().unwrap_or_default().into(),
        }
    }
}

impl FieldMarkers {
    pub fn read(source: &Source, node: &Value) -> FieldMarkers {
        report_near_misses(source, node, &FIELD_GUARDS);
        let mut markers = FieldMarkers::default();
        for (name, marker) in marked(source, node) {
            match name {
                "sensitive" if marker.flag().unwrap_or(true) => markers.sensitive = true,
                "sensitive" => markers.not_secret = true,
                "identity" => markers.identity |= marker.flag().unwrap_or(true),
                _ => {}
            }
        }
        markers
    }
}

/// Whether a parameter is marked as not meant for the API's users.
pub fn is_internal(source: &Source, parameter: &Value) -> bool {
    marked(source, parameter).any(|(name, marker)| name == "internal" && marker.flag() == Some(true))
}

/// Whether a node has a marker of a field, true or false.
pub fn marks_field(node: &Value) -> bool {
    (node.members()).any(|(key, _)| matches!(marker_name(key), Some("sensitive" | "identity")))
}

/// Whether a key is one of the markers that a field or a parameter can have.
pub fn could_guard_field(key: &str) -> bool {
    marker_name(key).is_some_and(|name| FIELD_GUARDS.contains(&name))
}

/// The markers of a node that are set and were never read, by their plain names.
pub fn unheeded<'n>(source: &Source, node: &'n Value) -> impl Iterator<Item = (&'static str, &'n Value)> {
    // A map or a list here is a header or a field that happens to have a marker's name.
    let is_set = |value: &Value| value.flag().unwrap_or(value.is_string());
    let markers = node.members().filter_map(|(key, value)| Some((marker_name(key)?, value)));
    markers.filter(move |(_, value)| is_set(value) && !source.is_heeded(value))
}

/// Refuses a marker beside the `$ref` to a parameter, which other operations share.
pub fn refuse_beside_reference(source: &Source, node: &Value) {
    let FieldMarkers { sensitive, identity, .. } = FieldMarkers::read(source, node);
    if is_internal(source, node) || sensitive || identity {
        let remedy = "Move the marker to the parameter itself, or write the parameter out here.";
        source.note(Severity::Error, node, "a marker beside this `$ref` would guard nothing".into(), remedy);
    }
}

/// Each marker of a node, by its plain name.
fn marked<'m, 'a>(source: &'m Source<'a>, node: &'m Value) -> impl Iterator<Item = (&'static str, Marker<'m, 'a>)> {
    node.members().filter_map(move |(key, value)| Some((marker_name(key)?, Marker { source, key, value })))
}

fn marker_name(key: &str) -> Option<&'static str> {
    let key = key.strip_prefix(['x', 'X'])?.strip_prefix(['-', '_'])?;
    let key = key.to_kebab_case();
    let mut words = key.rsplit('-');
    let (last, before) = (words.next()?, words.next().unwrap_or_default());
    let vendor_form = VENDOR_FORMS.into_iter().find(|name| *name == last);
    (vendor_form.filter(|_| !NOT_VENDORS.contains(&before)))
        .or_else(|| PLAIN_FORMS.into_iter().find(|name| *name == key))
}

fn is_slip(name: &str, written: &str) -> bool {
    name.len().abs_diff(written.len()) <= 1 && strsim::osa_distance(name, written) <= 1
}

fn report_near_misses(source: &Source, node: &Value, guards: &[&str]) {
    for (key, value) in node.members().filter(|(key, _)| key.starts_with(['x', 'X']) && marker_name(key).is_none()) {
        let spelt = key.to_kebab_case();
        let Some(whole) = spelt.strip_prefix("x-") else {
            continue;
        };
        let mut words = whole.rsplit('-');
        let (last, before) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let may_have_vendor = value.is_true() && !NOT_VENDORS.contains(&before);
        let is_near = |name: &&&str| match **name {
            // `x-readonly: true` errs on the safe side.
            "read-only" if *value != false => false,
            name => is_slip(name, whole) || may_have_vendor && is_slip(name, last),
        };
        if let Some(name) = guards.iter().find(is_near) {
            // A real word may be someone else's marker. A typo would show what was meant to be cut.
            let is_typo = !matches!(last, "identity" | "identify" | "sensitize");
            let leaks = is_typo && value.is_true() && matches!(*name, "sensitive" | "identity");
            let severity = if leaks { Severity::Error } else { Severity::Warning };
            let message = format!("`{key}` is not a marker, but `x-{name}` is");
            source.note(severity, value, message, "Correct the marker's name.");
        }
    }
}

/// One marker in the document. Reading its value counts it as found, or reports it.
struct Marker<'m, 'a> {
    source: &'m Source<'a>,
    key: &'m str,
    value: &'m Value,
}

impl Marker<'_, '_> {
    fn flag(&self) -> Option<bool> {
        let flag = self.value.flag();
        self.understood(flag, Severity::Error, "Write true or false.")
    }

    fn label(&self, severity: Severity) -> Option<String> {
        let label = self.value.text().filter(|_| !self.value.is_boolean());
        let label = label.map(|label| text::one_line(&label));
        self.understood(label.filter(|l| !l.is_empty()), severity, "Write a name.")
    }

    /// An empty list says nothing, so that it cannot lift a limit set further up.
    fn list(&self, severity: Severity, separators: &[char]) -> Option<Vec<String>> {
        let names: Option<Vec<_>> = match self.value {
            Value::String(names) => Some(names.split(separators).collect()),
            Value::Array(names) => names.iter().map(Value::as_str).collect(),
            _ => None,
        };
        let names = self.understood(names, severity, "Write a list of strings.")?;
        let names = names.into_iter().map(text::one_line);
        Some(names.filter(|name| !name.is_empty()).collect::<Vec<_>>()).filter(|l| !l.is_empty())
    }

    fn understood<T>(&self, read: Option<T>, severity: Severity, remedy: &'static str) -> Option<T> {
        if read.is_some() {
            self.source.heed_marker(self.key, self.value);
        } else {
            let message = format!("the value of `{}` is not understood", self.key);
            self.source.note(severity, self.value, message, remedy);
        }
        read
    }
}
