//! Reading documents: what each kind of input becomes, and how each fault is shown.

mod bundle;
mod faults;
mod overlay;
mod swagger;
mod syntax;

use wholeapi_codegen::Report;
use wholeapi_codegen::diagnostics::Diagnostics;
use wholeapi_codegen::load::{self, Document, Sources};

use crate::folder::Folder;

/// Loads the first of `files`, with any named `overlay…` applied. It must load without a remark.
fn load(files: &[(&str, &str)]) -> serde_json::Value {
    let overlays = files.iter().map(|(name, _)| *name).filter(|name| name.starts_with("overlay"));
    load_from(&Folder::with(files), files[0].0, &overlays.collect::<Vec<_>>()).root
}

fn load_from(folder: &Folder, name: &str, overlays: &[&str]) -> Document {
    let overlays: Vec<_> = overlays.iter().map(|name| folder.path(name)).collect();
    let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
    let document = load::load(&folder.path(name), &overlays, &mut sources, &mut diagnostics);
    assert_eq!(Report::new(diagnostics, &sources, None).to_string(), "");
    document.unwrap()
}
