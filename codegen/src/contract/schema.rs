//! Schemas as folds of JSON Schema, with references resolved and `allOf` merged.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::Value;

use super::fold::{FOLD_SIZE, FoldId, Folds};
use super::json::{Json, Members, brief};
use crate::flat::{All, Direction, Flat, MAX_COMBINATIONS};
use crate::ir::{SchemaId, Schemas, Type};

/// How a call gives a file.
pub const FILE_HINT: &str = "A file's content: a string, or an object with `text`, `base64` or `path` \
     and optionally `filename` and `content_type`.";
/// The key of the values that a discriminator must have for the schema at hand.
const DISCRIMINATOR_VALUES: &str = "discriminator_values";
/// The size that a page of a response is filled up to. Requests get the whole limit.
const RESPONSE_PAGE_SIZE: usize = 4_000;
/// The most bytes of a description that a closed schema shows.
const BRIEF_SIZE: usize = 160;
/// The most bytes of an enum, or of required names, that a closed schema shows.
const SHORT_LIST_SIZE: usize = 240;
/// A schema with no others in it is never folded up to this size.
const LEAF_SIZE: usize = 320;

/// Makes one fold for each schema, direction and notation.
pub struct Folder<'a> {
    pub schemas: &'a Schemas,
    pub folds: Folds<'a>,
    /// The outlines of request bodies, which many operations share.
    pub outlines: HashMap<SchemaId, Option<String>>,
    /// Whether the schemas at hand describe XML. Their XML names would mislead in any other body.
    in_xml: bool,
    known: HashMap<(All, Direction, bool), FoldId>,
    combinations: usize,
    /// A list, since a chain of references may be longer than the stack is deep.
    unfilled: Vec<(FoldId, Flat<'a>, Direction, bool)>,
}

impl<'a> Folder<'a> {
    pub fn new(schemas: &'a Schemas) -> Self {
        let (folds, outlines, known, unfilled) = Default::default();
        Folder { schemas, folds, outlines, in_xml: false, known, combinations: 0, unfilled }
    }

    /// [`Self::show`] for the schema of a request body.
    pub fn show_body(&mut self, id: SchemaId, is_xml: bool, stem: &str) -> Json {
        self.in_xml = is_xml;
        let shown = self.show(&[id], Direction::Request, stem);
        self.in_xml = false;
        shown
    }

    /// A schema as it stands in another fold. If it has no name, its part is named after `stem`.
    pub fn show(&mut self, all: &[SchemaId], direction: Direction, stem: &str) -> Json {
        let flat = Flat::of(self.schemas, all);
        if direction == Direction::Response && flat.sensitive {
            return Members(vec![("withheld".into(), true.into())]).into();
        }
        if is_leaf(&flat) {
            let leaf = self.open(&flat, direction, stem);
            if self.folds.object_size(&leaf) <= LEAF_SIZE {
                return leaf.into();
            }
        }
        Json::Link(self.fold(all, direction, stem))
    }

    /// The fold of a schema.
    pub fn fold(&mut self, mut all: &[SchemaId], direction: Direction, stem: &str) -> FoldId {
        // Past the limit, the first schema of a combination stands for it.
        if all.len() > 1 && self.combinations >= MAX_COMBINATIONS {
            all = &all[..1];
        }
        let key = (all.to_vec(), direction, self.in_xml);
        if let Some(&fold) = self.known.get(&key) {
            return fold;
        }
        self.combinations += usize::from(all.len() > 1);
        let flat = Flat::of(self.schemas, all);
        let page_size = match direction {
            Direction::Request => FOLD_SIZE,
            Direction::Response => RESPONSE_PAGE_SIZE,
        };
        let closed = self.closed(&flat, direction);
        let fold = (self.folds).add(flat.name.unwrap_or(stem), flat.name, page_size, closed);
        self.known.insert(key, fold);
        self.unfilled.push((fold, flat, direction, self.in_xml));
        fold
    }

