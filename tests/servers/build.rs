//! Compiles the pinned document, with its own config and with the example's, and the
//! `openapi.json` or `openapi.yaml` of each folder in `fixtures/`, into one program. The scripts
//! name one more such folder in `WHOLEAPI_FIXTURES`.

use std::error::Error;
use std::path::PathBuf;

use wholeapi_codegen::{Builder, write_if_changed};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=WHOLEAPI_FIXTURES");
    let mut entries = Vec::new();
    for folder in [Ok("fixtures".into()), std::env::var("WHOLEAPI_FIXTURES")].into_iter().flatten() {
        println!("cargo::rerun-if-changed={folder}");
        entries.extend(std::fs::read_dir(folder)?);
    }
    let pinned = Builder::new("../../openapi.json");
    let with_tools = pinned.clone().config("../../examples/crm/wholeapi.toml");
    let mut servers = vec![("crm".to_owned(), pinned), ("crm_tools".to_owned(), with_tools)];
    for config in ["teams_by_url", "teams_no_keys", "teams_untold"] {
        let builder = Builder::new("fixtures/teams/openapi.yaml").config(format!("fixtures/teams/{config}.toml"));
        servers.push((config.to_owned(), builder));
    }
    for entry in entries {
        let entry = entry?;
        let documents = ["openapi.json", "openapi.yaml"].map(|name| entry.path().join(name));
        if let Some(document) = documents.into_iter().find(|path| path.exists()) {
            servers.push((entry.file_name().display().to_string(), Builder::new(document)));
        }
    }
    servers.sort_by(|a, b| a.0.cmp(&b.0));

    let (mut modules, mut rows) = (String::new(), String::new());
    for (name, builder) in servers {
        builder.folder(&name).build()?;
        modules += &format!("mod {name} {{ wholeapi::include_api!({name:?}); }}\n");
        rows += &format!("({name:?}, &{name}::API),");
    }
    let list = format!("{modules}static FIXTURES: &[(&str, &wholeapi::Api)] = &[{rows}];");
    let folder = PathBuf::from(std::env::var("OUT_DIR")?);
    Ok(write_if_changed(&folder.join("fixtures.rs"), list.as_bytes())?)
}
