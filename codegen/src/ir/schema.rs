//! Schemas in one dialect, as a graph that may have cycles.

use indexmap::IndexMap;
use serde_json::{Number, Value};

/// The schemas of an API, indexed by [`SchemaId`].
#[derive(Debug, Default)]
pub struct Schemas(pub Vec<Schema>);

/// A schema's place in [`Schemas`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SchemaId(pub usize);

impl std::ops::Index<SchemaId> for Schemas {
    type Output = Schema;

    fn index(&self, id: SchemaId) -> &Schema {
        &self.0[id.0]
    }
}

/// One schema. The default accepts everything.
///
/// A bare `$ref` is its target's id. One with siblings has its target in `all_of`.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Schema {
    /// Its name among the document's components.
    pub name: Option<String>,
    /// Its description, else its title, as plain text or Markdown.
    pub description: String,
    /// A hint, never checked.
    pub format: Option<String>,
    /// What the API assumes. It is shown and never sent.
    pub default: Option<Value>,
    /// How it is written in XML, as the document's `xml` says. It is only shown.
    pub xml: Option<Value>,
    /// Whether the document advises against it.
    pub deprecated: bool,
    /// Only in responses, so never required of a request.
    pub read_only: bool,
    /// Only in requests.
    pub write_only: bool,
    /// Cut from answers and masked in logs.
    pub sensitive: bool,
    /// Guessed to be a secret, so cut from answers unless the server allows secrets.
    pub secret: bool,
    /// Marked `x-sensitive: false`, which overrules that guess.
    pub not_secret: bool,
    /// Says who a person is.
    pub identity: bool,
    /// An uploaded file. Such a schema has no checks, since a call may give a file in several ways.
    pub file: bool,

    /// Accepts nothing.
    pub never: bool,
    /// Null passes, whatever else is said (`nullable` and `x-nullable`).
    pub nullable: bool,
    /// The types allowed. Empty allows all.
    pub types: Vec<Type>,
    /// `enum` or `const`.
    pub allowed: Option<Vec<Value>>,

    /// The tighter of `minimum` and `exclusiveMinimum`.
    pub minimum: Option<Bound>,
    /// The tighter of `maximum` and `exclusiveMaximum`.
    pub maximum: Option<Bound>,
    /// Greater than zero.
    pub multiple_of: Option<Number>,

    /// A string's length in characters.
    pub length: Count,
    /// Present only if it compiles.
    pub pattern: Option<Pattern>,

    /// The first items, by position.
    pub prefix_items: Vec<SchemaId>,
    /// The items after those.
    pub items: Option<SchemaId>,
    /// An array's length.
    pub item_count: Count,
    /// Whether items must differ.
    pub unique_items: bool,
    /// A schema, and how many items must match it.
    pub contains: Option<(SchemaId, Count)>,
    /// Items that nothing else has looked at.
    pub unevaluated_items: Option<SchemaId>,

    /// Members by name, in the document's order.
    pub properties: IndexMap<String, SchemaId>,
    /// The members that must be present, without those that are read-only or have a default.
    pub required: Vec<String>,
    /// Members by pattern.
    pub pattern_properties: Vec<(Pattern, SchemaId)>,
    /// The other members, where the document speaks of them.
    pub additional: Option<SchemaId>,
    /// What member names must be.
    pub property_names: Option<SchemaId>,
    /// An object's size.
    pub property_count: Count,
    /// Members that need others.
    pub dependent_required: Vec<(String, Vec<String>)>,
    /// Members that bring a schema for the whole object.
    pub dependent_schemas: Vec<(String, SchemaId)>,
    /// Members that nothing else has looked at.
    pub unevaluated_properties: Option<SchemaId>,

    /// All must match.
    pub all_of: Vec<SchemaId>,
    /// `anyOf` and `oneOf`: of each list, at least one must match.
    pub unions: Vec<Vec<SchemaId>>,
    /// Must not match.
    pub not: Option<SchemaId>,
    /// `if`, `then` and `else`.
    pub conditional: Option<Conditional>,
    /// The member that names the branch or subtype.
    pub discriminator: Option<String>,
    /// The values of that member, each with the branch or subtype that it names. They are not checked.
    pub discriminator_values: Vec<(String, SchemaId)>,
    /// Schemas that add fields and are not checked, such as those that extend it through its discriminator.
    pub subtypes: Vec<SchemaId>,
}

