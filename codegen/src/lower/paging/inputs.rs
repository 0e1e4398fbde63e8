//! The parameters and body fields that choose a page, known by their names.

use wholeapi_model::paging::bare;

use super::Shape;
use crate::ir::{BodyKind, Location, Operation, PagingInput, Type};
use crate::lower::schema::SchemaTable;
use crate::lower::source::step;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Token,
    Page,
    Offset,
    Size,
}

pub struct Input {
    /// Starts with `params` or `body`.
    path: Vec<String>,
    role: Option<Role>,
    default: Option<u64>,
    pub is_text: bool,
}

/// Every parameter and body field, and the members of those that are objects.
pub fn all(schemas: &SchemaTable, operation: &Operation) -> Vec<Input> {
    let parameters = operation.parameters.iter().filter(|it| it.location != Location::Cookie);
    let parameters = parameters.map(|it| ("params", it.key.as_str(), vec![it.schema], it.location != Location::Path));
    let body = operation.bodies.first().filter(|body| !matches!(body.kind, BodyKind::Text | BodyKind::Binary));
    let fields = Shape::of(schemas, body.map(|body| body.schema)).fields();
    let mut inputs = Vec::new();
    for (part, name, ids, may_guess) in
        parameters.chain(fields.into_iter().map(|(name, ids)| ("body", name, ids, true)))
    {
        let shape = Shape::of(schemas, ids);
        inputs.push(Input::new(&[part, name], &shape, may_guess));
        // The `after` of a filter is no token.
        let is_for_paging = matches!(&*bare(name), "page" | "paging" | "pagination" | "options");
        for (member, ids) in shape.fields() {
            inputs.push(Input::new(&[part, name, member], &Shape::of(schemas, ids), is_for_paging));
        }
    }
    inputs
}

pub fn with_role(inputs: &[Input], role: Role) -> Option<&Input> {
    // Without a size beside it, `start` is more often a time.
    let has_size = || inputs.iter().any(|input| input.role == Some(Role::Size));
    let fitting = inputs.iter().filter(|input| input.role == Some(role));
    // `after` and `count` may be filters, so a plainer name comes first.
    let fitting = fitting.filter(|input| input.name() != "start" || !input.is_text && has_size());
    fitting.min_by_key(|input| matches!(&*input.name(), "after" | "count" | "size" | "start"))
}

impl Input {
    fn new(path: &[&str], shape: &Shape, may_guess: bool) -> Input {
        let is_plain = !(shape.is_object() || shape.is_array() || shape.may_be(Type::Boolean));
        let is_time = shape.has_format(&["date", "date-time", "unix-time"]);
        let role = role(&bare(path[path.len() - 1])).filter(|_| may_guess && is_plain && !is_time);
        let default = shape.0.iter().filter_map(|schema| schema.default.as_ref());
        let default = default.filter_map(|value| value.as_u64().or_else(|| value.as_str()?.parse().ok())).next();
        let least = shape.0.iter().filter_map(|schema| schema.minimum.as_ref());
        let least = least.filter_map(|bound| bound.value.as_u64()?.checked_add(bound.exclusive.into())).next();
        Input {
            path: path.iter().map(|&name| name.into()).collect(),
            role,
            default: match role {
                Some(Role::Page | Role::Offset) => default.or(least),
                _ => default.filter(|size| *size > 0),
            },
            is_text: shape.is_text(),
        }
    }

    pub fn name(&self) -> String {
        bare(&self.path[self.path.len() - 1])
    }

    /// Whether a rule means it by `name`, which may start with `params.` or `body.`.
    pub fn is_called(&self, name: &str) -> bool {
        self.path[1..].join(".") == name || self.path.join(".") == name
    }

    pub fn lowered(&self) -> PagingInput {
        PagingInput { pointer: self.path.iter().map(|name| step(name)).collect(), default: self.default }
    }
}

fn role(name: &str) -> Option<Role> {
    Some(match name.strip_prefix("page").unwrap_or(name) {
        "" | "number" | "num" | "no" | "index" if name.starts_with("page") => Role::Page,
        "currentpage" => Role::Page,
        "offset" | "skip" | "start" | "startat" | "startindex" => Role::Offset,
        "limit" | "size" | "perpage" | "count" | "top" | "take" | "maxresults" => Role::Size,
        "continue" | "marker" | "after" | "afterid" | "startingafter" | "next" | "nextpage" => Role::Token,
        _ if name.ends_with("cursor") && !name.starts_with("prev") || name.contains("continuation") => Role::Token,
        _ => {
            let kind = name.strip_suffix("token")?;
            matches!(kind, "page" | "next" | "nextpage" | "pagination" | "skip").then_some(Role::Token)?
        }
    })
}
