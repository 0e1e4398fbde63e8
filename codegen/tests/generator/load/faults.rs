//! Each fault of loading, with a minimal input and its exact message.

use crate::folder::Folder;

const HEAD: &str = "openapi: 3.0.3\ninfo: {title: Pets, version: '1'}\n";

/// Pins what `wholeapi check` says of the first of `files`, beside the files themselves.
fn pin(name: &str, files: &[(&str, &str)]) {
    pin_in(name, &Folder::with(files), files);
}

fn pin_in(name: &str, folder: &Folder, files: &[(&str, &str)]) {
    let outcome = folder.checked(files);
    insta::with_settings!({snapshot_path => "../../../../snapshots/load", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, outcome);
    });
}

fn pin_yaml(name: &str, rest: &str) {
    pin(name, &[("api.yaml", &format!("{HEAD}{rest}"))]);
}

#[test]
fn unreadable_files() {
    pin_in("missing_file", &Folder::with(&[]), &[("api.yaml", "")]);
    pin_in("url_for_a_file", &Folder::with(&[]), &[("https://api.invalid/api.yaml", "")]);
    for (name, bytes) in [
        ("latin_1", &b"openapi: 3.0.0\ntitle: Caf\xe9"[..]),
        ("compressed", b"\x1f\x8b\x08\x00"),
        ("utf_32", b"o\0\0\0p\0\0\0"),
        ("unmarked_utf_16", b"o\0p\0"),
        ("cut_utf_16", b"\xff\xfeo\0p"),
    ] {
        let folder = Folder::with(&[]);
        folder.write("api.yaml", bytes);
        pin_in(name, &folder, &[("api.yaml", &bytes.escape_ascii().to_string())]);
    }
}

#[test]
fn other_kinds_of_document() {
    pin("empty", &[("api.yaml", "")]);
    pin("empty_config", &[("api.yaml", &format!("{HEAD}paths: {{/a: {{get: {{}}}}}}")), ("wholeapi.toml", "")]);
    pin("not_an_api", &[("api.json", r#"{"message": "Not Found"}"#)]);
    pin("unsupported_version", &[("api.yaml", "swaggerVersion: 1.2")]);
}

#[test]
fn syntax() {
    pin("json_syntax", &[("api.json", "{\n  \"openapi\": \"3.0.3\",\n  \"é\": [1,],\n}")]);
    pin("json_cut_short", &[("api.json", "{\n  \"openapi\": \"3.0.3\",\n")]);
    pin(
        "json_repeated_path",
        &[("api.json", r#"{"openapi": "3.0.3", "paths": {"/a": {"get": {}}, "/a": {"get": {"tags": []}}}}"#)],
    );
    pin(
        "json_repeated_key",
        &[("api.json", r#"{"openapi": "3.0.3", "paths": {"/a": {"get": {"summary": 1.5, "summary": "Two"}}}}"#)],
    );
    pin_yaml("yaml_syntax", "paths:\n  /a:\n    summary: Note: this\n");
    pin_yaml("yaml_after_controls", "x-a: \u{80}\u{7f}\nx-b: Note: this");
    pin_yaml("yaml_no_break_indent", "x-a:\n\u{a0}\u{a0}x-sensitive: true");
    pin_yaml("yaml_no_break_after_key", "x-a:\u{a0}1\nx-b: 2");
    pin("json_comment", &[("api.json", "// Pets\n{\"openapi\": \"3.0.3\"}")]);
    pin_yaml("yaml_two_documents", "---\nopenapi: 3.0.3");
    pin_yaml("yaml_recursive_alias", "x-a: &a {items: *a}");
    pin_yaml("yaml_merge_of_text", "x-a: {<<: text}");
    pin_yaml("yaml_key_is_a_mapping", "x-a: {{host}}");
    pin_yaml("yaml_include", "paths: !include paths.yaml");
    pin_yaml("yaml_repeated_key", "paths:\n  /a:\n    get: {summary: One, summary: Two}");
    pin_yaml("yaml_repeated_marker", "paths:\n  /a:\n    get: {x-sensitive: true, x-sensitive: false}");
}

#[test]
fn limits() {
    pin("json_too_deep", &[("api.json", &"[".repeat(100_000))]);
    pin_yaml("yaml_too_deep", &format!("x-a:\n{}a", "- ".repeat(100_000)));
    pin("too_many_values", &[("api.json", &format!("[{}]", ",".repeat(8_000_000)))]);

    let text = "a".repeat(100_000);
    let tenfold = |item: &str| [item; 10].join(", ");
    let aliases: String =
        (1..10).map(|level| format!("x-{level}: &a{level} [{}]\n", tenfold(&format!("*a{}", level - 1)))).collect();
    pin_yaml("alias_expansion", &format!("x-0: &a0 {text}\n{aliases}"));
    let references: String =
        (1..10).map(|level| format!("a{level}: [{}]\n", tenfold(&format!("$ref: '#/a{}'", level - 1)))).collect();
    pin(
        "reference_expansion",
        &[
            ("api.yaml", &format!("{HEAD}tags: {{$ref: 'b.yaml#/a9'}}")),
            ("b.yaml", &format!("a0: {text}\n{references}")),
        ],
    );

    let folder = Folder::with(&[]);
    std::fs::File::create(folder.path("api.json")).unwrap().set_len(1 << 30).unwrap();
    pin_in("too_large", &folder, &[("api.json", "1 GiB")]);
}

#[test]
fn references() {
    let paths = "paths:
  /network: {$ref: 'https://api.invalid/a.yaml'}
  /outside: {$ref: ../outside.yaml}
  /hidden: {$ref: .env}
  /no-file: {$ref: gone.yaml}
  /no-value: {$ref: 'b.yaml#/gone'}
  /loop: {$ref: 'b.yaml#/loop'}
  /broken: {$ref: c.json}
  /broken-too: {$ref: c.json}";
    let files = [
        ("api/api.yaml", &*format!("{HEAD}{paths}")),
        ("api/b.yaml", "loop: {$ref: '#/loop'}"),
        ("api/c.json", "{,}"),
        ("api/.env", "A: b"),
        ("outside.yaml", "{}"),
    ];
    pin("references", &files);
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_out_of_the_project() {
    let files = [("api/api.yaml", &*format!("{HEAD}paths: {{$ref: link.yaml}}")), ("outside.yaml", "{}")];
    let folder = Folder::with(&files);
    std::os::unix::fs::symlink("../outside.yaml", folder.path("api/link.yaml")).unwrap();
    pin_in("link_out_of_project", &folder, &files);
}

#[test]
fn overlays() {
    let actions = r#"actions:
  - {target: "$.paths['/pet']", remove: true}
  - {target: "$.paths./pets", remove: true}
  - {target: $.paths, remvoe: true}
  - {target: $.paths, remove: yes}
  - {remove: true}
  - {target: $, remove: true}
  - {target: $.info, update: text}
  - {target: $.info, copy: $.*}
  - {target: $..*..*..*..*, remove: true}"#;
    pin(
        "overlays",
        &[
            ("api.yaml", &format!("{HEAD}paths: {{/pets: {{get: {{}}}}}}")),
            ("wholeapi.toml", r#"overlays = ["a.yaml", "b.yaml", "gone.yaml"]"#),
            ("a.yaml", actions),
            ("b.yaml", "paths: {}"),
        ],
    );
}