/// A JSON Schema type.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names are JSON Schema's own")]
pub enum Type {
    Null,
    Boolean,
    Integer,
    Number,
    String,
    Array,
    Object,
}

impl Type {
    /// The name that JSON Schema uses.
    pub fn name(self) -> &'static str {
        match self {
            Type::Null => "null",
            Type::Boolean => "boolean",
            Type::Integer => "integer",
            Type::Number => "number",
            Type::String => "string",
            Type::Array => "array",
            Type::Object => "object",
        }
    }
}

/// A limit on a number.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Bound {
    /// The limit, with the document's digits.
    pub value: Number,
    /// Whether the limit itself is out of range.
    pub exclusive: bool,
}

/// Limits on a length or a count.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Count {
    /// The least allowed.
    pub min: u64,
    /// The most allowed.
    pub max: Option<u64>,
}

/// A regular expression that is known to compile.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Pattern {
    /// As the document writes it, in ECMA-262 syntax.
    pub source: String,
    /// With the same meaning, in `fancy_regex` syntax.
    pub regex: String,
}

/// `if`, `then` and `else`. An `if` alone only tells `unevaluated…` what it has looked at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Conditional {
    /// `if`
    pub condition: SchemaId,
    /// `then`
    pub then: Option<SchemaId>,
    /// `else`
    pub otherwise: Option<SchemaId>,
}

impl Schema {
    /// The schemas that describe the same value as this one: its parts, branches and subtypes.
    pub fn alongside(&self) -> impl Iterator<Item = SchemaId> + '_ {
        let outcomes = self.conditional.iter().flat_map(|c| [c.then, c.otherwise]);
        (self.all_of.iter().copied())
            .chain(self.unions.iter().flatten().copied())
            .chain(outcomes.flatten())
            .chain(self.dependent_schemas.iter().map(|(_, id)| *id))
            .chain(self.subtypes.iter().copied())
    }

    /// Every schema that this one refers to.
    pub fn children(&self) -> impl Iterator<Item = SchemaId> + '_ {
        let single = [
            self.items,
            self.contains.map(|(id, _)| id),
            self.unevaluated_items,
            self.additional,
            self.property_names,
            self.unevaluated_properties,
            self.not,
            self.conditional.map(|conditional| conditional.condition),
        ];
        (self.alongside())
            .chain(self.prefix_items.iter().copied())
            .chain(self.properties.values().copied())
            .chain(self.pattern_properties.iter().map(|(_, id)| *id))
            .chain(single.into_iter().flatten())
    }
}

impl Schemas {
    /// `id` and every schema that is [alongside](Schema::alongside) it at any remove, once each.
    pub fn facets(&self, id: SchemaId) -> Vec<SchemaId> {
        let mut found = indexmap::IndexSet::from([id]);
        let mut next = 0;
        while let Some(&facet) = found.get_index(next) {
            found.extend(self[facet].alongside());
            next += 1;
        }
        found.into_iter().collect()
    }

    /// The schema of the things that a value lists: its items, or those of the one list of records in an envelope.
    pub fn listed(&self, id: SchemaId) -> Option<SchemaId> {
        let items = |id| self.facets(id).into_iter().find_map(|facet| self[facet].items);
        items(id).or_else(|| {
            let lists = self.fields(id).filter_map(|(_, field)| items(*field));
            let mut lists = lists.filter(|&item| self.fields(item).next().is_some());
            lists.next().filter(|_| !self.is_thing(id) && lists.next().is_none())
        })
    }

    /// Whether a value has an id or a name, and so is no mere envelope, whatever lists it holds.
    pub fn is_thing(&self, id: SchemaId) -> bool {
        self.fields(id).any(|(name, _)| ["id", "name"].iter().any(|it| name.eq_ignore_ascii_case(it)))
    }

    fn fields(&self, id: SchemaId) -> impl Iterator<Item = (&String, &SchemaId)> {
        self.facets(id).into_iter().flat_map(|facet| &self[facet].properties)
    }
}
