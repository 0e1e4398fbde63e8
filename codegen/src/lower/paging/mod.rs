//! How an operation pages, as far as its document or a rule shows it.

mod answer;
mod inputs;

use indexmap::{IndexMap, IndexSet};
use wholeapi_model::paging::Sign;

use super::endpoint::Endpoint;
use super::operation::Context;
use super::schema::SchemaTable;
use super::source::Lenient;
use crate::config::{self, Rule, StatedPaging};
use crate::diagnostics::Severity;
use crate::ir::{Effect, Operation, Paging, PagingKind, Schema, SchemaId, Type};
use answer::{Member, Shown};
use inputs::{Input, Role};

impl<'a> Context<'_, 'a> {
    /// Nothing, if the operation does not answer with a list.
    pub fn paging(&self, endpoint: &Endpoint<'a>, rules: &[&Rule], operation: &Operation) -> Option<Paging> {
        let stated = match rules.iter().find_map(|rule| rule.paging.as_ref()) {
            Some(config::Paging::Allowed(false)) => {
                return Some(Paging { kind: PagingKind::Off, stated: true, ..Paging::UNKNOWN });
            }
            Some(config::Paging::Stated(stated)) => Some(stated),
            _ => None,
        };
        let reads = operation.effect == Effect::Read || operation.may_only_read;
        if stated.is_none() && (!reads || endpoint.method == "HEAD") {
            return None;
        }
        let inputs = inputs::all(&self.schemas, operation);
        let guess = guess(&self.schemas, operation, &inputs, self.declares_link(endpoint));
        let Some(stated) = stated else { return guess };
        let report = |fault: Misstated| {
            let message = format!("the `paging` of {} {fault}", endpoint.full_route());
            let remedy = "Give the rule a `kind`, and a `param` that the operation declares.";
            self.source.note(Severity::Error, endpoint.levels[0], message, remedy);
        };
        overrule(guess.unwrap_or(Paging::UNKNOWN), stated, &inputs).map_err(report).ok()
    }

    fn declares_link(&self, endpoint: &Endpoint<'a>) -> bool {
        let successes = endpoint.own("responses").members().filter(|(status, _)| status.starts_with('2'));
        let successes = successes.filter_map(|(_, response)| self.source.resolve(response));
        successes.flat_map(|response| response["headers"].members()).any(|(name, _)| name.eq_ignore_ascii_case("link"))
    }
}

fn guess(schemas: &SchemaTable, operation: &Operation, inputs: &[Input], has_link: bool) -> Option<Paging> {
    let [mut token, mut page, mut offset, size] =
        [Role::Token, Role::Page, Role::Offset, Role::Size].map(|role| inputs::with_role(inputs, role));
    let has_position = token.or(page).or(offset).is_some();
    let shown = Shown::of(schemas, operation, has_position || has_link)?;

    let signs = |sign| shown.members.iter().filter(move |member| member.sign == Some(sign));
    let namesake = |input: &Input| shown.members.iter().find(|member| member.is_text && member.name() == input.name());
    let mut next_token = signs(Sign::Next).find(|member| member.is_text && !member.is_address);
    // A `page` or an `offset` that is text, and is handed back as text, is a token.
    for number in [&mut page, &mut offset] {
        if token.is_none() {
            token = number.take_if(|input| input.is_text && next_token.or(namesake(input)).is_some());
        }
    }
    next_token = token.and_then(|token| next_token.or(namesake(token)));
    let next = next_token.or(signs(Sign::Next).find(|member| member.is_text));
    let more = signs(Sign::More).next();
    let kind = match token {
        _ if has_link => PagingKind::Link,
        _ if next_token.is_some() => PagingKind::Token,
        _ if next.is_some() => PagingKind::Address,
        Some(token) if more.is_some() && token.name().contains("after") => PagingKind::LastId,
        _ if page.is_some() => PagingKind::Page,
        _ if offset.is_some() => PagingKind::Offset,
        Some(_) => PagingKind::Token,
        None => PagingKind::Unknown,
    };
    let [token, page, offset, size] = [token, page, offset, size].map(|input| input.map(Input::lowered));
    let (next, more) = (next.map(Member::place), more.map(Member::place));
    let paging = Paging { kind, stated: false, items: shown.items.clone(), next, more, token, page, offset, size };
    Some(paging).filter(|paging| kind != PagingKind::Unknown || paging.items.is_some() || shown.members.is_empty())
}

