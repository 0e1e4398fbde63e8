//! What `wholeapi new` writes. The end-to-end tests build such a project.

use std::fs;

use wholeapi_codegen::{Builder, emit};

use crate::folder::{Folder, Run};

const DOCUMENT: &str = "\
openapi: 3.1.0
info: {title: 'The \"Shop\"', version: '1'}
paths: {/orders: {get: {parameters: [{name: n, in: query, schema: {type: integer}}]}}}
";

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap()
}

fn generated(builder: Builder) -> Vec<Vec<u8>> {
    let files = emit::emit(&builder.lower().unwrap().api);
    files.into_iter().map(|file| file.bytes).collect()
}

#[test]
fn a_lone_document_is_pinned_at_the_top() {
    let folder = Folder::with(&[("shop.yml", DOCUMENT)]);
    let run = folder.run(&["new", "2nd Shop", "--spec", "shop.yml"]);
    assert_eq!(run.code, Some(0), "{run:?}");
    assert_eq!(read(&folder, "2nd Shop/openapi.yaml"), DOCUMENT);
    assert!(read(&folder, "2nd Shop/Cargo.toml").contains("name = \"mcp-2nd-shop\""));
    let run = folder.run(&["diff", "shop.yml", "2nd Shop/openapi.yaml"]);
    assert_eq!(run.stdout, "No changes.\n");
}

#[test]
fn cargo_finds_the_command_that_the_workflows_install() {
    let folder = Folder::with(&[("shop.yml", DOCUMENT)]);
    folder.run(&["new", "made", "--spec", "shop.yml"]);
    let mut cargo = std::process::Command::new(env!("CARGO"));
    cargo
        .args(["metadata", "--no-deps", "--format-version=1"])
        .current_dir(folder.path("made/vendor/wholeapi/command"));
    let run = Run::from(cargo.output().unwrap());
    assert!(run.stdout.contains(r#""name":"wholeapi-command""#), "{run:?}");
}

#[test]
fn files_that_refer_to_each_other_generate_the_same_bytes_in_the_project() {
    let document = DOCUMENT.replace("{type: integer}", "{$ref: '../shared/count.yaml'}");
    let config = "overlays = ['more/tier.yaml']\n[[resource]]\nuri = 'shop://a'\nname = 'A'\nfile = 'README.md'";
    let overlay = "overlay: 1.0.0\nactions: [{target: $.paths.*.get, update: {x-tier: beta}}]";
    let folder = Folder::with(&[
        ("specs/v1/shop.yaml", &document),
        ("specs/.git", ""),
        ("specs/shared/count.yaml", "{type: integer, maximum: 7}"),
        ("settings/shop.toml", config),
        ("settings/more/tier.yaml", overlay),
        ("settings/README.md", "Words"),
    ]);
    let run = folder.run(&["new", "made", "--spec", "specs/v1/shop.yaml", "--config", "settings/shop.toml"]);
    assert_eq!(run.code, Some(0), "{run:?}");
    let source = generated(Builder::new(folder.path("specs/v1/shop.yaml")).config(folder.path("settings/shop.toml")));
    for name in ["specs", "settings"] {
        fs::remove_dir_all(folder.path(name)).unwrap();
    }
    assert!(read(&folder, "made/build.rs").contains("build(\"api/v1/shop.yaml\")"));
    assert!(generated(Builder::new(folder.path("made/api/v1/shop.yaml"))) == source);
    let snapshot = read(&folder, "made/snapshots/catalogue.snap");
    assert!(snapshot.contains("tier beta") && snapshot.contains("maximum 7"), "{snapshot}");
}

#[test]
fn a_file_in_the_way_stops_it_before_it_writes() {
    for name in ["src/main.rs", "src"] {
        let folder = Folder::with(&[("openapi.yaml", DOCUMENT), (name, "mine")]);
        let run = folder.run(&["new", ".", "--spec", "openapi.yaml"]);
        assert_eq!(run.code, Some(1));
        assert!(run.stderr.contains("in the place of src/main.rs;"), "{run:?}");
        assert_eq!(read(&folder, name), "mine");
        assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);
    }
}

#[test]
fn it_can_be_made_around_the_document() {
    let folder = Folder::with(&[("openapi.yaml", DOCUMENT), ("wholeapi.toml", "name = 'own'")]);
    assert_eq!(folder.run(&["new", ".", "--spec", "openapi.yaml"]).code, Some(0));
    assert!(read(&folder, "snapshots/catalogue.snap").contains("API own"));
}

#[test]
fn a_faulty_document_makes_no_project() {
    let folder = Folder::with(&[("shop.yaml", "paths: [")]);
    let run = folder.run(&["new", "made", "--spec", "shop.yaml"]);
    assert_eq!(run.code, Some(1));
    assert!(run.stderr.contains("shop.yaml") && !folder.path("made").exists());
}
