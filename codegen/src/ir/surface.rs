//! Tools and resources: other views of the operations.

use serde::Serialize;
use serde_json::{Map, Value};

/// A tool with typed arguments.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Tool {
    /// Valid in every client, and unique.
    pub name: String,
    /// What a client shows to people.
    pub title: String,
    /// What the assistant is told, without the list of actions.
    pub description: String,
    /// All reads or all writes. A tool with no `action` argument has one, without a name.
    pub actions: Vec<Action>,
}

/// How a tool's arguments become a call of one operation.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Action {
    /// The value of the `action` argument.
    pub name: String,
    /// One line.
    pub description: String,
    /// The operation's position in [`Api::operations`](super::Api::operations).
    pub operation: usize,
    /// What a call may give.
    pub arguments: Vec<Argument>,
    /// What a call may not give, each with its value.
    pub fixed: Vec<(Argument, Value)>,
    /// The fields of the answer that are kept. No entry means all.
    pub fields: Vec<String>,
}

/// One argument of a tool.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Argument {
    /// Valid in every client, and unique in its action.
    pub name: String,
    /// Where its value goes.
    pub target: Target,
    /// Whether a call must give it.
    pub required: bool,
    /// Whether null is a value of it, and not a way to leave it out.
    pub nullable: bool,
    /// Whether it takes values of another type than the one that is announced.
    #[serde(skip)]
    pub takes_other_types: bool,
    /// The JSON Schema that is announced for it.
    #[serde(skip)]
    pub schema: Value,
}

/// A part of a call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub enum Target {
    /// The parameter with this key.
    Parameter(String),
    /// This top-level field of the body.
    Field(String),
    /// The whole body.
    Body,
    /// The call's own `idempotency_key`.
    IdempotencyKey,
    /// The call's own `fields`.
    Fields,
    /// The call's own `cursor`.
    Cursor,
}

/// What sets an endpoint outside the API apart from its operations.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Outside {
    /// Whether it is offered.
    pub active: bool,
}

/// A Markdown resource. It is offered to those who have every operation that it reads.
#[derive(Debug, Clone, PartialEq)]
pub struct Resource {
    /// Unique.
    pub uri: String,
    /// What a client shows.
    pub name: String,
    /// What it holds.
    pub description: String,
    /// Its text, piece by piece.
    pub sections: Vec<Section>,
}

/// A piece of a resource.
#[derive(Debug, Clone, PartialEq)]
pub enum Section {
    /// Markdown.
    Text(String),
    /// The answer of a read.
    Read {
        /// The heading above it.
        heading: String,
        /// The operation's position in [`Api::operations`](super::Api::operations).
        operation: usize,
        /// The call's `params`.
        params: Map<String, Value>,
        /// The call's `fields`.
        fields: Vec<String>,
    },
}
