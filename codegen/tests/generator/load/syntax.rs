//! JSON and YAML, however they were saved.

use serde_json::json;

use super::{load, load_from};
use crate::folder::Folder;

const YAML: &str = "openapi: 3.1.0\ninfo:\n  title: Café 🚗\n  description: |\n    One\n    Two\n";
const JSON: &str =
    "{\"openapi\": \"3.1.0\",\n\t\"info\": {\"title\": \"Café \\ud83d\\ude97\", \"description\": \"One\\nTwo\\n\"}}";

#[test]
fn encodings_and_line_endings_change_nothing() {
    let expected = json!({"openapi": "3.1.0", "info": {"title": "Café 🚗", "description": "One\nTwo\n"}});
    for clean in [YAML, JSON] {
        let folder = Folder::with(&[("api", clean)]);
        let hash = load_from(&folder, "api", &[]).hash;
        let crlf = clean.replace('\n', "\r\n");
        for text in [format!("\u{feff}{crlf}"), crlf, clean.replace('\n', "\r")] {
            let marked = format!("\u{feff}{}", text.trim_start_matches('\u{feff}'));
            let little = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [little, big, text.into_bytes()] {
                folder.write("api", bytes);
                let document = load_from(&folder, "api", &[]);
                assert_eq!((&document.root, &document.hash), (&expected, &hash));
            }
        }
    }
}

#[test]
fn the_text_decides_the_format() {
    assert_eq!(load(&[("api.json", YAML)]), load(&[("api.yaml", JSON)]));
    assert_eq!(load(&[("api.yaml", "{openapi: 3.0.0, paths: {},}")])["paths"], json!({}));
}

#[test]
fn numbers_keep_their_digits_and_keys_their_order() {
    let fields = r#"{"z":1.10,"a":123456789012345678901234567890,"m":0.1000000000000000000001}"#;
    let json = format!(r#"{{"openapi": "3.0.0", "x": {fields}}}"#);
    let yaml = format!("openapi: 3.0.0\nx: {}", fields.replace(':', ": "));
    for file in [("api.json", &*json), ("api.yaml", &*yaml)] {
        assert_eq!(load(&[file])["x"].to_string(), fields);
    }
}

#[test]
fn scalars_follow_the_core_schema() {
    let text = "openapi: 3.0.0\nx: [no, on, 2024-01-01, 12:30, 007, 1_000, .inf, ., '5', !!str 5, !!int '5', +5, -.5, 5., 0x1F, True, ~]";
    let expected = json!([
        "no",
        "on",
        "2024-01-01",
        "12:30",
        "007",
        "1_000",
        ".inf",
        ".",
        "5",
        "5",
        5,
        5,
        -0.5,
        5.0,
        31,
        true,
        null
    ]);
    assert_eq!(load(&[("api.yaml", text)])["x"], expected);
}

#[test]
fn versions_and_status_codes_need_no_quotes() {
    let root = load(&[("api.yaml", "---\nopenapi: 3.0\ninfo: {version: 1.10}\nx: {200: a, 1.10: b, null: c}\n---\n")]);
    assert_eq!(
        root,
        json!({"openapi": "3.0", "info": {"version": "1.10"}, "x": {"200": "a", "1.10": "b", "null": "c"}})
    );
}

#[test]
fn own_keys_win_over_merged_ones_and_earlier_merges_over_later() {
    let text = "openapi: 3.0.0
a: &a {one: a, two: a, three: a}
b: &b {three: b, four: b}
c: {one: c, <<: [*a, *b], two: c, '<<': *b}";
    let expected = json!({"one": "c", "two": "c", "three": "a", "four": "b", "<<": {"three": "b", "four": "b"}});
    assert_eq!(load(&[("api.yaml", text)])["c"], expected);
}

#[test]
fn a_key_repeated_with_the_same_value_is_harmless() {
    let once = JSON.replace("One", "\u{7f}\u{85}\\/\\u0000\u{2028}\u{ffff}");
    let twice = once.replacen('{', r#"{"openapi":"3.1.0","#, 1);
    assert_eq!(load(&[("api.json", &twice)]), load(&[("api.json", &once)]));
}

#[test]
fn control_characters_in_garbled_text_are_kept() {
    let text = "openapi: 3.0.0\nx:\n  a\u{80}: it\u{e2}\u{80}\u{99}s\n  b: |\n    \u{1b}\u{7f}\u{10f000}\n";
    let expected = json!({"a\u{80}": "it\u{e2}\u{80}\u{99}s", "b": "\u{1b}\u{7f}\u{10f000}\n"});
    assert_eq!(load(&[("api.yaml", text)])["x"], expected);
}

#[test]
fn a_key_that_serde_json_keeps_for_itself_is_a_key_like_any_other() {
    let fields = r#"{"$serde_json::private::Number":"1","a\n":[-0,1.50,{"b\n":-3}]}"#;
    let text = format!(r#"{{"openapi": "3.0.0", "x": {fields}}}"#);
    assert_eq!(load(&[("api.json", &text)])["x"].to_string(), fields);
}
