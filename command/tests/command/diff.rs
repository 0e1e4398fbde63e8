//! `wholeapi diff`: its formats, its exit status and its choice of config.

use crate::folder::{Folder, Run};

const DOCUMENT: &str = "openapi: 3.1.0\ninfo: {title: Pets}\npaths: {/pets: {get: {}}, /toys: {get: {}}}";

/// One document in `old/` and `new/`. Only the old config leaves an operation out.
fn versions() -> Folder {
    Folder::with(&[
        ("old/openapi.yaml", DOCUMENT),
        ("old/wholeapi.toml", "exclude = [{path = '/toys'}]"),
        ("new/openapi.yaml", DOCUMENT),
        ("new/wholeapi.toml", ""),
    ])
}

fn diff(folder: &Folder, options: &[&str]) -> Run {
    folder.run(&[&["diff", "old/openapi.yaml", "new/openapi.yaml"], options].concat())
}

#[test]
fn each_format_can_be_chosen() {
    let [text, markdown, json] = ["text", "markdown", "json"].map(|format| diff(&versions(), &["--format", format]));
    for run in [&text, &markdown, &json] {
        assert!(run.code == Some(1) && run.stdout.contains("toys"), "{run:?}");
    }
    assert_ne!(text.stdout, markdown.stdout);
    assert!(serde_json::from_str::<serde_json::Value>(&json.stdout).unwrap()["changes"].is_array());
}

#[test]
fn config_is_each_sides_own_unless_one_is_named() {
    let folder = versions();
    assert_eq!(diff(&folder, &[]).code, Some(1));
    let run = diff(&folder, &["--config", "new/wholeapi.toml"]);
    assert_eq!((run.code, &*run.stdout), (Some(0), "No changes.\n"));
    let both = ["--config", "new/wholeapi.toml", "--old-config", "old/wholeapi.toml"];
    assert_eq!(diff(&folder, &both).code, Some(1));
}

#[test]
fn a_side_that_cannot_be_read_exits_2_with_the_cause() {
    for side in ["old", "new"] {
        for (name, text) in
            [("openapi.yaml", ""), ("openapi.yaml", "{"), ("openapi.yaml", "a: 1"), ("wholeapi.toml", "nmae = 1")]
        {
            let folder = versions();
            let path = format!("{side}/{name}");
            folder.write(&path, text);
            let run = diff(&folder, &[]);
            assert_eq!((run.code, &*run.stdout), (Some(2), ""), "{run:?}");
            assert!(run.stderr.contains(&path), "{run:?}");
        }
    }
    let run = Folder::with(&[]).run(&["diff", "one.json", "two.json"]);
    assert_eq!(run.code, Some(2));
    assert!(run.stderr.contains("one.json") && run.stderr.contains("two.json"), "{run:?}");
}
