//! What `wholeapi package` reads from a server's file, and what it refuses. The end-to-end tests run each format.

use std::fs;

use serde_json::Value;
use wholeapi_codegen::{Builder, emit};

use crate::folder::{Folder, Run};

const DOCUMENT: &str = "openapi: 3.1.0\ninfo: {title: Pet Shop, version: v2}\npaths: {/pets: {post: {}}}";
const LINUX: &[u8] = b"\x7fELF\x02\x01\0\0\0\0\0\0\0\0\0\0\x02\0\x3e\0";
const MAC: &[u8] = b"\xcf\xfa\xed\xfe\x0c\0\0\x01";

/// A program's header, and the label that the generator gives a server of this document.
fn server(header: &[u8], document: &str) -> Vec<u8> {
    let files = emit::unformatted(&Builder::from_bytes("document", document.into()).lower().unwrap().api);
    [header, &[0; 64], &files.iter().find(|file| file.name == "label.bin").unwrap().bytes].concat()
}

fn servers() -> Folder {
    let folder = Folder::with(&[("openapi.yaml", DOCUMENT)]);
    folder.write("linux", server(LINUX, DOCUMENT));
    folder.write("mac", server(MAC, DOCUMENT));
    folder.write("other", server(MAC, &DOCUMENT.replace("pets", "toys")));
    folder.write("unlabelled", LINUX);
    folder
}

fn package(folder: &Folder, arguments: &str) -> Run {
    folder.run(&Vec::from_iter(["package"].into_iter().chain(arguments.split(' '))))
}

#[test]
fn the_same_servers_give_the_same_bytes_in_any_order_and_folder() {
    for format in ["mcpb", "npm", "image"] {
        let [one, other] = ["linux mac", "mac linux"].map(|order| {
            let folder = servers();
            let run = package(&folder, &format!("{order} --format {format} -o out"));
            assert!(run.stderr.contains("pet-shop-mcp 2.0.0 for "), "{run:?}");
            fs::read(folder.path("out")).unwrap()
        });
        assert!(one == other, "{format}");
    }
}

#[test]
fn a_mistake_is_named_and_nothing_is_written() {
    let folder = servers();
    for (arguments, reason) in [
        ("openapi.yaml --format npm", "is not a program for Linux, macOS or Windows"),
        ("unlabelled --format npm", "is not a server of this release"),
        ("linux other --format npm", "built from different documents"),
        ("linux linux --format npm", "both for linux-x64"),
        ("mac --format image", "needs a server that was built on Linux"),
        ("linux --format npm --name Pets", "--name takes a name in lower case"),
        ("linux --format npm --version 1.02.0", "--version takes"),
        ("linux --format npm --registry-name pets", "--registry-name takes"),
        ("linux --format mcpb --registry-name a.b/pets", "with --url"),
        ("linux --format image --registry-name a.b/pets", "give its whole --name"),
    ] {
        let run = package(&folder, &format!("{arguments} -o out"));
        assert!(run.code == Some(1) && run.stderr.contains(reason), "{run:?}");
        assert!(!folder.path("out").exists() && !folder.path("server.json").exists());
    }
    assert!(package(&folder, "linux --format npm -o linux").stderr.contains("is an input"));
}

#[test]
fn a_listing_keeps_the_publishers_words_and_only_this_versions_packages() {
    let folder = servers();
    folder.write("server.json", r#"{"name": "a.b/pets", "description": "Mine"}"#);
    let list = |options: &str| -> Value {
        let run = package(&folder, &format!("linux -o out --registry-name a.b/pets {options}"));
        assert_eq!(run.code, Some(0), "{run:?}");
        serde_json::from_slice(&fs::read(folder.path("server.json")).unwrap()).unwrap()
    };
    let counts = ["--format npm", "--format npm", "--format image --name a.b/pets", "--format npm --version v3.0.0"]
        .map(|options| list(options)["packages"].as_array().unwrap().len());
    assert_eq!(counts, [1, 1, 2, 1]);
    assert_eq!(list("--format npm")["description"], "Mine");
    assert!(package(&folder, "linux -o out --format npm --registry-name a.b/toys").stderr.contains("not the listing"));
}
