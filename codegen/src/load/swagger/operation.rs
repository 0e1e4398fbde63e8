//! Rewrites Swagger's operations: parameters, bodies and responses.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{OLD_PATHS, pick, servers, texts};
use crate::load::limits::{Budget, MAX_DEPTH, Size};
use crate::load::sources::{Moves, Origin};
use crate::load::{Fault, METHODS, pointer};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";

/// Builds the new `paths` from the old document.
pub struct Converter<'a> {
    pub root: &'a Value,
    pub budget: &'a mut Budget,
    pub moves: Moves,
    /// The pointers of the bodies that are made of several parameters.
    pub joined_bodies: Vec<String>,
}

/// A copy of an object of the old document, with its pointer.
struct Old {
    value: Value,
    at: String,
}

impl<'root> Converter<'root> {
    pub fn paths(&mut self) -> Result<Value, Fault> {
        let Some(paths) = self.root["paths"].as_object() else {
            return Ok(self.root["paths"].clone());
        };
        let mut converted = json!({});
        for (path, item) in paths {
            let at = pointer::child("/paths", path);
            converted[path] = if path.starts_with("x-") { item.clone() } else { self.path_item(item, &at)? };
        }
        Ok(converted)
    }

    fn path_item(&mut self, item: &Value, at: &str) -> Result<Value, Fault> {
        let old = self.resolve(item, at.to_owned())?;
        self.moved(at, &old.at);
        let Some(fields) = old.value.as_object() else {
            return Ok(old.value);
        };
        let mut item = json!({});
        for (key, value) in fields.iter().filter(|(key, _)| *key != "parameters") {
            item[key] = if METHODS.contains(&key.to_ascii_lowercase().as_str()) {
                let operation = self.resolve(value, pointer::child(&old.at, key))?;
                self.operation(&old, operation, &pointer::child(at, key))?
            } else {
                value.clone()
            };
        }
        Ok(item)
    }

    fn operation(&mut self, item: &Old, old: Old, at: &str) -> Result<Value, Fault> {
        if !old.value.is_object() {
            return Ok(old.value);
        }
        self.moved(at, &old.at);
        let mut operation = pick(&old.value, |key| !["consumes", "produces", "schemes"].contains(&key));
        if let Some(servers) = old.value.get("schemes").and_then(|schemes| servers(self.root, schemes)) {
            operation["servers"] = servers;
        }
        // Parameters that are not a list are passed on as they are, for lowering to report.
        let malformed = [item, &old]
            .map(|owner| &owner.value["parameters"])
            .into_iter()
            .find(|list| !list.is_array() && !list.is_null());
        let (mut parameters, mut fields, mut bodies) = (Vec::new(), Vec::new(), Vec::new());
        for parameter in self.parameters([item, &old])? {
            match parameter.value["in"].as_str() {
                Some("body") => bodies.push(parameter),
                Some("formData") if parameter.value["name"].is_string() => fields.push(parameter),
                _ => {
                    let at = format!("{at}/parameters/{}", parameters.len());
                    parameters.push(self.parameter(parameter, &at));
                }
            }
        }
        operation["parameters"] = malformed.cloned().unwrap_or(parameters.into());

        let consumes = self.media_types(&old, "consumes");
        let body_at = format!("{at}/requestBody");
        match &bodies[..] {
            [] => {}
            [body] => operation["requestBody"] = self.body(body, &consumes, &body_at)?,
            // Swagger allows one. Generators that list several mean the fields of an object.
            [first, ..] => {
                self.add_fields(&mut operation["requestBody"], &bodies, &consumes, &body_at)?;
                self.moved(&body_at, &first.at);
                self.joined_bodies.push(body_at.clone());
            }
        }
        if !fields.is_empty() {
            self.add_form(&mut operation["requestBody"], &fields, &consumes, &body_at)?;
        }
        for (status, response) in old.value["responses"].as_object().into_iter().flatten() {
            if !status.starts_with("x-") {
                let place = |operation| pointer::child(&format!("{operation}/responses"), status);
                let response = self.resolve(response, place(old.at.as_str()))?;
                operation["responses"][status] = self.response(&old, status, response, &place(at))?;
            }
        }
        Ok(operation)
    }

