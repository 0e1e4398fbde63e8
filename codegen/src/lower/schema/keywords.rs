//! Reads one schema object, in any dialect from Swagger 2.0 to JSON Schema 2020-12.

use serde_json::Value;

use super::{ANY, SchemaTable, holds_schemas, values};
use crate::ir::{Conditional, Count, Pattern, Schema, SchemaId};
use crate::lower::markers::FieldMarkers;
use crate::lower::source::{Address, Lenient};
use crate::lower::{media, pattern, text};

impl<'a> SchemaTable<'_, 'a> {
    /// The schema at `node`. Those inside it are only reserved.
    pub(super) fn read(&mut self, id: SchemaId, node: &'a Value) -> Schema {
        let mut schema = self.annotations(node);
        let mut is_whole = true;
        for key in ["$ref", "$dynamicRef", "$recursiveRef"] {
            let Some(reference) = node[key].as_str() else {
                continue;
            };
            let target = match key {
                "$ref" => self.target(node),
                "$dynamicRef" => self.scopes.target(self.source, self.scope, node),
                _ => self.source.recursive_target(node),
            };
            if let Some(target) = target {
                schema.all_of.push(self.reserve(target));
            } else {
                let message = format!("`{key}` to `{reference}` cannot be followed");
                let remedy = "Use a `$ref` to a schema. Until then any value passes here.";
                self.loosen(id, &node[key], message, remedy);
                is_whole = false;
            }
        }
        if self.applies_keywords(node) {
            self.read_scalar(id, node, &mut schema);
            self.read_array(node, &mut schema);
            self.read_object(id, node, &mut schema);
            self.read_composition(node, &mut schema);
        } else if holds_schemas(node) {
            // They are not checked, but the API may well send the marked fields that they describe.
            let mut beside = Schema::default();
            self.read_array(node, &mut beside);
            self.read_object(id, node, &mut beside);
            self.read_composition(node, &mut beside);
            schema.subtypes.push(self.add(beside));
        }
        // What the lost schema would have looked at must not count as unevaluated.
        if !is_whole && self.siblings_apply {
            (schema.unevaluated_items, schema.unevaluated_properties) = (Some(ANY), Some(ANY));
        }
        schema
    }

    fn annotations(&self, node: &Value) -> Schema {
        let address = node as Address;
        let own = FieldMarkers::read(self.source, node);
        let configured = self.field_rules.marked.get(&address).copied();
        let configured = configured.unwrap_or_default();
        let description = node["description"].text().or_else(|| node["title"].text());
        let holds_bytes = match node["contentEncoding"].as_str() {
            Some(encoding) => encoding == "binary",
            None => (node["contentMediaType"].as_str()).is_some_and(|t| !media::is_text(t)),
        };
        Schema {
            name: (self.components.names.get(&address)).map(|&name| name.into()),
            description: text::plain(&description.unwrap_or_default()),
            format: match holds_bytes || node["type"] == "file" {
                true => Some("binary".into()),
                false => node["format"].as_str().or(node["contentEncoding"].as_str()).map(text::one_line),
            },
            default: node.get("default").cloned(),
            xml: node.get("xml").filter(|xml| xml.is_object() && !xml.is_blank()).cloned(),
            deprecated: node["deprecated"].is_true(),
            read_only: node["readOnly"].is_true(),
            write_only: node["writeOnly"].is_true(),
            sensitive: own.sensitive || configured.sensitive,
            not_secret: own.not_secret || configured.not_secret,
            identity: own.identity || configured.identity,
            never: *node == false,
            nullable: node["nullable"].is_true() || node["x-nullable"].is_true(),
            ..Schema::default()
        }
    }

    fn read_scalar(&mut self, id: SchemaId, node: &'a Value, schema: &mut Schema) {
        match values::types(node) {
            Some(types) => schema.types = types,
            None => {
                let message = format!("the type {} is unknown, so it is not checked", node["type"]);
                self.loosen(id, &node["type"], message, "Use JSON Schema's types.");
            }
        }
        schema.allowed = values::allowed(node, &schema.types);
        if schema.allowed.as_ref().is_some_and(Vec::is_empty) {
            schema.allowed = None;
            let message = "`enum` lists no value of the schema's type, so it is not checked";
            self.loosen(id, node, message.into(), "List the allowed values, in the type that the schema has.");
        }
        for (key, limit) in node.members().filter(|(key, limit)| values::is_faulty_limit(key, limit)) {
            let message = format!("`{key}` is not a number, so it is not checked");
            self.loosen(id, limit, message, "Write the limit as a number.");
        }
        schema.minimum = values::bound(node, "minimum", "exclusiveMinimum", f64::ge);
        schema.maximum = values::bound(node, "maximum", "exclusiveMaximum", f64::le);
        schema.multiple_of = values::number(&node["multipleOf"]).filter(|n| n.as_f64() > Some(0.0));
        schema.length = values::count(node, "minLength", "maxLength");
        schema.pattern = (node["pattern"].as_str()).and_then(|p| self.pattern(id, &node["pattern"], p));
    }

    fn read_array(&mut self, node: &'a Value, schema: &mut Schema) {
        let (prefix, rest) = match node["items"].is_array() {
            true => ("items", "additionalItems"),
            false => ("prefixItems", "items"),
        };
        schema.prefix_items = self.list(&node[prefix]);
        schema.items = self.child(node, rest);
        schema.item_count = values::count(node, "minItems", "maxItems");
        schema.unique_items = node["uniqueItems"].is_true();
        schema.contains = self.child(node, "contains").map(|contains| {
            let count = values::count(node, "minContains", "maxContains");
            let min = node.get("minContains").map_or(1, |_| count.min);
            (contains, Count { min, ..count })
        });
        schema.unevaluated_items = self.child(node, "unevaluatedItems");
    }

    fn read_object(&mut self, id: SchemaId, node: &'a Value, schema: &mut Schema) {
        let mut required = indexmap::IndexSet::new();
        required.extend(node["required"].items().iter().filter_map(Value::text));
        for (name, property) in node["properties"].members() {
            schema.properties.insert(name.into(), self.reserve(property));
            // JSON Schema's third draft put `required` on the property.
            if property["required"] == true {
                required.insert(name.into());
            }
            // PostgREST requires a serial key, whose default it leaves out.
            if property["type"] == "integer" && property["description"].as_str().is_some_and(|it| it.contains("<pk/>"))
            {
                required.shift_remove(name);
            }
        }
        schema.required = required.into_iter().collect();

        schema.additional = self.child(node, "additionalProperties");
        schema.unevaluated_properties = self.child(node, "unevaluatedProperties");
        if node["x-kubernetes-preserve-unknown-fields"].is_true() {
            schema.additional.get_or_insert(ANY);
        }
        for (source, member) in node["patternProperties"].members() {
            match self.pattern(id, member, source) {
                Some(pattern) => schema.pattern_properties.push((pattern, self.reserve(member))),
                // The members that it would have matched must not count as additional.
                None => schema.additional = Some(ANY),
            }
        }
        schema.property_names = self.child(node, "propertyNames");
        schema.property_count = values::count(node, "minProperties", "maxProperties");

        let keys = ["dependencies", "dependentRequired", "dependentSchemas"];
        for (name, needs) in keys.into_iter().flat_map(|key| node[key].members()) {
            match needs.is_array() {
                true => schema.dependent_required.push((name.into(), needs.texts())),
                false => (schema.dependent_schemas).push((name.into(), self.reserve(needs))),
            }
        }
    }

    fn read_composition(&mut self, node: &'a Value, schema: &mut Schema) {
        schema.all_of.extend(self.list(&node["allOf"]));
        schema.unions = Vec::from(["anyOf", "oneOf"].map(|key| self.list(&node[key])));
        schema.unions.retain(|branches| !branches.is_empty());
        schema.not = self.child(node, "not");
        schema.conditional = self.child(node, "if").map(|condition| Conditional {
            condition,
            then: self.child(node, "then"),
            otherwise: self.child(node, "else"),
        });
        self.read_discriminator(node, schema);
    }

    fn child(&mut self, node: &'a Value, key: &str) -> Option<SchemaId> {
        let child = Some(&node[key]).filter(|child| child.is_object() || child.is_boolean())?;
        Some(self.reserve(child))
    }

    fn list(&mut self, list: &'a Value) -> Vec<SchemaId> {
        list.items().iter().map(|item| self.reserve(item)).collect()
    }

    fn pattern(&mut self, id: SchemaId, node: &Value, source: &'a str) -> Option<Pattern> {
        let entry = self.patterns.entry(source);
        let translated = entry.or_insert_with(|| pattern::translate(source)).clone();
        let report = |why| {
            let message = format!("the pattern `{source}` is not checked, because {why}");
            self.loosen(id, node, message, "Write the pattern in ECMA-262 syntax.");
        };
        translated.map_err(report).ok()
    }

    fn loosen(&mut self, id: SchemaId, node: &Value, message: String, remedy: &'static str) {
        self.source.warn(node, message, remedy);
        self.loosened.push(id);
    }
}
