//! An MCP bundle: the servers, and a manifest whose form asks for the address, the credential and the write areas.

use serde_json::{Map, Value, json};

use super::archive::{Entry, sha256, zip};
use super::release::Release;
use super::server::{Os, Server};
use crate::Error;

/// With more areas than this, the form has one line of text in place of their boxes.
const MOST_BOXES: usize = 60;
/// A manifest chooses by system alone, so this chooses between its processors.
const LAUNCHER: &str = r#"#!/bin/sh
case $(uname -m) in arm64 | aarch64) cpu=arm64 ;; *) cpu=x64 ;; esac
exec "$0-$cpu/server" "$@"
"#;

pub fn pack(release: &Release) -> Result<Vec<u8>, Error> {
    let mut entries = Vec::new();
    let mut starts = Vec::new();
    for servers in release.servers.chunk_by(|one, next| one.os == next.os) {
        entries.extend(servers.iter().map(|server| Entry::program(path_of(server), &server.bytes)));
        let os = servers[0].os;
        let start = match servers {
            [_, _] if os != Os::Windows => {
                entries.push(Entry::program(format!("server/{}", os.name()), LAUNCHER.as_bytes()));
                format!("server/{}", os.name())
            }
            // Of two for Windows this is the one for x86-64, which Arm runs too.
            _ => path_of(&servers[servers.len() - 1]),
        };
        starts.push((os.name(), start));
    }
    entries.insert(0, Entry::json("manifest.json", &manifest(release, &starts)));
    zip(&entries)
}

fn path_of(server: &Server) -> String {
    format!("server/{}", server.place())
}

/// `starts` has the file to run on each system.
fn manifest(release: &Release, starts: &[(&str, String)]) -> Value {
    let (mut form, mut env) = (Map::new(), Map::new());
    for setting in release.settings() {
        let mut field = text_field(&setting.title, &setting.description, setting.is_required);
        field["sensitive"] = setting.is_secret.into();
        env.insert(setting.variable, value_of(&setting.key).into());
        form.insert(setting.key, field);
    }
    let args = write_areas(release, &mut form);
    let command = |start: &str| format!("${{__dirname}}/{start}");
    let overrides = starts[1..].iter().map(|(os, start)| (*os, json!({"command": command(start)})));
    json!({
        "manifest_version": "0.3",
        "name": release.name,
        "display_name": release.title(),
        "version": release.version,
        "description": release.description(),
        "author": {"name": release.author},
        "server": {
            "type": "binary",
            "entry_point": starts[0].1,
            "mcp_config": {
                "command": command(&starts[0].1),
                "args": args,
                "env": env,
                "platform_overrides": Value::from_iter(overrides),
            },
        },
        "tools_generated": true,
        "compatibility": {"platforms": Value::from_iter(starts.iter().map(|(os, _)| *os))},
        "user_config": form,
    })
}

/// Adds the areas to the form, all off, and returns the arguments that pass them on.
fn write_areas(release: &Release, form: &mut Map<String, Value>) -> Vec<String> {
    let areas = &release.label().write_areas;
    // A document chooses these names. An installer would expand `${…}`, and the box of `*` would grant every area.
    if areas.len() > MOST_BOXES || areas.iter().any(|area| area.contains("${") || area.trim() == "*") {
        let examples = Vec::from_iter(areas.iter().take(MOST_BOXES).map(String::as_str)).join(", ");
        let description = format!("Areas, with commas between them. Empty allows only reads. Among them: {examples}");
        form.insert("allow_write".into(), text_field("Allow writes in", &description, false));
        return vec![format!("--allow-write={}", value_of("allow_write"))];
    }
    let boxes = areas.iter().map(|area| {
        // An installer keeps answers by key, so an area must have the same key in every version, and no other's.
        let word = area.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let key = format!("write_{word}_{}", &sha256(area.as_bytes())[..6]);
        let field = json!({
            "type": "boolean",
            "title": format!("Allow writes in {area}"),
            "description": "The assistant may then create, change and delete there.",
            "default": false,
        });
        form.insert(key.clone(), field);
        format!("--allow-write={area}={}", value_of(&key))
    });
    boxes.collect()
}

/// A field that is left empty needs a default, or its placeholder reaches the server as the value.
fn text_field(title: &str, description: &str, is_required: bool) -> Value {
    let mut field = json!({"type": "string", "title": title, "description": description, "required": is_required});
    if !is_required {
        field["default"] = "".into();
    }
    field
}

fn value_of(key: &str) -> String {
    format!("${{user_config.{key}}}")
}