    /// The parameters of a path item and its operation. The operation's override.
    fn parameters(&mut self, owners: [&Old; 2]) -> Result<Vec<Old>, Fault> {
        let mut parameters = IndexMap::new();
        for owner in owners {
            for (index, parameter) in owner.value["parameters"].as_array().into_iter().flatten().enumerate() {
                let old = self.resolve(parameter, format!("{}/parameters/{index}", owner.at))?;
                let identity = ["in", "name", "$ref"].map(|key| old.value[key].to_string());
                parameters.insert(identity, old);
            }
        }
        Ok(parameters.into_values().collect())
    }

    fn parameter(&mut self, old: Old, at: &str) -> Value {
        self.moved(at, &old.at);
        if old.value.get("in").is_none() {
            return old.value;
        }
        let mut parameter = pick(&old.value, |key| is_own_field(key) && key != "collectionFormat");
        parameter["schema"] = self.schema(&old, &format!("{at}/schema"));
        if let Some((style, explode)) = style(&old.value) {
            parameter["style"] = style.into();
            parameter["explode"] = explode.into();
        }
        parameter
    }

    /// The schema of a parameter or header, whose keywords Swagger puts among its own fields.
    fn schema(&mut self, old: &Old, at: &str) -> Value {
        if old.value["schema"].is_object() && old.value.get("type").is_none() {
            self.moved(at, &format!("{}/schema", old.at));
            return old.value["schema"].clone();
        }
        self.moved(at, &old.at);
        binary_for_file(pick(&old.value, |key| key == "x-nullable" || !is_own_field(key) && key != "schema"))
    }

    fn body(&mut self, old: &Old, consumes: &[&str], at: &str) -> Result<Value, Fault> {
        self.moved(at, &old.at);
        let mut body = pick(&old.value, |key| key.starts_with("x-") || ["description", "required"].contains(&key));
        body["content"] = self.content(old, consumes, at)?;
        Ok(body)
    }

    fn add_form(&mut self, body: &mut Value, fields: &[Old], consumes: &[&str], at: &str) -> Result<(), Fault> {
        let has_file = fields
            .iter()
            .any(|field| [&field.value, &field.value["items"]].iter().any(|schema| schema["type"] == "file"));
        let carries = |media_type: &str| {
            let media_type = media_type.to_ascii_lowercase();
            media_type.starts_with(MULTIPART) || media_type.starts_with(FORM) && !has_file
        };
        let mut media_types: Vec<&str> = consumes.iter().copied().filter(|media_type| carries(media_type)).collect();
        if media_types.is_empty() {
            media_types.push(if has_file { MULTIPART } else { FORM });
        }
        self.add_fields(body, fields, &media_types, at)
    }

    /// Gives `body` an object of these fields under each media type.
    fn add_fields(&mut self, body: &mut Value, fields: &[Old], media_types: &[&str], at: &str) -> Result<(), Fault> {
        // Swagger has no `requestBody`, so a stray one may hold anything.
        if !body["content"].is_object() {
            *body = json!({});
        }
        for media_type in media_types {
            let at = pointer::child(&format!("{at}/content"), media_type);
            let form = self.form(fields, &at);
            self.budget.spend(Size::of(&form).values)?;
            if form["schema"].get("required").is_some() {
                body["required"] = true.into();
            }
            body["content"][*media_type] = form;
        }
        Ok(())
    }

    fn form(&mut self, fields: &[Old], at: &str) -> Value {
        let mut form = json!({ "schema": { "type": "object", "properties": {} } });
        let mut required = Vec::new();
        for field in fields {
            let name = field.value["name"].as_str().unwrap_or_default();
            let mut schema = self.schema(field, &pointer::child(&format!("{at}/schema/properties"), name));
            for (key, value) in field.value.as_object().into_iter().flatten() {
                if key.starts_with("x-") || key == "description" || key == "deprecated" {
                    schema[key] = value.clone();
                }
            }
            // Files cannot be joined by commas: each is a part of its own.
            if let Some((style, explode)) = style(&field.value).filter(|_| schema["items"]["format"] != "binary") {
                form["encoding"][name] = json!({ "style": style, "explode": explode });
                self.moved(&pointer::child(&format!("{at}/encoding"), name), &field.at);
            }
            form["schema"]["properties"][name] = schema;
            if field.value["required"] == true || field.value["required"] == "true" {
                required.push(name);
            }
        }
        if !required.is_empty() {
            form["schema"]["required"] = required.into();
        }
        form
    }

