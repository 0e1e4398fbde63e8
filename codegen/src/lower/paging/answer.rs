//! What the schema of an operation's answer shows of a list.

use wholeapi_model::paging::{self, Array, DEEPEST_SIGN, Sign, bare};

use super::Shape;
use crate::ir::Operation;
use crate::lower::schema::SchemaTable;
use crate::lower::{media, responses};

/// The outer members of an answer. There are none if it is an array, or has no schema.
#[derive(Default)]
pub struct Shown {
    pub members: Vec<Member>,
    pub items: Option<String>,
}

pub struct Member {
    path: Vec<String>,
    pub sign: Option<Sign>,
    pub is_text: bool,
    pub is_address: bool,
    /// If it is an array, whether its items are objects.
    holds_objects: Option<bool>,
}

impl Shown {
    /// Nothing, if the answer is plainly no list. `pages` says that something else shows it to be one.
    pub fn of(schemas: &SchemaTable, operation: &Operation, pages: bool) -> Option<Shown> {
        let contents = Vec::from_iter(responses::successes(&operation.responses).flat_map(|it| &it.content));
        let may_be_json = |media_type: &str| media::is_json(media_type) || media_type.contains('*');
        let json = Vec::from_iter(contents.iter().filter(|(media_type, _)| may_be_json(media_type)));
        let root = Shape::of(schemas, json.iter().filter_map(|(_, schema)| *schema));
        let mut shown = Shown::default();
        if root.is_array() {
            shown.items = (!root.is_object()).then(String::new);
            return Some(shown);
        } else if !pages && (root.has_id() || root.is_text() || json.is_empty() && !contents.is_empty()) {
            return None;
        }
        shown.add(schemas, &root, &[]);
        shown.members.sort_by_key(|member| member.path.len());

        // Most things have some array deep within them.
        let pages = pages || shown.members.iter().any(|member| member.sign == Some(Sign::Next));
        let arrays = shown.members.iter().filter(|member| pages || member.path.len() == 1);
        let arrays = arrays.filter_map(|it| Some(Array { path: &it.path, holds_objects: it.holds_objects? }));
        let arrays = Vec::from_iter(arrays);
        shown.items = paging::list_among(&arrays, &operation.route.path).map(|at| arrays[at].path.join("."));
        Some(shown)
    }

    fn add(&mut self, schemas: &SchemaTable, object: &Shape, within: &[String]) {
        for (name, ids) in object.fields() {
            let (shape, path) = (Shape::of(schemas, ids), [within, &[name.into()]].concat());
            if shape.is_object() && path.len() < DEEPEST_SIGN && !shape.has_id() {
                self.add(schemas, &shape, &path);
            }
            let names = Vec::from_iter(path.iter().map(|name| bare(name)));
            let items = shape.0.iter().filter_map(|schema| schema.items);
            let is_link = |name: &String| ["link", "url", "uri", "href"].iter().any(|word| name.contains(word));
            self.members.push(Member {
                sign: paging::sign(&names).filter(|_| !shape.is_object() && !shape.is_array()),
                is_text: shape.is_text(),
                is_address: shape.has_format(&["uri", "url"]) || names.iter().any(is_link),
                holds_objects: shape.is_array().then(|| Shape::of(schemas, items).is_object()),
                path,
            });
        }
    }
}

impl Member {
    pub fn name(&self) -> String {
        self.path.last().map(|name| bare(name)).unwrap_or_default()
    }

    pub fn place(&self) -> String {
        self.path.join(".")
    }
}
