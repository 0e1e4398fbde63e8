//! Descriptions and examples.

use serde_json::json;

use super::{document, lower, operation};

#[test]
fn html_goes_and_placeholders_stay() {
    let kept = "Reads /db/<table>/<code> where n<a and b>2, as a List<I>";
    for (written, shown) in [(kept, kept), ("<p>See <a href='/'>the <CODE>id</CODE></a><br>now", "See the `id`\nnow")] {
        assert_eq!(operation("GET /rows", json!({"description": written})).description, shown);
    }
}

#[test]
fn a_description_beside_a_reference_wins() {
    let beside = |to: &str| json!({"$ref": format!("#/components/{to}"), "description": "Here"});
    let own = json!({"parameters": [beside("parameters/P")], "responses": {"200": beside("responses/R")}});
    let mut api = document([("GET /rows", own)]);
    api["components"] = json!({
        "parameters": {"P": {"name": "p", "in": "query", "description": "There"}},
        "responses": {"R": {"description": "There"}},
    });
    let operation = lower(api, "").operations.remove(0);
    assert_eq!([&operation.parameters[0].description, &operation.responses[0].description], ["Here"; 2]);
}

#[test]
fn an_example_is_kept_if_it_is_short_and_adds_to_the_schema() {
    for (mut parameter, example) in [
        (json!({"example": "2024-01"}), json!("2024-01")),
        (json!({"examples": {"month": {"value": "2024-01"}}}), json!("2024-01")),
        (json!({"schema": {"example": ["a"]}}), json!(["a"])),
        (json!({"example": 5}), json!(null)),
        (json!({"example": "a", "schema": {"enum": ["a"]}}), json!(null)),
        (json!({"example": "a".repeat(100)}), json!(null)),
        (json!({"example": "hush", "x-sensitive": true}), json!(null)),
    ] {
        (parameter["name"], parameter["in"]) = ("p".into(), "query".into());
        assert_eq!(json!(operation("GET /rows", json!({"parameters": [parameter]})).parameters[0].example), example);
    }
}