    /// Fills every fold that was asked for, and those that they link to.
    pub fn finish(mut self) -> Folds<'a> {
        while let Some((fold, flat, direction, in_xml)) = self.unfilled.pop() {
            self.in_xml = in_xml;
            let open = self.open(&flat, direction, &self.folds[fold].stem.clone());
            self.folds.fill(fold, open);
        }
        self.folds
    }

    /// Enough to tell whether the part is worth opening.
    fn closed(&self, flat: &Flat, direction: Direction) -> Members {
        let mut closed = Members::default();
        closed.put_some("type", types(flat));
        closed.put_text("description", &brief(flat.description, BRIEF_SIZE));
        closed.put_flag("deprecated", flat.deprecated);
        if direction == Direction::Request {
            let mut lists = Members::default();
            lists.put_list("enum", flat.allowed.iter().flatten().copied());
            lists.put_list(DISCRIMINATOR_VALUES, flat.own_values.iter().copied());
            lists.put_list("required", self.required(flat, direction));
            if self.folds.object_size(&lists) <= SHORT_LIST_SIZE {
                closed.0.extend(lists.0);
            }
        }
        closed
    }

    fn open(&mut self, flat: &Flat<'a>, direction: Direction, stem: &str) -> Members {
        let mut open = Members::default();
        if flat.is_never() {
            open.put("not", Members::default());
            return open;
        }
        open.put_some("type", types(flat));
        open.put_text("description", flat.description);
        open.put_some("format", flat.format);
        open.put_some("xml", flat.xml.filter(|_| self.in_xml));
        let is_upload = flat.file && direction == Direction::Request;
        open.put_some("file", is_upload.then_some(FILE_HINT));
        open.put_flag("deprecated", flat.deprecated);
        open.put_flag("nullable", flat.nullable && flat.types.is_none());
        open.put_list("enum", flat.allowed.iter().flatten().copied());
        open.put_some("default", flat.default);
        open.put_list(DISCRIMINATOR_VALUES, flat.own_values.iter().copied());

        // JSON Schema has room for one of each keyword, so any others go under `allOf`.
        let mut keywords: Vec<(&str, Json)> = Vec::new();
        keywords.extend((flat.limits().iter()).map(|(keyword, limit)| (*keyword, limit.into())));
        let mut others = Vec::new();
        let contents = self.contents(flat, direction, stem);
        for (keyword, value) in keywords.into_iter().chain(contents) {
            if open.0.iter().any(|(taken, _)| taken == keyword) {
                others.push(Members(vec![(keyword.into(), value)]));
            } else {
                open.put(keyword, value);
            }
        }
        open.put_list("allOf", others);
        open
    }

    /// The keywords that speak of what is inside a value, or of its other shapes.
    fn contents(&mut self, flat: &Flat<'a>, direction: Direction, stem: &str) -> Vec<(&'static str, Json)> {
        let mut contents = Vec::new();
        let required: Vec<_> = self.required(flat, direction).map(Json::from).collect();
        contents.extend((!required.is_empty()).then_some(("required", Json::List(required))));

        // Where a wide object is cut, it is the optional fields that go to the next part.
        let mut fields: Vec<_> = flat.fields(self.schemas, direction).collect();
        if direction == Direction::Request {
            fields.sort_by_key(|(name, ..)| !flat.required.contains(name));
        }
        let mut properties = Members::default();
        for (name, all, _) in fields {
            properties.put(name, self.show(all, direction, name));
        }
        contents.extend((!properties.0.is_empty()).then(|| ("properties", properties.into())));

        for (keyword, all) in [("items", &flat.items), ("additionalProperties", &flat.additional)] {
            if Flat::of(self.schemas, all).is_never() {
                contents.push((keyword, false.into()));
            } else if !all.is_empty() {
                contents.push((keyword, self.show(all, direction, stem)));
            }
        }

        contents.extend(flat.discriminator.map(|name| ("discriminator", name.into())));
        let unions = flat.unions.iter().map(|&branches| ("anyOf", branches));
        for (keyword, branches) in unions.chain([("subtypes", &*flat.subtypes)]) {
            let shown = branches.iter().map(|&id| self.branch(flat, id, direction, stem));
            contents.extend((!branches.is_empty()).then(|| (keyword, Json::List(shown.collect()))));
        }
        // The rare keywords say what is refused, which only matters for a request.
        if direction == Direction::Request {
            contents.extend(self.clauses(flat, stem));
        }
        contents
    }

    /// A branch that does not extend `parent` cannot tell which values name it there.
    fn branch(&mut self, parent: &Flat, id: SchemaId, direction: Direction, stem: &str) -> Json {
        let shown = self.show(&[id], direction, stem);
        let values = parent.discriminator_values.iter().filter(|(_, named)| *named == id);
        let mut named = Members::default();
        named.put_list(DISCRIMINATOR_VALUES, values.map(|(value, _)| value));
        if named.0.is_empty() || !Flat::of(self.schemas, &[id]).own_values.is_empty() {
            return shown;
        }
        named.put_list("allOf", [shown]);
        named.into()
    }

    fn clauses(&mut self, flat: &Flat, stem: &str) -> Vec<(&'static str, Json)> {
        let mut single = Vec::new();
        let mut positions = Vec::new();
        let mut maps: IndexMap<_, Members> = IndexMap::new();
        let mut conditionals: Vec<Members> = Vec::new();
        for clause in &flat.clauses {
            let shown = self.show(&[clause.schema], Direction::Request, stem);
            match (clause.keyword, clause.key, conditionals.last_mut()) {
                (keyword, Some(key), _) => maps.entry(keyword).or_default().put(key, shown),
                ("prefixItems", ..) => positions.push(shown),
                ("if", ..) => conditionals.push(Members(vec![("if".into(), shown)])),
                (keyword @ ("then" | "else"), _, Some(last)) => last.put(keyword, shown),
                (keyword, ..) => single.push((keyword, shown)),
            }
        }
        let conditionals = conditionals.into_iter().map(Json::from).collect();
        let lists = [("prefixItems", positions), ("conditions", conditionals)];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
        single.extend(lists.map(|(keyword, list)| (keyword, Json::List(list))));
        single.extend(maps.into_iter().map(|(keyword, map)| (keyword, map.into())));
        single
    }

    /// The required fields of a request. A response's are left unsaid, to save room.
    fn required<'f>(&self, flat: &'f Flat, direction: Direction) -> impl Iterator<Item = &'f str> {
        let is_absent = move |all: &All| Flat::of(self.schemas, all).is_absent_from(direction);
        (flat.required.iter().copied())
            .filter(move |_| direction == Direction::Request)
            .filter(move |name| !flat.properties.get(name).is_some_and(is_absent))
    }
}

fn is_leaf(flat: &Flat) -> bool {
    flat.properties.is_empty()
        && flat.items.is_empty()
        && flat.additional.is_empty()
        && flat.clauses.is_empty()
        && flat.alternatives().next().is_none()
}

fn types(flat: &Flat) -> Option<Json> {
    let mut types = flat.types.clone()?;
    types.sort_by_key(|&kind| kind == Type::Null);
    let names: Value = match types[..] {
        [only] => only.name().into(),
        _ => types.into_iter().map(Type::name).collect(),
    };
    Some((&names).into())
}
