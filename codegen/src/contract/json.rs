//! JSON with links to folds in it.

use serde_json::Value;

use super::fold::FoldId;

/// A JSON value that may lead to folds.
#[derive(Debug, Clone)]
pub enum Json {
    /// A number, a boolean or null, as it is written.
    Literal(String),
    Text(String),
    List(Vec<Json>),
    Object(Members),
    /// A fold, open if the page has room and closed if not.
    Link(FoldId),
    /// The name of a fold's page.
    Part(FoldId),
}

/// The members of an object, in order.
#[derive(Debug, Default, Clone)]
pub struct Members(pub Vec<(String, Json)>);

impl Members {
    pub fn put(&mut self, key: &str, value: impl Into<Json>) {
        self.0.push((key.into(), value.into()));
    }

    pub fn put_some(&mut self, key: &str, value: Option<impl Into<Json>>) {
        self.0.extend(value.map(|value| (key.into(), value.into())));
    }

    /// Adds a text unless it is empty.
    pub fn put_text(&mut self, key: &str, text: &str) {
        self.put_some(key, (!text.is_empty()).then_some(text));
    }

    /// Adds a flag if it is set.
    pub fn put_flag(&mut self, key: &str, flag: bool) {
        self.put_some(key, flag.then_some(true));
    }

    /// Adds a list unless it is empty.
    pub fn put_list(&mut self, key: &str, items: impl IntoIterator<Item = impl Into<Json>>) {
        let items: Vec<_> = items.into_iter().map(Into::into).collect();
        self.put_some(key, (!items.is_empty()).then_some(Json::List(items)));
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        self.0.iter().find_map(|(own, value)| (own == key).then_some(value))
    }

    /// The folds that are linked from here, each with whether it is a field that a value can do without.
    pub fn links(&self) -> Vec<(FoldId, bool)> {
        let is_required = |name: &str| match self.get("required") {
            Some(Json::List(names)) => names.iter().any(|it| matches!(it, Json::Text(it) if it == name)),
            _ => false,
        };
        let mut links = Vec::new();
        for (key, value) in &self.0 {
            match value {
                Json::Object(Members(fields)) if key == "properties" && fields.len() > 1 => {
                    for (name, field) in fields {
                        field.visit_links(&mut |fold| links.push((fold, !is_required(name))));
                    }
                }
                _ => value.visit_links(&mut |fold| links.push((fold, false))),
            }
        }
        links
    }
}

impl Json {
    fn visit_links(&self, visit: &mut impl FnMut(FoldId)) {
        match self {
            Json::Link(fold) => visit(*fold),
            Json::List(items) => items.iter().for_each(|item| item.visit_links(visit)),
            Json::Object(members) => members.0.iter().for_each(|(_, v)| v.visit_links(visit)),
            Json::Literal(_) | Json::Text(_) | Json::Part(_) => {}
        }
    }
}

impl From<&Value> for Json {
    fn from(value: &Value) -> Self {
        match value {
            Value::String(text) => Json::Text(text.clone()),
            Value::Array(items) => Json::List(items.iter().map(Json::from).collect()),
            Value::Object(members) => {
                let members = members.iter().map(|(key, v)| (key.clone(), v.into()));
                Json::Object(Members(members.collect()))
            }
            literal => Json::Literal(literal.to_string()),
        }
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Json::Text(text.into())
    }
}

impl From<&String> for Json {
    fn from(text: &String) -> Self {
        Json::Text(text.clone())
    }
}

impl From<bool> for Json {
    fn from(flag: bool) -> Self {
        Json::Literal(flag.to_string())
    }
}

impl From<Members> for Json {
    fn from(members: Members) -> Self {
        Json::Object(members)
    }
}

/// The bytes that `text` takes as a JSON string.
pub fn quoted_size(text: &str) -> usize {
    2 + text.bytes().map(escaped_size).sum::<usize>()
}

/// The longest start of `text` that takes at most `size` bytes inside a JSON string.
pub fn start_of(text: &str, size: usize) -> &str {
    let mut used = 0;
    let fitting = text.bytes().take_while(|&byte| {
        used += escaped_size(byte);
        used <= size
    });
    &text[..text.floor_char_boundary(fitting.count())]
}

/// `text` within about `size` bytes: its first sentences, else its first words.
pub fn brief(text: &str, size: usize) -> String {
    let start = start_of(text, size);
    if start.len() == text.len() {
        return text.into();
    }
    let sentence = start.rfind(". ").max(start.rfind(".\n")).map(|dot| dot + 1);
    let end = sentence.filter(|&end| end > size / 4).or(start.rfind(' '));
    format!("{}…", &start[..end.unwrap_or(start.len())])
}

fn escaped_size(byte: u8) -> usize {
    match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        ..b' ' => 6,
        _ => 1,
    }
}
