//! Reads a document's files into one OpenAPI 3 value whose references are all internal.
//!
//! The steps run in this order: parse, bundle, apply overlays, normalise Swagger 2.0. Each notes
//! in the [`Sources`] what it moved, so that a later problem can be shown where it was written.

mod bundle;
mod controls;
mod json;
mod limits;
mod overlay;
pub(crate) mod pointer;
mod repeats;
mod resolve;
mod sources;
mod swagger;
mod text;
mod yaml;

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::Value;

pub use crate::diagnostics::FileId;
use crate::diagnostics::{Diagnostics, Place};
use limits::Budget;
pub use limits::MAX_BYTES;
pub(crate) use resolve::SAVE_LOCALLY;
pub use sources::{Source, Sources};

/// The keys under which a path item holds operations.
pub(crate) const METHODS: [&str; 9] = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

/// The key that keeps a schema's name, where a namesake from another file has taken its place.
pub(crate) const WRITTEN_NAME: &str = "x-written-name";

/// A loaded document.
#[derive(Debug)]
pub struct Document {
    /// The document in the shape of OpenAPI 3. Schemas keep their own dialect, and a Swagger
    /// document keeps its `swagger` field to say so.
    pub root: Value,
    /// SHA-256 of the text of its files and overlays, in hex.
    pub hash: String,
}

/// Loads the document at `path` and applies `overlays` to it in order.
///
/// A document may come back along with errors, so that later stages can add theirs.
pub fn load(
    path: &Path,
    overlays: &[PathBuf],
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Document> {
    let mut loader = Loader { sources, diagnostics, budget: Budget::default() };
    let (file, mut root) = loader.read(path, Place::Nowhere)?;
    loader.sources.set_root(file);
    let version = loader.version(&mut root)?;
    let mut root = bundle::bundle(&mut loader, file, root)?;
    for path in overlays {
        overlay::apply(&mut loader, path, &mut root);
    }
    merge_azure_paths(&mut root);
    if version == Version::Swagger {
        swagger::normalise(&mut loader, &mut root)?;
    }
    if let Some(version) = root.pointer_mut("/info/version") {
        quote_number(version);
    }
    let hash = loader.sources.hash();
    Some(Document { root, hash })
}

/// What every step of loading shares.
struct Loader<'a> {
    sources: &'a mut Sources,
    diagnostics: &'a mut Diagnostics,
    budget: Budget,
}

/// Something that cannot be read, before it is known in which file.
#[derive(Debug)]
struct Fault {
    range: Option<Range<usize>>,
    message: String,
    remedy: &'static str,
}

#[derive(PartialEq)]
enum Version {
    Swagger,
    OpenApi,
}

impl Loader<'_> {
    /// Reads and parses one file. `wanted_at` is the place to blame if it cannot be opened.
    fn read(&mut self, path: &Path, wanted_at: Place) -> Option<(FileId, Value)> {
        let file = self.sources.read(path, wanted_at, self.diagnostics)?;
        let source = self.sources.get(file);
        if source.has_extension(&["md", "markdown", "txt"]) && self.sources.has_root() {
            return Some((file, source.text.as_str().into()));
        }
        let mut warnings = Vec::new();
        let parsed = if source.is_json() {
            json::parse(&source.text, &mut self.budget, &mut warnings)
        } else {
            yaml::parse(&source.text, &mut self.budget, &mut warnings)
        };
        let place = |fault: &Fault| Place::Text(file, fault.range.clone().unwrap_or_default());
        for fault in warnings {
            self.diagnostics.warn(place(&fault), fault.message, fault.remedy);
        }
        match parsed {
            Ok(value) => Some((file, value)),
            Err(fault) => {
                self.refuse(place(&fault), fault);
                None
            }
        }
    }

    fn refuse(&mut self, place: Place, fault: Fault) {
        self.diagnostics.error(place, fault.message, fault.remedy);
    }

    /// Tells which standard the document follows.
    fn version(&mut self, root: &mut Value) -> Option<Version> {
        const REMEDY: &str = "Give a Swagger 2.0 or OpenAPI 3.0, 3.1 or 3.2 document, as JSON or YAML.";
        let keys = ["openapi", "swagger", "swaggerVersion", "asyncapi"];
        let Some(key) = keys.into_iter().find(|key| root.get(key).is_some()) else {
            let message = "this is not an API document: it has no `openapi` or `swagger` field";
            self.diagnostics.error(Place::Document(String::new()), message, REMEDY);
            return None;
        };
        quote_number(&mut root[key]);
        let major = root[key].as_str().and_then(|text| text.split('.').next());
        match (key, major) {
            ("openapi", Some("3")) => Some(Version::OpenApi),
            ("swagger", Some("2")) => Some(Version::Swagger),
            _ => {
                let message = format!("`{key}` version {} is not supported", root[key]);
                self.diagnostics.error(Place::Document(format!("/{key}")), message, REMEDY);
                None
            }
        }
    }
}

impl Fault {
    fn new(message: impl Into<String>, remedy: &'static str) -> Self {
        Self { range: None, message: message.into(), remedy }
    }

    /// Places the fault, unless it has a place already.
    fn at(mut self, range: Range<usize>) -> Self {
        self.range.get_or_insert(range);
        self
    }
}

/// Azure keeps the paths that differ only in their query under `x-ms-paths`.
fn merge_azure_paths(root: &mut Value) {
    if let Some(Value::Object(more)) = root.get_mut("x-ms-paths").map(Value::take) {
        match &mut root["paths"] {
            Value::Object(paths) => more.into_iter().for_each(|(key, item)| _ = paths.entry(key).or_insert(item)),
            absent @ Value::Null => *absent = more.into(),
            // Lowering reports it.
            _ => {}
        }
    }
}

/// Whether a reference is to the network. Loading leaves those, since the server may not need them.
pub(crate) fn is_remote(reference: &str) -> bool {
    reference.starts_with("https://") || reference.starts_with("http://")
}

/// Turns an unquoted version such as `1.10` into the text that was meant.
fn quote_number(value: &mut Value) {
    if value.is_number() {
        *value = value.to_string().into();
    }
}
