//! The formats, the choice of config, and what happens when a side cannot be read.

use super::versions;
use crate::folder::{Folder, Run};

fn diff(folder: &Folder, options: &[&str]) -> Run {
    folder.run(&[&["diff", "old/openapi.yaml", "new/openapi.yaml"], options].concat())
}

#[test]
fn each_format_lists_every_verdict() {
    let folder = versions(&[
        ("name: limit,", "name: limit, required: true,"),
        ("https://shop.example", "https://other.example"),
        ("debug, x-internal: true", "debug"),
        ("maxLength: 20", "maxLength: 40"),
    ]);
    for format in ["text", "markdown", "json"] {
        let run = diff(&folder, &["--format", format]);
        assert_eq!(run.code, Some(1));
        insta::assert_snapshot!(format, run.stdout);
    }
}

#[test]
fn the_documents_text_stays_text() {
    let name = r#""`` <img src=x> @everyone [a](b) | \e[2J\n# Title""#;
    let folder = versions(&[("total:", name.to_owned() + ":"), ("Get an order", name.into())]);
    for format in ["text", "markdown"] {
        insta::assert_snapshot!(format!("markup_in_{format}"), diff(&folder, &["--format", format]).stdout);
    }
}

#[test]
fn config_is_each_sides_own_unless_one_is_named() {
    let folder = versions(&[("free = 3", "free = 4")]);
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
            let folder = versions(&[("# The end", "")]);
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
