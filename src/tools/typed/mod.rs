//! Tools with typed arguments: the config's own, and one for each operation.
//!
//! The build binds each argument to a part of a call. [`announce`] shows that to a client, and
//! [`bind`] turns arguments into the same [`Call`](crate::request::Call) that `call_operation` makes.
//! [`reword`] puts its answer in the tool's terms.

mod announce;
mod bind;
mod reword;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::catalogue::Catalogue;
use crate::table::Operation;

/// The argument that chooses among a tool's actions.
const ACTION: &str = "action";

/// The tools of one generated file.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub(super) struct TypedTools {
    tools: Vec<Typed>,
    /// Left as text until a tool is announced.
    schemas: Vec<&'static RawValue>,
}

#[derive(Deserialize)]
struct Typed {
    name: String,
    title: String,
    description: String,
    actions: Vec<Action>,
}

#[derive(Deserialize)]
struct Action {
    /// Empty where it is the only one of a tool that has no `action` argument.
    name: String,
    description: String,
    operation: usize,
    arguments: Vec<Argument>,
    fixed: Vec<(Argument, Value)>,
    fields: Vec<String>,
}

#[derive(Deserialize)]
struct Argument {
    name: String,
    target: Target,
    required: bool,
    nullable: bool,
    /// A position in [`TypedTools::schemas`]. A fixed argument is never announced, and has none.
    schema: Option<usize>,
}

#[derive(Deserialize, PartialEq)]
enum Target {
    Parameter(String),
    Field(String),
    Body,
    IdempotencyKey,
    Fields,
    Cursor,
}

/// A tool with only the actions that one credential has, of which there is at least one.
pub(super) struct Offered<'a> {
    tool: &'a Typed,
    actions: Vec<(&'a Action, &'static Operation)>,
    schemas: &'a [&'static RawValue],
}

impl TypedTools {
    pub fn read(json: &'static str) -> Self {
        serde_json::from_str(json).expect("the build writes these")
    }

    pub fn offered<'a>(&'a self, catalogue: &'a Catalogue) -> impl Iterator<Item = Offered<'a>> {
        self.tools.iter().filter_map(|tool| self.narrow(tool, catalogue))
    }

    pub fn has(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.name == name)
    }

    pub fn get<'a>(&'a self, name: &str, catalogue: &Catalogue) -> Option<Offered<'a>> {
        self.narrow(self.tools.iter().find(|tool| tool.name == name)?, catalogue)
    }

    fn narrow<'a>(&'a self, tool: &'a Typed, catalogue: &Catalogue) -> Option<Offered<'a>> {
        let actions = tool.actions.iter().map(|action| (action, &catalogue.api.operations[action.operation]));
        let actions: Vec<_> = actions.filter(|(_, operation)| catalogue.offers(operation)).collect();
        (!actions.is_empty()).then_some(Offered { tool, actions, schemas: &self.schemas })
    }
}

impl Offered<'_> {
    fn has_action_argument(&self) -> bool {
        !self.actions[0].0.name.is_empty()
    }

    fn schema(&self, argument: &Argument) -> Value {
        let text = argument.schema.map_or("{}", |at| self.schemas[at].get());
        serde_json::from_str(text).expect("the build writes JSON")
    }
}
