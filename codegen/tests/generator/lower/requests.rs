//! Servers, parameters, bodies and schemas, as sloppy documents write them.

use serde_json::{Value, json};
use wholeapi_codegen::ir::{BodyKind, Location, Schema};

use super::{document, lower, operation};

#[test]
fn a_servers_url_is_brought_to_one_form() {
    for (listed, url) in [
        (&["https://api.example/v1/"][..], "https://api.example/v1"),
        (&["http://api.example", "https://api.example"], "https://api.example"),
        (&["//api.example"], "https://api.example"),
        (&["api.example/v1"], "https://api.example/v1"),
        (&["v1"], "/v1"),
        (&["https://"], ""),
    ] {
        let servers: Value = listed.iter().map(|url| json!({"url": url})).collect();
        assert_eq!(lower(json!({"servers": servers}), "").server.url, url);
    }
}

#[test]
fn an_operations_own_server_keeps_its_variables() {
    let variables = json!({"region": {"default": "eu"}, "port": {"enum": [443]}});
    let server = json!({"url": "https://{region}.example:{port}/{tenant}", "variables": variables});
    let server = operation("GET /pets", json!({"servers": [server]})).server.unwrap();
    let defaults = json!([["region", "eu"], ["port", "443"], ["tenant", "{tenant}"]]);
    assert_eq!(json!(server.variables), defaults);
}

#[test]
fn an_undeclared_path_parameter_is_required() {
    let parameter = &operation("GET /pets/{id}", json!({})).parameters[0];
    assert_eq!((&*parameter.key, parameter.location, parameter.required), ("id", Location::Path, true));
}

#[test]
fn no_parameter_can_change_the_method_or_the_host() {
    let named = [("X-HTTP-Method-Override", "header"), ("Host", "header"), ("_method", "query")];
    let parameters = named.map(|(name, place)| json!({"name": name, "in": place}));
    assert!(operation("GET /pets", json!({"parameters": parameters})).parameters.is_empty());
}

#[test]
fn each_media_type_has_its_way_of_being_written() {
    let (object, file) = (json!({"type": "object"}), json!({"type": "string", "format": "binary"}));
    for (written, schema, sent, kind) in [
        ("*/*", &object, "application/json", BodyKind::Json),
        ("json", &object, "application/json", BodyKind::Json),
        ("*/*", &file, "application/octet-stream", BodyKind::Binary),
        ("application/xml", &object, "application/xml", BodyKind::Text),
        ("multipart/form-data; boundary=x", &object, "multipart/form-data", BodyKind::Multipart),
    ] {
        let body = json!({"requestBody": {"content": {written: {"schema": schema}}}});
        let body = &operation("POST /pets", body).bodies[0];
        assert_eq!((&*body.media_type, body.kind), (sent, kind));
    }
}

#[test]
fn a_schema_with_a_file_goes_as_multipart_and_keeps_its_checks_as_json() {
    let upload = json!({"schema": {"$ref": "#/components/schemas/Upload"}});
    let content = json!({"application/json": upload, "multipart/form-data": upload});
    let mut api = document([("POST /files", json!({"requestBody": {"content": content}}))]);
    api["components"]["schemas"]["Upload"] = json!({"properties": {"file": {"type": "string", "format": "binary"}}});
    let api = lower(api, "");
    let is_file = |schema| api.schemas[api.schemas[schema].properties["file"]].file;
    let bodies: Vec<_> = api.operations[0].bodies.iter().map(|body| (body.kind, is_file(body.schema))).collect();
    assert_eq!(bodies, [(BodyKind::Multipart, true), (BodyKind::Json, false)]);
}

#[test]
fn a_discriminator_may_name_a_file_that_bundling_left_behind() {
    let mapping = json!({"cat": "models/cat.yaml"});
    let pet = schema(json!({"discriminator": {"propertyName": "kind", "mapping": mapping}}));
    assert_eq!(pet.discriminator.as_deref(), Some("kind"));
    assert!(pet.subtypes.is_empty());
}

/// The lowered form of a parameter's schema.
fn schema(schema: Value) -> Schema {
    let parameter = json!({"name": "a", "in": "query", "schema": schema});
    let api = lower(document([("GET /pets", json!({"parameters": [parameter]}))]), "");
    api.schemas[api.operations[0].parameters[0].schema].clone()
}

#[test]
fn listed_values_take_the_type_that_was_meant() {
    for (kind, written, meant) in
        [("integer", json!(["1", 2]), json!([1, 2])), ("string", json!([1, true]), json!(["1", "true"]))]
    {
        assert_eq!(json!(schema(json!({"type": kind, "enum": written})).allowed), meant);
    }
}

#[test]
fn a_check_that_is_left_out_cannot_refuse_through_not() {
    assert!(schema(json!({"not": {"pattern": "a"}})).not.is_some());
    assert!(schema(json!({"not": {"pattern": "("}})).not.is_none());
}

#[test]
fn a_pattern_keeps_its_meaning_in_ecma_262() {
    for (pattern, matching, other) in [
        (r"^\d+$", "12", "١٢"),
        (r"^\w+$", "a_1", "é"),
        (r"^a.b$", "a-b", "a\rb"),
        (r"^[[a]+$", "[a", "b"),
        (r"^[\w-.]+$", "a-b.c", "a,b"),
        (r"^{id}$", "{id}", "id"),
        (r"^\u00e9\/$", "é/", "e/"),
        (r"^(a|b)\1$", "aa", "ab"),
        (r"\bcat\b", "écat", "scat"),
        (r"^(?!admin)", "user", "admin"),
    ] {
        let translated = schema(json!({"pattern": pattern})).pattern.unwrap().regex;
        let regex = fancy_regex::Regex::new(&translated).unwrap();
        assert!(regex.is_match(matching).unwrap() && !regex.is_match(other).unwrap(), "{pattern}");
    }
}

#[test]
fn a_long_chain_of_parts_is_not_copied_for_each_link() {
    let to = |link: usize| json!({"$ref": format!("#/components/schemas/{link}")});
    let body = json!({"content": {"application/json": {"schema": to(0)}}});
    let mut api = document([("POST /pets", json!({"requestBody": body}))]);
    for link in 0..500 {
        let schema = json!({"allOf": [to(link + 1)], "properties": {"id": {"readOnly": true}}});
        api["components"]["schemas"][link.to_string()] = schema;
    }
    api["components"]["schemas"]["500"] = json!({"required": ["id"], "additionalProperties": false});
    assert!(lower(api, "").schemas.0.len() < 5_000);
}

#[test]
fn a_strategic_merge_patch_is_preferred() {
    let [json_patch, merge, strategic] =
        ["json", "merge", "strategic-merge"].map(|kind| format!("application/{kind}-patch+json"));
    let preferred = |content| operation("PATCH /pods", json!({"requestBody": {"content": content}})).bodies.remove(0);
    assert_eq!(preferred(json!({&json_patch: {}, &merge: {}, &strategic: {}})).media_type, strategic);
    assert_eq!(preferred(json!({&json_patch: {}, &merge: {}})).media_type, merge);
}
