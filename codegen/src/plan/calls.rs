//! Each operation's parameter struct: its name, and the Rust type and the checks of each field.

use indexmap::IndexMap;
use serde_json::Value;
use wholeapi_model::table::Types;

use super::names::{self, Names};
use super::{TypeSets, Validator, Validators};
use crate::contract::brief;
use crate::flat::Flat;
use crate::ir::{Api, BodyKind, Operation, Parameter, SchemaId, Schemas};

/// The most bytes of a document's words in one doc comment.
const PROSE_SIZE: usize = 200;

/// An operation's struct and match arm.
pub struct Call<'a> {
    pub name: String,
    /// The name of the arm's function.
    pub function: String,
    /// One line of Markdown.
    pub about: String,
    /// One for each parameter.
    pub fields: Vec<Field<'a>>,
    pub body: Option<BodyField>,
    /// Whether the struct has a lifetime.
    pub borrows: bool,
}

pub struct Field<'a> {
    pub parameter: &'a Parameter,
    pub name: String,
    pub about: String,
    pub kind: Kind,
    /// What a given value is coerced to.
    pub types: Types,
    /// The same for its items, if it may be a list.
    pub item_types: Option<Types>,
    pub validator: Validator,
}

pub struct BodyField {
    pub required: bool,
    /// For each media type, what the body is coerced to and checked by.
    pub media: Vec<(Types, Validator)>,
}

/// The Rust type of a value.
pub enum Kind {
    Boolean,
    Integer,
    Number,
    Text,
    /// An enum, by this name.
    Choice(String),
    List(Box<Kind>),
    Object,
    Any,
}

/// An enum. Parameters that allow the same values share one, and each has its own name for it.
pub struct Choice<'a> {
    pub name: String,
    pub aliases: Vec<String>,
    /// Each variant with its value and its doc comment.
    pub variants: Vec<(String, &'a str, String)>,
}

pub fn plan<'a>(api: &'a Api, types: &TypeSets, validators: &Validators) -> (Vec<Call<'a>>, Vec<Choice<'a>>) {
    let mut planner =
        Planner { schemas: &api.schemas, types, validators, type_names: Names::of_types(), choices: IndexMap::new() };
    // Operations choose first, so that no enum takes a name from one.
    let names = Vec::from_iter(api.operations.iter().map(|it| planner.type_names.claim(names::camel(&it.id))));
    let mut functions = Names::of_fields(false);
    let calls = api.operations.iter().zip(names).map(|(operation, name)| {
        planner.call(operation, name, functions.claim(names::snake(&format!("draft {}", operation.id))))
    });
    (calls.collect(), planner.choices.into_values().collect())
}

struct Planner<'a, 'b> {
    schemas: &'a Schemas,
    types: &'b TypeSets,
    validators: &'b Validators<'b>,
    type_names: Names,
    choices: IndexMap<Vec<&'a str>, Choice<'a>>,
}

impl<'a> Planner<'a, '_> {
    fn call(&mut self, operation: &'a Operation, name: String, function: String) -> Call<'a> {
        let mut field_names = Names::of_fields(!operation.bodies.is_empty());
        let fields = operation.parameters.iter().map(|parameter| {
            let Parameter { key, schema, location, description, .. } = parameter;
            let types = self.types.values(*schema);
            let item_types = types.includes(Types::ARRAY).then(|| self.types.items(*schema));
            let (kind, validator) = match operation.validated {
                true => (self.kind(*schema, &format!("{} {key}", operation.id)), self.validators.of_schema(*schema)),
                false => (Kind::Any, Validator::Any),
            };
            let about = line(&format!("The {} parameter `{key}`. {}", location.name(), brief(description, PROSE_SIZE)));
            Field { parameter, name: field_names.claim(names::snake(key)), about, kind, types, item_types, validator }
        });
        let fields: Vec<_> = fields.collect();
        let media = operation.bodies.iter().map(|body| {
            let is_checked = operation.validated && body.kind != BodyKind::Binary;
            let validator = if is_checked { self.validators.of_schema(body.schema) } else { Validator::Any };
            (self.types.values(body.schema), validator)
        });
        let body = BodyField { required: operation.body_required, media: media.collect() };
        let body = Some(body).filter(|body| !body.media.is_empty());
        Call {
            name,
            function,
            about: line(&format!("Calls `{}`: {}", operation.route, brief(&operation.summary, PROSE_SIZE))),
            borrows: body.is_some() || fields.iter().any(|field| field.kind.borrows()),
            fields,
            body,
        }
    }

    /// `words` name an enum, if it has one.
    fn kind(&mut self, schema: SchemaId, words: &str) -> Kind {
        let (types, flat) = (self.types.values(schema), Flat::of(self.schemas, &[schema]));
        if !is_only(types, Types::ARRAY) {
            return self.single(types, &flat, words);
        }
        let items = Flat::of(self.schemas, &flat.items);
        Kind::List(Box::new(self.single(self.types.items(schema), &items, words)))
    }

    fn single(&mut self, types: Types, flat: &Flat<'a>, words: &str) -> Kind {
        match types {
            _ if is_only(types, Types::STRING) => self.choice(flat, words).map_or(Kind::Text, Kind::Choice),
            _ if is_only(types, Types::BOOLEAN) => Kind::Boolean,
            _ if is_only(types, Types::INTEGER) => Kind::Integer,
            _ if is_only(types, Types::NUMBER) => Kind::Number,
            _ if is_only(types, Types::OBJECT) => Kind::Object,
            _ => Kind::Any,
        }
    }

    fn choice(&mut self, flat: &Flat<'a>, words: &str) -> Option<String> {
        let values: Vec<_> = flat.allowed.as_ref()?.iter().copied().filter_map(Value::as_str).collect();
        if let Some(choice) = self.choices.get_mut(&values) {
            choice.aliases.push(self.type_names.claim(names::camel(words)));
            return choice.aliases.last().cloned();
        }
        let variants = names::variants(&values).filter(|variants| !variants.is_empty())?.into_iter().zip(&values);
        let variants = variants.map(|(name, &value)| (name, value, line(&format!("Sends `{value}`.")))).collect();
        let name = self.type_names.claim(names::camel(words));
        self.choices.insert(values, Choice { name: name.clone(), aliases: Vec::new(), variants });
        Some(name)
    }
}

impl Kind {
    fn borrows(&self) -> bool {
        match self {
            Kind::Boolean | Kind::Integer | Kind::Number | Kind::Choice(_) => false,
            Kind::Text | Kind::Object | Kind::Any => true,
            Kind::List(item) => item.borrows(),
        }
    }
}

/// Whether every value that is not null is of this type.
fn is_only(types: Types, kind: Types) -> bool {
    kind.or(Types::NULL).includes(types)
}

/// Text for a doc comment. On one line it cannot hold a doctest, and it opens no link or tag. rustc
/// refuses the characters that turn a comment's direction.
fn line(text: &str) -> String {
    let is_space =
        |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let words = Vec::from_iter(text.split(is_space).filter(|word| !word.is_empty()));
    words.join(" ").replace('\\', r"\\").replace('[', r"\[").replace('<', r"\<")
}