    fn response(&mut self, operation: &Old, status: &str, old: Old, at: &str) -> Result<Value, Fault> {
        self.moved(at, &old.at);
        if !old.value.is_object() {
            return Ok(old.value);
        }
        let mut response = pick(&old.value, |key| !["schema", "examples", "headers"].contains(&key));
        // A download often has no schema, and only its operation's `produces` says what it is.
        if old.value.get("schema").is_some() || status == "200" && operation.value.get("produces").is_some() {
            let produces = self.media_types(operation, "produces");
            response["content"] = self.content(&old, &produces, at)?;
        }
        for (name, header) in old.value["headers"].as_object().into_iter().flatten() {
            let place = |response| pointer::child(&format!("{response}/headers"), name);
            let header = self.resolve(header, place(old.at.as_str()))?;
            let mut converted = pick(&header.value, is_own_field);
            converted["schema"] = self.schema(&header, &format!("{}/schema", place(at)));
            response["headers"][name] = converted;
        }
        Ok(response)
    }

    /// The `content` of a body or response: its schema under each media type.
    fn content(&mut self, old: &Old, media_types: &[&str], at: &str) -> Result<Value, Fault> {
        let mut media = json!({});
        if let Some(schema) = old.value.get("schema") {
            media["schema"] = binary_for_file(schema.clone());
        }
        let mut content = json!({});
        for media_type in media_types {
            self.budget.spend(Size::of(&media).values)?;
            self.moved(&pointer::child(&format!("{at}/content"), media_type), &old.at);
            content[*media_type] = media.clone();
        }
        Ok(content)
    }

    /// The operation's `consumes` or `produces`, else the document's, else JSON.
    fn media_types<'a>(&self, operation: &'a Old, key: &str) -> Vec<&'a str>
    where
        'root: 'a,
    {
        let listed: Vec<&str> = texts(operation.value.get(key).unwrap_or(&self.root[key])).collect();
        if listed.is_empty() { vec![JSON] } else { listed }
    }

    /// Copies what `value` refers to, with the fields beside `$ref` on top. A reference that
    /// leads nowhere is left for lowering to report.
    fn resolve(&mut self, value: &Value, at: String) -> Result<Old, Fault> {
        let mut old = Old { value: value.clone(), at };
        for _ in 0..MAX_DEPTH {
            let Some(fragment) = old.value["$ref"].as_str().and_then(|text| text.strip_prefix('#')) else {
                break;
            };
            let at = pointer::from_fragment(fragment).replacen(OLD_PATHS, "paths", 1);
            let Some(mut target) = self.root.pointer(&at).filter(|target| target.is_object()).cloned() else {
                break;
            };
            self.budget.spend(Size::of(&target).values)?;
            for (key, sibling) in old.value.as_object().into_iter().flatten().filter(|(key, _)| *key != "$ref") {
                target[key] = sibling.clone();
            }
            old = Old { value: target, at };
        }
        self.budget.spend(Size::of(value).values)?;
        Ok(old)
    }

    fn moved(&mut self, to: &str, from: &str) {
        self.moves.insert(to.to_owned(), Origin::Moved(from.to_owned()));
    }
}

/// Whether a parameter's field describes the parameter, and not its value.
fn is_own_field(key: &str) -> bool {
    key.starts_with("x-")
        || [
            "name",
            "in",
            "description",
            "required",
            "deprecated",
            "allowEmptyValue",
            "collectionFormat",
            "style",
            "explode",
        ]
        .contains(&key)
}

/// The `style` and `explode` of a list. `tabDelimited` is ours: OpenAPI 3 dropped `tsv`.
fn style(parameter: &Value) -> Option<(&str, bool)> {
    let is_list = parameter["type"] == "array" || parameter["schema"]["type"] == "array";
    let has_names = parameter["in"] == "query" || parameter["in"] == "formData";
    let format = parameter["collectionFormat"].as_str();
    if !is_list || format.is_none() && parameter.get("explode").is_some() {
        return None;
    }
    Some(match format.unwrap_or("csv") {
        "csv" | "multi" if !has_names => ("simple", false),
        "csv" => ("form", false),
        "multi" | "brackets" => ("form", true),
        "ssv" => ("spaceDelimited", false),
        "tsv" => ("tabDelimited", false),
        "pipes" => ("pipeDelimited", false),
        unknown => (unknown, false),
    })
}

fn binary_for_file(mut schema: Value) -> Value {
    if schema["type"] == "file" {
        schema["type"] = "string".into();
        schema["format"] = "binary".into();
    } else if let Some(items) = schema.get_mut("items") {
        *items = binary_for_file(items.take());
    }
    schema
}
