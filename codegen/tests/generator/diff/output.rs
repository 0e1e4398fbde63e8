//! The formats of a diff.

use super::{compare, versions};

#[test]
fn each_format_lists_every_verdict() {
    let folder = versions(&[
        ("name: limit,", "name: limit, required: true,"),
        ("https://shop.example", "https://other.example"),
        ("debug, x-internal: true", "debug"),
        ("maxLength: 20", "maxLength: 40"),
    ]);
    let diff = compare(&folder, "old", "new");
    insta::assert_snapshot!("text", diff.text());
    insta::assert_snapshot!("markdown", diff.markdown());
    insta::assert_snapshot!("json", format!("{:#}", diff.json()));
}

#[test]
fn the_documents_text_stays_text() {
    let name = r#""`` <img src=x> @everyone [a](b) | \e[2J\n# Title""#;
    let folder = versions(&[("total:", name.to_owned() + ":"), ("Get an order", name.into())]);
    let diff = compare(&folder, "old", "new");
    insta::assert_snapshot!("markup_in_text", diff.text());
    insta::assert_snapshot!("markup_in_markdown", diff.markdown());
}
