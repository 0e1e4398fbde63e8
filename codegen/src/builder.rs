//! Runs the stages in order, from a document's path to generated files.

use std::path::{Path, PathBuf};

use url::Url;

use crate::config::Config;
use crate::diagnostics::{Diagnostics, Place};
use crate::load::{self, Sources};
use crate::lower::published;
use crate::report::Report;
use crate::review::snapshot::snapshot;
use crate::{cargo, emit, ir, lower, surface};

/// The config that is read when none is named, if it is beside the document.
const DEFAULT_CONFIG: &str = "wholeapi.toml";

/// Generates a server, where [`build`](crate::build) is not enough.
///
/// ```no_run
/// wholeapi_codegen::Builder::new("specs/billing.yaml")
///     .config("specs/billing.toml")
///     .folder("billing")
///     .build()?;
/// # Ok::<(), wholeapi_codegen::Report>(())
/// ```
#[derive(Debug, Clone)]
pub struct Builder {
    document: PathBuf,
    /// The document, where it is not in a file.
    content: Option<Vec<u8>>,
    source: Option<Url>,
    config: Option<PathBuf>,
    folder: PathBuf,
}

/// An API that is ready to be emitted.
#[derive(Debug)]
pub struct Lowered {
    /// The API.
    pub api: ir::Api,
    /// What the user should know about it.
    pub warnings: Report,
    /// Every file that it was made from.
    pub inputs: Vec<PathBuf>,
    /// The config among them, if there is one.
    pub config: Option<PathBuf>,
    /// The files that the config names, as it writes them: relative to itself.
    pub named_in_config: Vec<String>,
    /// The `source` that the config states.
    pub source_in_config: Option<Url>,
}

impl Builder {
    /// Starts from the OpenAPI document at this path.
    pub fn new(document: impl Into<PathBuf>) -> Self {
        Self { document: document.into(), content: None, source: None, config: None, folder: PathBuf::new() }
    }

    /// Starts from a document that is in no file, and so has no files beside it. Messages call it `name`.
    pub fn from_bytes(name: &str, content: Vec<u8>) -> Self {
        Self { content: Some(content), ..Self::new(name) }
    }

    /// Says where the document is published, in place of the config's `source`. Nothing is fetched.
    pub fn source(mut self, url: Url) -> Self {
        self.source = Some(url);
        self
    }

    /// Reads this config, and not the `wholeapi.toml` beside the document.
    pub fn config(mut self, path: impl Into<PathBuf>) -> Self {
        self.config = Some(path.into());
        self
    }

    /// Writes into this folder under `OUT_DIR`, so that one crate can hold several servers.
    pub fn folder(mut self, name: impl Into<PathBuf>) -> Self {
        self.folder = name.into();
        self
    }

    /// Generates the server from a build script.
    pub fn build(&self) -> Result<(), Report> {
        let out_dir = std::env::var_os("OUT_DIR")
            .ok_or_else(|| Report::failure("OUT_DIR is not set".into(), "Call this from a build script."))?;
        let folder = Path::new(&out_dir).join(&self.folder);
        let lowered = self.lower()?;
        let awaited = (self.config.is_none() && self.content.is_none()).then(|| self.default_config());
        let mut files = emit::emit(&lowered.api);
        files.push(emit::File { name: "catalogue.txt".into(), bytes: snapshot(&lowered.api).into_bytes() });
        let written = files
            .iter()
            .try_for_each(|file| write_if_changed(&folder.join(&file.name), &file.bytes))
            .and_then(|()| cargo::declare(&lowered.inputs, &lowered.warnings, awaited.as_deref(), &folder));
        written.map_err(|error| {
            let message = format!("cannot write to {}: {error}", folder.display());
            Report::failure(message, "Check the folder's permissions and the disk's free space.")
        })
    }

    /// Reads and checks the document, and stops at the [`ir`]. Nothing is written or printed.
    pub fn lower(&self) -> Result<Lowered, Report> {
        let mut sources = Sources::holding(self.content.clone().map(|content| (self.document.clone(), content)));
        let mut diagnostics = Diagnostics::default();

        // A link that leads nowhere is a config that cannot be read, not the lack of one.
        let beside =
            || Some(self.default_config()).filter(|path| self.content.is_none() && path.symlink_metadata().is_ok());
        let config_path = self.config.clone().or_else(beside);
        let config_file = config_path.as_ref().and_then(|path| sources.read(path, Place::Nowhere, &mut diagnostics));
        let config =
            config_file.map_or_else(Config::default, |file| Config::parse(&sources.get(file).text, &mut diagnostics));
        let config_folder = config_path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let overlays: Vec<PathBuf> = config.overlays.iter().map(|name| config_folder.join(&**name)).collect();

        let files = config.resources.iter().filter_map(|resource| {
            let name = resource.file.as_ref()?;
            let file = sources.read(&config_folder.join(&**name), name.place(), &mut diagnostics)?;
            Some((name.as_str(), sources.get(file).text.clone()))
        });
        let files = files.collect();

        let document = load::load(&self.document, &overlays, &mut sources, &mut diagnostics);
        let is_whole = !diagnostics.has_errors();
        let source_in_config = published::source(&config, &mut diagnostics);
        let source = self.source.as_ref().or(source_in_config.as_ref());
        let api = document.map(|mut document| {
            if let Some(source) = source {
                published::resolve_servers(&mut document.root, source);
            }
            let mut api = lower::lower(&document.root, &config, &mut diagnostics);
            api.hash = document.hash;
            api.source = source.map(Url::to_string);
            surface::add(&mut api, &config, &files, &mut diagnostics);
            api
        });
        if !is_whole {
            // They would mostly be about the parts that could not be read.
            diagnostics.drop_warnings();
        }
        let api = api.filter(|_| !diagnostics.has_errors());
        let report = Report::new(diagnostics, &sources, config_file);
        let inputs = sources.paths().map(Path::to_owned).collect();
        let resources = config.resources.iter().flat_map(|resource| &resource.file);
        let named = config.overlays.iter().chain(resources);
        match api {
            Some(api) => Ok(Lowered {
                api,
                warnings: report,
                inputs,
                config: config_path.clone(),
                named_in_config: named.map(|name| name.to_string()).collect(),
                source_in_config,
            }),
            None => Err(report),
        }
    }

    fn default_config(&self) -> PathBuf {
        self.document.with_file_name(DEFAULT_CONFIG)
    }
}

/// Writes a file unless it has these bytes already, since Cargo rebuilds by modification time.
pub fn write_if_changed(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    if std::fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    std::fs::write(path, bytes)
}
