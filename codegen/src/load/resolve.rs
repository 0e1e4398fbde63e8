//! Finds what a reference names, reading other files of the document's project as it must.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use url::Url;

use super::{Fault, FileId, Loader, pointer};
use crate::diagnostics::Place;

/// The remedy for a reference to the network.
pub const SAVE_LOCALLY: &str =
    "Save that file beside the document and refer to it by a relative path: a build is pinned and offline.";

/// A value in one of the document's files.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Target {
    pub file: FileId,
    pub pointer: String,
}

/// The parsed files of a document, and the names by which their parts can be reached.
pub struct Resolver {
    /// The folder of the first file, as the user wrote it and as it really is.
    folder: (PathBuf, PathBuf),
    /// The folder that references may not leave. A document that is in no file has none.
    project: Option<PathBuf>,
    values: HashMap<FileId, Value>,
    urls: HashMap<FileId, Url>,
    /// The schemas with an `$id`, to which references inside them are relative.
    ids: HashMap<Target, Url>,
    /// Files, `$id`s and `$anchor`s. A file that could not be read names nothing.
    names: HashMap<Url, Option<Target>>,
}

impl Resolver {
    pub fn new(loader: &Loader, file: FileId, root: &Value) -> Self {
        let written = &loader.sources.get(file).path;
        // A pipe has no real path, and no neighbours either.
        let real = written.canonicalize().unwrap_or_else(|_| std::env::temp_dir().join("-/-"));
        let parent = |path: &Path| path.parent().unwrap_or(path).to_owned();
        let shown = if written.is_symlink() { &real } else { written };
        let mut resolver = Self {
            folder: (parent(shown), parent(&real)),
            project: (!loader.sources.is_held(written)).then(|| project_of(&parent(&real))),
            values: HashMap::new(),
            urls: HashMap::new(),
            ids: HashMap::new(),
            names: HashMap::new(),
        };
        if let Ok(url) = Url::from_file_path(real) {
            resolver.index_file(loader, file, url, root);
        }
        // Only an `$id` makes it necessary to look into the first file, which may be huge.
        if resolver.has_ids() {
            resolver.values.insert(file, root.clone());
        }
        resolver
    }

    /// Whether any schema so far has an `$id`, which changes what references inside it mean.
    pub fn has_ids(&self) -> bool {
        !self.ids.is_empty()
    }

    pub fn value(&self, target: &Target) -> Option<&Value> {
        self.values.get(&target.file)?.pointer(&target.pointer)
    }

    /// Resolves `reference`, written at `site`. An error without a fault is already reported.
    pub fn resolve(&mut self, loader: &mut Loader, site: &Target, reference: &str) -> Result<Target, Option<Fault>> {
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let fragment = pointer::from_fragment(fragment);
        // Documents put an `$id` on a schema and still refer from it to `#/components/…`, so
        // what the nearest base does not have is looked for under the outer ones.
        let urls: Vec<Url> = pointer::ancestors(&site.pointer)
            .filter_map(|pointer| self.ids.get(&site.with(pointer)))
            .chain(self.urls.get(&site.file))
            // Nothing can be joined to a URN, not even an empty address.
            .filter_map(|base| if address.is_empty() { Some(base.clone()) } else { base.join(address).ok() })
            .collect();
        if let Some(target) = urls.iter().find_map(|url| self.find(url, &fragment)) {
            return Ok(target);
        }
        let missing = || {
            let message = format!("`{reference}` refers to nothing");
            Fault::new(message, "Correct the reference, or add what it names.")
        };
        let url = urls.iter().find(|url| url.scheme() == "file").or(urls.first());
        let url = url.ok_or_else(missing)?;
        if !self.names.contains_key(url) {
            self.open(loader, url, site, reference)?;
        }
        self.names[url].as_ref().ok_or(None)?;
        Ok(self.find(url, &fragment).ok_or_else(missing)?)
    }

    fn find(&self, url: &Url, fragment: &str) -> Option<Target> {
        if !fragment.is_empty() && !fragment.starts_with('/') {
            return self.names.get(&anchored(url, fragment))?.clone();
        }
        let resource = self.names.get(url)?.as_ref()?;
        let target = resource.with(&format!("{}{fragment}", resource.pointer));
        // Lowering checks pointers into the first file, once overlays have had their say.
        let unchecked = !self.values.contains_key(&target.file);
        (unchecked || self.value(&target).is_some()).then_some(target)
    }

