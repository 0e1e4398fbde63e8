//! Markers: the `x-` keys that say who may have an operation or a field.

use heck::ToKebabCase;
use serde_json::Value;

use super::endpoint::Endpoint;
use super::source::{Lenient, Source};
use super::text;
use crate::config::{Config, Rule};
use crate::diagnostics::{Diagnostics, Severity};
use crate::ir::{HiddenReason, Schemas};

/// What one level says about an operation, or all levels together.
#[derive(Debug, Default, Clone)]
pub struct Markers {
    pub hidden: Option<HiddenReason>,
    pub destructive: Option<bool>,
    pub read_only: Option<bool>,
    pub tier: Option<String>,
    pub area: Option<String>,
    pub scopes: Option<Vec<String>>,
    pub verticals: Option<Vec<String>>,
    pub keywords: Vec<String>,
}

/// What a schema or a parameter says about its value.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct FieldMarkers {
    pub sensitive: bool,
    pub identity: bool,
}

/// The markers that also count with a vendor's name inside.
const VENDOR_FORMS: [&str; 4] = ["sensitive", "internal", "destructive", "tier"];
const PLAIN_FORMS: [&str; 6] = ["read-only", "area", "scopes", "verticals", "identity", "keywords"];
/// Words that stand where a vendor's name would, and change the meaning.
const NOT_VENDORS: [&str; 11] =
    ["case", "accent", "context", "locale", "order", "time", "latency", "throttling", "no", "non", "not"];

impl Markers {
    /// What the config's rules and the document say together.
    pub fn of(endpoint: &Endpoint, rules: &[&Rule]) -> Markers {
        let rules = rules.iter().map(|rule| Markers::from(*rule).direct());
        Markers::nearest(rules.chain([endpoint.markers.clone()]))
    }

    /// The markers on an operation, a path item or a tag.
    pub fn read(source: &Source, node: &Value) -> Markers {
        let spellings = marked(source, node).map(|(name, marker)| {
            let mut markers = Markers::default();
            let hide = |reason| marker.flag().unwrap_or(true).then_some(reason);
            match name {
                "sensitive" => markers.hidden = hide(HiddenReason::Sensitive),
                "internal" => markers.hidden = hide(HiddenReason::Internal),
                "destructive" => markers.destructive = marker.flag(),
                "read-only" => markers.read_only = marker.flag(),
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
        if self.destructive == Some(true) {
            self.read_only = Some(false);
        }
        self
    }
}

impl From<&Rule> for Markers {
    fn from(rule: &Rule) -> Self {
        let sensitive = (rule.sensitive == Some(true)).then_some(HiddenReason::Sensitive);
        let internal = (rule.internal == Some(true)).then_some(HiddenReason::Internal);
        Markers {
            hidden: sensitive.or(internal),
            destructive: rule.destructive,
            read_only: rule.read_only,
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
        let mut markers = FieldMarkers::default();
        for (name, marker) in marked(source, node) {
            match name {
                "sensitive" => markers.sensitive |= marker.flag().unwrap_or(true),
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

/// Refuses a field's marker on a response, a body or a media type, where it would guard nothing.
pub fn refuse_on_wrapper(source: &Source, node: &Value) {
    if FieldMarkers::read(source, node) != FieldMarkers::default() {
        let remedy = "Move the marker to the schema, to one of its fields, or to the operation.";
        source.note(Severity::Error, node, "a marker here would guard nothing".into(), remedy);
    }
}

/// Refuses a marker beside the `$ref` to a parameter, which other operations share.
pub fn refuse_beside_reference(source: &Source, node: &Value) {
    if is_internal(source, node) || FieldMarkers::read(source, node) != FieldMarkers::default() {
        let remedy = "Move the marker to the parameter itself, or write the parameter out here.";
        source.note(Severity::Error, node, "a marker beside this `$ref` would guard nothing".into(), remedy);
    }
}

/// The verticals in which identity fields are cut. With no such field, they would all show.
pub fn identity_verticals(config: &Config, schemas: &Schemas, diagnostics: &mut Diagnostics) -> Vec<String> {
    if let Some(first) = config.cut_identity_in.first()
        && !schemas.0.iter().any(|schema| schema.identity)
    {
        let remedy = "Mark the fields with `x-identity` or a [[field]] rule.";
        diagnostics.error(first.place(), "no served field is marked as an identity", remedy);
    }
    (config.cut_identity_in.iter().map(|name| name.to_string())).collect()
}

/// Each marker of a node, by its plain name.
fn marked<'m, 'a>(source: &'m Source<'a>, node: &'m Value) -> impl Iterator<Item = (&'static str, Marker<'m, 'a>)> {
    node.members().filter_map(move |(key, value)| {
        let name = marker_name(key);
        if name.is_none() {
            warn_if_misspelt(source, key, value);
        }
        Some((name?, Marker { source, key, value }))
    })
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

fn warn_if_misspelt(source: &Source, key: &str, value: &Value) {
    let Some(word) = key.strip_prefix("x-") else {
        return;
    };
    let mut guards = ["sensitive", "internal", "destructive", "verticals", "read-only"].into_iter();
    let is_near = |name: &&str| name.len().abs_diff(word.len()) <= 1 && strsim::osa_distance(name, word) == 1;
    // `x-readonly: true` is common on fields, and errs on the safe side for an operation.
    if let Some(name) = guards.find(is_near).filter(|name| *name != "read-only" || value == false) {
        let message = format!("`{key}` is not a marker, but `x-{name}` is");
        source.warn(value, message, "Correct the marker's name.");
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
            self.source.found_marker(self.key);
        } else {
            let message = format!("the value of `{}` is not understood", self.key);
            self.source.note(severity, self.value, message, remedy);
        }
        read
    }
}
