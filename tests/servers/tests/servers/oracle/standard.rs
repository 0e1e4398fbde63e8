//! A document's request schemas as plain JSON Schema, with the departures of docs/validation.md
//! applied. It shares no code with lowering.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

const DATA: &str = "type enum const minimum maximum exclusiveMinimum exclusiveMaximum multipleOf \
    minLength maxLength pattern minItems maxItems uniqueItems minContains maxContains \
    minProperties maxProperties dependentRequired example default";
const ONE_SCHEMA: &str = "items additionalItems contains unevaluatedItems additionalProperties \
    propertyNames unevaluatedProperties not if then else prefixItems";
const NAMED_SCHEMAS: &str = "properties patternProperties dependentSchemas";

/// The route and the schema of each write whose body is JSON or a form, and holds no file.
pub fn bodies(root: &Value) -> Vec<(String, Value)> {
    let mut bodies = Vec::new();
    for (path, item) in root["paths"].as_object().unwrap() {
        for method in ["post", "put", "patch"] {
            let content = &resolved(root, &item[method]["requestBody"])["content"];
            if content.get("multipart/form-data").is_some() {
                continue;
            }
            let types =
                ["application/json", "application/merge-patch+json", "*/*", "application/x-www-form-urlencoded"];
            let schema = types.iter().find_map(|media| content[media].get("schema"));
            // A form's `token` may be the credential, which no call can give.
            if let Some(schema) = schema.filter(|schema| schema["properties"]["token"].is_null()) {
                let schema = standalone(root, schema);
                // Which of a PATCH's required fields count is tested with the habits.
                if method != "patch" || !schema.to_string().contains(r#""required":["#) {
                    bodies.push((format!("{} {path}", method.to_uppercase()), schema));
                }
            }
        }
    }
    bodies
}

fn standalone(root: &Value, schema: &Value) -> Value {
    let mut converter = Converter { root, wanted: Vec::new() };
    let schema = converter.convert(schema, &Around::default());
    let mut definitions = Map::new();
    while let Some((target, around)) = converter.wanted.get(definitions.len()).cloned() {
        definitions.insert(definitions.len().to_string(), converter.convert(target, &around));
    }
    let dialect = match root["openapi"].as_str() >= Some("3.1") {
        true => "https://json-schema.org/draft/2020-12/schema",
        false => "http://json-schema.org/draft-04/schema#",
    };
    json!({"$schema": dialect, "allOf": [schema], "definitions": definitions})
}

type Names = BTreeSet<String>;

/// What the schemas around one, which apply to the same value, change about it.
#[derive(Default, Clone, PartialEq)]
struct Around {
    /// The fields that are read-only or have a default.
    excused: Names,
    /// The fields of all parts of an `allOf`, if one of them is closed.
    pooled: Names,
}

struct Converter<'a> {
    root: &'a Value,
    /// The targets of references, each with what is around it.
    wanted: Vec<(&'a Value, Around)>,
}

impl<'a> Converter<'a> {
    fn convert(&mut self, schema: &'a Value, outer: &Around) -> Value {
        let members = match schema {
            Value::Object(members) => members,
            Value::Array(schemas) => {
                return schemas.iter().map(|s| self.convert(s, outer)).collect();
            }
            other => return other.clone(),
        };
        let excused = &outer.excused | &self.filled_in_fields(schema);
        let of_parts = Around { excused: excused.clone(), pooled: &outer.pooled | &self.pooled_fields(schema) };
        let of_branches = Around { excused: excused.clone(), ..Around::default() };
        let (mut plain, mut parts) = (Map::new(), Vec::new());
        for (key, value) in members {
            let among = |list: &str| list.split(' ').any(|listed| listed == key);
            match key.as_str() {
                "$ref" | "$dynamicRef" => parts.push(self.reference(target(self.root, value), &of_parts)),
                "$recursiveRef" => parts.push(self.reference(anchor_around(self.root, schema), &of_parts)),
                "allOf" => parts.push(json!({"allOf": self.convert(value, &of_parts)})),
                "anyOf" | "oneOf" => parts.push(json!({"anyOf": self.convert(value, &of_branches)})),
                _ if members.contains_key("$ref") && self.root["openapi"].as_str() < Some("3.1") => {}
                "enum" if *value == json!([]) => {}
                "required" => {
                    let names = value.as_array().into_iter().flatten();
                    let names: Vec<_> = names.filter(|name| !excused.iter().any(|e| *name == e)).collect();
                    plain.extend((!names.is_empty()).then(|| (key.clone(), json!(names))));
                }
                _ if among(DATA) => _ = plain.insert(key.clone(), value.clone()),
                _ if among(ONE_SCHEMA) => _ = plain.insert(key.clone(), self.convert(value, &Around::default())),
                _ if among(NAMED_SCHEMAS) => {
                    let named = value.as_object().into_iter().flatten();
                    let named = named.map(|(name, s)| (name.clone(), self.convert(s, &Around::default())));
                    plain.insert(key.clone(), named.collect());
                }
                _ => {}
            }
        }
        plain.extend((!parts.is_empty()).then(|| ("allOf".into(), parts.into())));
        for name in of_parts.pooled.iter().filter(|_| schema["additionalProperties"] == false) {
            let properties = plain.entry("properties").or_insert(json!({}));
            properties.as_object_mut().unwrap().entry(name).or_insert(json!({}));
        }
        if schema["format"] == "int-or-string" {
            plain.insert("type".into(), json!(["integer", "string"]));
        }
        match schema["nullable"] == true || schema["x-nullable"] == true {
            true => json!({"anyOf": [plain, {"type": "null"}]}),
            false => plain.into(),
        }
    }