    fn open(&mut self, loader: &mut Loader, url: &Url, site: &Target, reference: &str) -> Result<(), Fault> {
        let path = self.admit(url, reference)?;
        let real_url = Url::from_file_path(&path).unwrap_or_else(|()| url.clone());
        if !self.names.contains_key(&real_url) {
            let (written, real) = &self.folder;
            let shown = path.strip_prefix(real).map_or(path.clone(), |rest| written.join(rest));
            self.names.insert(real_url.clone(), None);
            let wanted_at = Place::Value(site.file, site.pointer.clone());
            if let Some((file, value)) = loader.read(&shown, wanted_at) {
                self.index_file(loader, file, real_url.clone(), &value);
                self.values.insert(file, value);
            }
        }
        self.names.insert(url.clone(), self.names[&real_url].clone());
        Ok(())
    }

    /// The real path of `url`, if a document may read it. Whatever it reads can end up in the
    /// server, so it is kept from the rest of the disk and from files such as `.env`.
    fn admit(&self, url: &Url, reference: &str) -> Result<PathBuf, Fault> {
        let is_local = url.scheme() == "file" && url.host().is_none();
        let Some(path) = url.to_file_path().ok().filter(|_| is_local) else {
            return Err(Fault::new(format!("`{reference}` is on the network"), SAVE_LOCALLY));
        };
        let Some(project) = &self.project else {
            let remedy = "Save the document and the files that it refers to, and give its path.";
            return Err(Fault::new(format!("`{reference}` is in another file"), remedy));
        };
        let path = path.canonicalize().unwrap_or(path);
        if !path.starts_with(project) {
            return Err(Fault::new(
                format!("`{reference}` is outside the document's project"),
                "Copy that file into the project, or put a wholeapi.toml in a folder that holds both files.",
            ));
        }
        let shared = self.folder.1.iter().zip(&path).take_while(|(a, b)| a == b).count();
        if path.iter().skip(shared).any(|name| name.as_encoded_bytes().starts_with(b".")) {
            let message = format!("`{reference}` is a hidden file");
            return Err(Fault::new(message, "Give it a path in which no name starts with a dot."));
        }
        if !path.is_file() {
            return Err(Fault::new(
                format!("`{reference}` names no file"),
                "Correct the path, which is relative to the file that it is written in; a reference within a file starts with `#/`.",
            ));
        }
        Ok(path)
    }

    fn index_file(&mut self, loader: &Loader, file: FileId, url: Url, value: &Value) {
        let whole = Target { file, pointer: String::new() };
        self.names.insert(url.clone(), Some(whole.clone()));
        self.urls.insert(file, url.clone());
        let text = &loader.sources.get(file).text;
        if ["$id", "$anchor", "$dynamicAnchor"].iter().any(|keyword| text.contains(keyword)) {
            self.index(value, &whole, &url);
        }
    }

    /// Notes each `$id` and `$anchor` in `value`.
    fn index(&mut self, value: &Value, at: &Target, base: &Url) {
        let keyword = |name| value.get(name).and_then(Value::as_str);
        let id = keyword("$id").filter(|id| !id.starts_with('#'));
        let id = id.and_then(|id| base.join(id.trim_end_matches('#')).ok());
        if let Some(id) = &id {
            self.names.entry(id.clone()).or_insert_with(|| Some(at.clone()));
            self.ids.insert(at.clone(), id.clone());
        }
        let base = id.as_ref().unwrap_or(base);
        let old_anchor = keyword("$id").and_then(|id| id.strip_prefix('#'));
        for anchor in [keyword("$anchor"), keyword("$dynamicAnchor"), old_anchor].into_iter().flatten() {
            self.names.entry(anchored(base, anchor)).or_insert_with(|| Some(at.clone()));
        }
        match value {
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.index(item, &at.child(index), base);
                }
            }
            Value::Object(map) => {
                for (key, item) in map.iter().filter(|(key, _)| !matches!(key.as_str(), "example" | "examples")) {
                    self.index(item, &at.child(key), base);
                }
            }
            _ => {}
        }
    }
}

impl Target {
    pub fn child(&self, key: impl ToString) -> Self {
        self.with(&pointer::child(&self.pointer, key))
    }

    fn with(&self, pointer: &str) -> Self {
        Self { file: self.file, pointer: pointer.to_owned() }
    }
}

fn anchored(url: &Url, anchor: &str) -> Url {
    let mut url = url.clone();
    url.set_fragment(Some(anchor));
    url
}

/// The repository that holds `folder`, else the outermost crate or folder with a config that
/// does, else `folder` itself.
fn project_of(folder: &Path) -> PathBuf {
    let holding = |names: &'static [&str]| {
        folder.ancestors().filter(move |ancestor| names.iter().any(|name| ancestor.join(name).exists()))
    };
    let project = holding(&[".git"]).next().or_else(|| holding(&["Cargo.toml", "wholeapi.toml"]).last());
    project.unwrap_or(folder).to_owned()
}