enum Misstated {
    Undeclared(String),
    NoInput,
    UnusedInput,
}

impl std::fmt::Display for Misstated {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Misstated::Undeclared(name) => write!(f, "names `{name}`, which it does not take"),
            Misstated::NoInput => f.write_str("has no parameter that chooses the page"),
            Misstated::UnusedInput => f.write_str("has a `param` or a `first` that its kind does not use"),
        }
    }
}

fn overrule(mut paging: Paging, stated: &StatedPaging, inputs: &[Input]) -> Result<Paging, Misstated> {
    let named = |name: &Option<String>| {
        let find = |name: &String| inputs.iter().find(|input| input.is_called(name)).map(Input::lowered);
        name.as_ref().map(|name| find(name).ok_or_else(|| Misstated::Undeclared(name.clone()))).transpose()
    };
    paging.stated = stated.kind.is_some();
    paging.kind = match stated.kind {
        Some(config::PagingKind::Link) => PagingKind::Link,
        Some(config::PagingKind::Address) => PagingKind::Address,
        Some(config::PagingKind::Token) => PagingKind::Token,
        Some(config::PagingKind::LastId) => PagingKind::LastId,
        Some(config::PagingKind::Page) => PagingKind::Page,
        Some(config::PagingKind::Offset) => PagingKind::Offset,
        None => paging.kind,
    };
    paging.items = stated.items.clone().or(paging.items);
    paging.next = stated.next.clone().or(paging.next);
    paging.more = stated.more.clone().or(paging.more);
    paging.size = named(&stated.size)?.or(paging.size);

    let position = match paging.kind {
        PagingKind::Token | PagingKind::LastId => Some(&mut paging.token),
        PagingKind::Page => Some(&mut paging.page),
        PagingKind::Offset => Some(&mut paging.offset),
        _ if stated.param.is_some() || stated.first.is_some() => return Err(Misstated::UnusedInput),
        _ => None,
    };
    if let Some(position) = position {
        let mut input = named(&stated.param)?.or(position.take()).ok_or(Misstated::NoInput)?;
        input.default = stated.first.or(input.default);
        *position = Some(input);
    }
    Ok(paging)
}

/// What some schemas say of one value, through their parts and branches. Subtypes add nothing to paging.
struct Shape<'s>(Vec<&'s Schema>);

impl<'s> Shape<'s> {
    fn of(schemas: &'s SchemaTable, ids: impl IntoIterator<Item = SchemaId>) -> Self {
        let (mut found, mut next) = (IndexSet::<SchemaId>::from_iter(ids), 0);
        while let Some(&id) = found.get_index(next) {
            let schema = schemas.get(id);
            found.extend(schema.all_of.iter().chain(schema.unions.iter().flatten()));
            next += 1;
        }
        Shape(found.into_iter().map(|id| schemas.get(id)).collect())
    }

    fn may_be(&self, kind: Type) -> bool {
        self.0.iter().any(|schema| schema.types.contains(&kind))
    }

    fn is_array(&self) -> bool {
        self.may_be(Type::Array) || self.0.iter().any(|schema| schema.items.is_some())
    }

    fn is_object(&self) -> bool {
        self.may_be(Type::Object) || self.0.iter().any(|schema| !schema.properties.is_empty())
    }

    fn is_text(&self) -> bool {
        self.may_be(Type::String) && !self.may_be(Type::Integer)
    }

    fn has_format(&self, formats: &[&str]) -> bool {
        self.0.iter().filter_map(|schema| schema.format.as_deref()).any(|format| formats.contains(&format))
    }

    /// A thing with an id is no wrapper of a list.
    fn has_id(&self) -> bool {
        self.0.iter().flat_map(|schema| schema.properties.keys()).any(|name| name.eq_ignore_ascii_case("id"))
    }

    fn fields(&self) -> IndexMap<&'s str, Vec<SchemaId>> {
        let mut fields = IndexMap::<_, Vec<_>>::new();
        for (name, &id) in self.0.iter().flat_map(|&schema| &schema.properties) {
            fields.entry(name.as_str()).or_default().push(id);
        }
        fields
    }
}