    fn reference(&mut self, target: &'a Value, around: &Around) -> Value {
        let is_same = |(known, other): &(&Value, Around)| std::ptr::eq(*known, target) && other == around;
        let index = self.wanted.iter().position(is_same).unwrap_or_else(|| {
            self.wanted.push((target, around.clone()));
            self.wanted.len() - 1
        });
        json!({"$ref": format!("#/definitions/{index}")})
    }

    fn filled_in_fields(&self, schema: &'a Value) -> Names {
        let fields = self.parts(schema).into_iter().filter_map(|part| part["properties"].as_object());
        let is_tag =
            |part: &&Value| part.get("const").is_some() || part["enum"].as_array().is_some_and(|it| it.len() == 1);
        let is_filled_in = |parts: Vec<&Value>| {
            parts.iter().any(|part| part["readOnly"] == true)
                || parts.iter().any(|part| !part["default"].is_null()) && !parts.iter().any(is_tag)
        };
        (fields.flatten()).filter(|(_, field)| is_filled_in(self.parts(field))).map(|(name, _)| name.clone()).collect()
    }

    fn pooled_fields(&self, schema: &'a Value) -> Names {
        let parts = self.parts(schema);
        let is_closed = parts.iter().any(|part| part["additionalProperties"] == false);
        let fields = parts.iter().filter(|_| is_closed).filter_map(|part| part["properties"].as_object());
        fields.flat_map(|fields| fields.keys().cloned()).collect()
    }

    /// A schema, what it refers to, and its `allOf`, to any depth.
    fn parts(&self, schema: &'a Value) -> Vec<&'a Value> {
        let target = schema.get("$ref").map(|reference| target(self.root, reference));
        let inner = schema["allOf"].as_array().into_iter().flatten().chain(target);
        inner.flat_map(|part| self.parts(part)).chain([schema]).collect()
    }
}

/// A reference's target. An anchor is taken to have the name of its schema.
fn target<'a>(root: &'a Value, reference: &Value) -> &'a Value {
    let fragment = &reference.as_str().unwrap()[1..];
    root.pointer(fragment).unwrap_or(&root["components"]["schemas"][fragment])
}

fn resolved<'a>(root: &'a Value, node: &'a Value) -> &'a Value {
    node.get("$ref").map_or(node, |reference| target(root, reference))
}

/// The named schema that has a `$recursiveAnchor`, and `node` inside it.
fn anchor_around<'a>(root: &'a Value, node: &Value) -> &'a Value {
    fn holds(outer: &Value, node: &Value) -> bool {
        let mut inner =
            outer.as_object().into_iter().flat_map(Map::values).chain(outer.as_array().into_iter().flatten());
        std::ptr::eq(outer, node) || inner.any(|inner| holds(inner, node))
    }
    let mut named = root["components"]["schemas"].as_object().unwrap().values();
    named.find(|schema| schema["$recursiveAnchor"] == true && holds(schema, node)).unwrap()
}
