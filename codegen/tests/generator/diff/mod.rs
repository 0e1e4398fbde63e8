//! The diff and the catalogue snapshot, on edits of one small API.

mod catalogue;
mod output;
mod rules;

use std::path::Path;

use wholeapi_codegen::{Builder, diff};

use crate::folder::Folder;

const FILES: [(&str, &str); 2] =
    [("openapi.yaml", include_str!("openapi.yaml")), ("wholeapi.toml", include_str!("wholeapi.toml"))];

/// The API in `old/`, and in `new/` with each text replaced, which must occur in one place.
fn versions(edits: &[(&str, impl AsRef<str>)]) -> Folder {
    for (old, _) in edits {
        let places: usize = FILES.iter().map(|(_, text)| text.matches(old).count()).sum();
        assert_eq!(places, 1, "{old}");
    }
    let folder = Folder::with(&[]);
    for (name, text) in FILES {
        let edit = |text: String, (old, new): &(&str, _)| text.replace(old, AsRef::<str>::as_ref(new));
        folder.write(&format!("old/{name}"), text);
        folder.write(&format!("new/{name}"), edits.iter().fold(text.into(), edit));
    }
    folder
}

fn compare(folder: &Folder, old: &str, new: &str) -> diff::Diff {
    let [old, new] = [old, new].map(|side| Builder::new(folder.path(side).join("openapi.yaml")).lower().unwrap());
    diff::compare(&old.api, &new.api)
}

fn catalogue(document: &Path) -> String {
    wholeapi_codegen::snapshot(&Builder::new(document).lower().unwrap().api)
}
