//! An npm tarball: the servers and a launcher, with no install script and no dependency.

use std::collections::BTreeSet;

use serde_json::json;

use super::archive::{Entry, gzip, tar};
use super::release::Release;
use crate::Error;

pub fn pack(release: &Release) -> Result<Vec<u8>, Error> {
    let Release { name, servers, .. } = release;
    let command = name.rsplit('/').next().unwrap_or(name);
    let mut manifest = json!({
        "name": name,
        "version": release.version,
        "description": release.description(),
        "author": {"name": release.author},
        "keywords": ["mcp"],
        "bin": {command: "start.mjs"},
        "engines": {"node": ">=26"},
        "os": BTreeSet::from_iter(servers.iter().map(|server| server.os.name())),
    });
    if let Some(registry_name) = &release.registry_name {
        // The registry takes this for proof that the package and the listing have one owner.
        manifest["mcpName"] = registry_name.as_str().into();
    }
    let mut entries = vec![
        Entry::json("package/package.json", &manifest),
        Entry::file("package/README.md", readme(release).into_bytes()),
        Entry::program("package/start.mjs", include_bytes!("start.mjs")),
    ];
    entries.extend(servers.iter().map(|server| Entry::program(format!("package/{}", server.place()), &server.bytes)));
    Ok(gzip(&tar(&entries)?)?)
}

fn readme(release: &Release) -> String {
    let (name, token) = (&release.name, release.variable("TOKEN"));
    format!(
        "# {name}\n\n\
         An MCP server. Let your assistant start `npx -y {name}`, with your credential in `{token}`.\n\n\
         It only reads, until `--allow-write AREA` grants more. `--base-url URL` gives the API's address.\n\
         `npx {name} doctor` checks the set-up, and `npx {name} --help` lists the options.\n"
    )
}
