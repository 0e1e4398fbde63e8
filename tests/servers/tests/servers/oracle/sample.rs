//! Seeded bodies for a schema: some meant to fit it, and some with one change.

use serde_json::{Map, Value, json};

/// From this depth on, only what is required is filled in.
const SPARSE_DEPTH: usize = 5;
const STRINGS: [&str; 12] =
    ["", "a", "abc", "AB-12", "x-note", "2024", "a b", "é", "😀😀", "one_two", "a\nb", "2024-02-29T10:00:00Z"];

pub struct Sampler<'a> {
    root: &'a Value,
    random: fastrand::Rng,
}

impl Iterator for Sampler<'_> {
    type Item = Value;

    /// Only objects and arrays, since a call reads a string as JSON text and null as no body.
    fn next(&mut self) -> Option<Value> {
        let mut attempts = (0..20).map(|_| self.sample(self.root, 0));
        let mut body = attempts.find(|body| body.is_object() || body.is_array())?;
        if self.random.u8(..3) > 0 {
            self.mutate(&mut body, true);
        }
        Some(body)
    }
}

impl<'a> Sampler<'a> {
    pub fn new(root: &'a Value) -> Self {
        Sampler { root, random: fastrand::Rng::with_seed(1) }
    }

    fn sample(&mut self, schema: &Value, depth: usize) -> Value {
        let mut flat = json!({});
        self.flatten(schema, &mut flat, 0);
        let listed = self.pick(&flat["enum"]).or(flat.get("const"));
        let example = flat.get("example").or(flat.get("default"));
        let example = example.filter(|_| depth > 0 && self.random.bool());
        if let Some(value) = listed.or(example) {
            return value.clone();
        }
        match self.pick(&flat["type"]).unwrap_or(&flat["type"]).as_str() {
            _ if depth > 4 * SPARSE_DEPTH => Value::Null,
            Some("string") => self.string(&flat),
            Some("integer" | "number") => self.number(&flat),
            Some("boolean") => self.random.bool().into(),
            Some("null") => Value::Null,
            Some("array") => self.array(&flat, depth + 1),
            None if depth > 0 && flat.get("properties").is_none() => self.anything(),
            _ => self.object(&flat, depth + 1),
        }
    }

    /// Gathers the keywords of a schema, of its parts, and of one branch of its union.
    fn flatten(&mut self, schema: &Value, flat: &mut Value, depth: usize) {
        for (key, value) in schema.as_object().into_iter().flatten().filter(|_| depth < 30) {
            match (key.as_str(), &mut flat[key]) {
                ("$ref", _) => {
                    let target = self.root.pointer(&value.as_str().unwrap()[1..]).unwrap();
                    self.flatten(target, flat, depth + 1);
                }
                ("allOf", _) => (value.as_array().unwrap().iter()).for_each(|part| self.flatten(part, flat, depth + 1)),
                ("anyOf", _) => {
                    let branch = self.pick(value).unwrap_or(value);
                    self.flatten(branch, flat, depth + 1);
                }
                ("definitions", _) => {}
                ("properties", Value::Object(known)) => known.extend(value.as_object().unwrap().clone()),
                ("required", Value::Array(known)) => known.extend(value.as_array().unwrap().clone()),
                (_, slot) => *slot = value.clone(),
            }
        }
    }

    fn string(&mut self, schema: &Value) -> Value {
        let limits = [&schema["minLength"], &schema["maxLength"]].map(Value::as_u64);
        match self.random.choice(limits).flatten().filter(|length| *length < 300) {
            Some(length) => ["a", "é", "😀"][self.random.usize(..3)].repeat(length as usize).into(),
            None => self.random.choice(STRINGS).into(),
        }
    }

    fn number(&mut self, schema: &Value) -> Value {
        let keys = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
        let limits: Vec<_> = keys.iter().map(|key| &schema[key]).filter(|limit| limit.is_number()).collect();
        match self.random.choice(limits) {
            Some(limit) if self.random.u8(..3) > 0 => limit.clone(),
            _ => self.random.i64(0..13).into(),
        }
    }

    fn array(&mut self, schema: &Value, depth: usize) -> Value {
        let spare = if depth < SPARSE_DEPTH { self.random.usize(..4) } else { 0 };
        let length = spare.max(schema["minItems"].as_u64().unwrap_or(0) as usize);
        let item = |index| {
            let positional = schema["prefixItems"].get(index).or(schema["items"].get(index));
            self.sample(positional.unwrap_or(&schema["items"]), depth)
        };
        (0..length).map(item).collect()
    }

    fn object(&mut self, schema: &Value, depth: usize) -> Value {
        let mut object = Map::new();
        let declared = schema["properties"].as_object().cloned().unwrap_or_default();
        for (name, field) in &declared {
            if depth < SPARSE_DEPTH && self.random.usize(..declared.len() + 2) < 3 {
                object.insert(name.clone(), self.sample(field, depth));
            }
        }
        for name in schema["required"].as_array().into_iter().flatten() {
            let name = name.as_str().unwrap();
            object.insert(name.into(), self.sample(&schema["properties"][name], depth));
        }
        if schema["additionalProperties"].is_object() && depth < SPARSE_DEPTH {
            object.insert("extra".into(), self.sample(&schema["additionalProperties"], depth));
        }
        object.into()
    }

    /// Changes one place. The top level gains no field, since ours refuses what is undeclared there.
    fn mutate(&mut self, value: &mut Value, is_top: bool) {
        let descends = self.random.u8(..5) > 0;
        match value {
            Value::Object(fields) if !fields.is_empty() && (is_top || self.random.u8(..4) > 0) => {
                let name = self.random.choice(fields.keys()).unwrap().clone();
                match descends {
                    true => self.mutate(&mut fields[&name], false),
                    false => _ = fields.remove(&name),
                }
            }
            Value::Array(items) if !items.is_empty() && (is_top || self.random.u8(..4) > 0) => {
                let index = self.random.usize(..items.len());
                match descends {
                    true => self.mutate(&mut items[index], false),
                    false => items.push(items[index].clone()),
                }
            }
            _ if is_top => {}
            Value::Object(fields) if descends => {
                // A form cannot write a field with an empty name.
                let name = self.random.choice(&STRINGS[1..]).unwrap();
                fields.insert(name.to_string(), self.anything());
            }
            Value::String(text) if self.random.bool() => text.push('é'),
            Value::Number(number) if number.is_i64() && self.random.bool() => {
                *value = number.as_i64().unwrap().saturating_add(self.random.i64(-1..=1)).into();
            }
            _ => *value = self.anything(),
        }
    }

    fn anything(&mut self) -> Value {
        let values = json!([null, true, false, 0, -1, 7, 2.5, 1_000_000, "", "abc", "7", [], [1, "a"], {}, {"a": 1}]);
        self.pick(&values).unwrap().clone()
    }

    fn pick<'v>(&mut self, list: &'v Value) -> Option<&'v Value> {
        self.random.choice(list.as_array()?)
    }
}
