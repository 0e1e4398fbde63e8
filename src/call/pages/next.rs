//! The call that asks for the next page, from whatever an answer says of it.

use serde_json::{Map, Value, json};
use wholeapi_model::paging::Sign;

use super::envelope::{Envelope, Found, number};
use super::numbers::{MAY_BE_EMPTY, SMALLEST_DEFAULT};
use super::{Page, address};
use crate::json;
use crate::request::Call;
use crate::table::{PagingInput, PagingKind};
use crate::text::excerpt;

/// The call for a page.
pub(super) struct Next {
    pub call: Call,
    /// Whether the API has said that there is such a page.
    pub is_certain: bool,
    pub note: Option<String>,
}

/// Why the next page cannot be had.
#[derive(Debug, thiserror::Error)]
pub(super) enum DeadEnd {
    #[error("The API's next page is one that was already read, so its pages go round in a loop.")]
    Loop,
    #[error("The API gave the same items again, so it ignores what chooses the page, or its pages go round in a loop.")]
    Repeat,
    #[error("There is a next page, but its address leaves this operation's origin or route, and is not followed: {0}")]
    Elsewhere(String),
    #[error("There is a next page, but this operation refuses the arguments for it: {0}")]
    Refused(String),
    #[error("The answer says that there is more, but not in a way that this operation can ask for.")]
    NoWay,
    #[error("The answer has no one list that later pages could extend. A rule's `paging.items` can name it.")]
    NoList,
    #[error("`fields` leaves out the list. Its paths start at the answer's top, as in `{0}.id`.")]
    Narrowed(String),
    #[error("There is a next page, but its address could not be kept: {0}")]
    Unkept(crate::store::Error),
}

pub(super) type Lead = Result<Option<Next>, DeadEnd>;

impl Next {
    pub fn certain(call: Call) -> Next {
        Next { call, is_certain: true, note: None }
    }

    /// The arguments to lay over those of `first`.
    pub fn arguments(&self, first: &Call) -> Value {
        let Call { params, body, .. } = &self.call;
        let mut arguments = Map::new();
        arguments.extend((!params.is_empty() || *params != first.params).then(|| ("params".into(), json!(params))));
        arguments.extend(body.clone().filter(|_| *body != first.body).map(|body| ("body".into(), body)));
        arguments.extend(self.note.as_deref().map(|note| ("note".into(), note.into())));
        arguments.into()
    }
}

impl Page<'_> {
    /// What the `Link` header says, if it speaks of pages.
    pub(super) fn by_link(&self) -> Option<Lead> {
        let (_, header) = self.headers.iter().find(|(name, _)| name == "link" && self.heeds(PagingKind::Link))?;
        match address::linked(header, "next") {
            Some(target) => Some(self.at_address(target, true).map(Some)),
            None => ["prev", "first", "last"].iter().find_map(|it| address::linked(header, it)).map(|_| Ok(None)),
        }
    }

    /// What the body and the other headers say. The API's own word counts before any reckoning.
    pub(super) fn by_envelope(&self, envelope: &Envelope) -> Lead {
        let has_more = envelope.has_more();
        if has_more == Some(false) {
            return Ok(None);
        }
        let ways = envelope.signs.iter().filter(|found| found.sign.is_none_or(|sign| sign == Sign::Next));
        let mut ways = Vec::from_iter(ways.filter(|found| !found.value.is_boolean()));
        // A token works wherever the API is reached, and a member that only has its name may be an echo.
        ways.sort_by_key(|found| (found.sign.is_none(), self.is_address(found)));
        let mut is_told_of_more = has_more.is_some();
        for found in ways.iter().filter(|found| !is_blank(&found.value)) {
            match (found.value.as_str().filter(|_| self.is_address(found)), self.input_for(found)) {
                (Some(target), _) if self.heeds(PagingKind::Address) => {
                    return self.at_address(target, false).map(Some);
                }
                (None, Some(input)) if self.given(input).is_none_or(|given| text(given) != text(&found.value)) => {
                    return self.with(&[(input.pointer, found.value.clone())]).map(|call| Some(Next::certain(call)));
                }
                (None, Some(_)) if found.sign.is_some() && envelope.count() != Some(0) => return Err(DeadEnd::Loop),
                (None, Some(_)) => {}
                _ => is_told_of_more |= !self.paging.stated && envelope.count() != Some(0),
            }
        }
        if !is_told_of_more && ways.iter().any(|found| found.sign.is_some() && is_blank(&found.value)) {
            return Ok(None);
        }
        if let Some(step) = self.by_last_id(envelope).filter(|_| is_told_of_more) {
            return self.with(&[step]).map(|call| Some(Next::certain(call)));
        }
        if !is_told_of_more && let Some(step) = self.by_last_id(envelope).filter(|_| self.may_have_more_ids(envelope)) {
            let note = Some(MAY_BE_EMPTY.into());
            return self.with(&[step]).map(|call| Some(Next { call, is_certain: false, note }));
        }
        // After a token or an address, nothing tells how many items came before.
        let is_adrift = self.call.follows_address || self.paging.token.iter().any(|it| self.given(it).is_some());
        if !is_adrift && let Some(lead) = self.by_number(envelope, is_told_of_more) {
            return lead;
        }
        // Where the document shows a way to the next page, its absence is the end.
        let shows_way = self.paging.next.is_some() || self.paging.kind == PagingKind::Link;
        let is_list = !shows_way && (self.paging.has_position() || self.paging.size.is_some());
        let falls_short = envelope.count().zip(envelope.total()).is_some_and(|(count, total)| count < total);
        match is_told_of_more || is_list && falls_short && !is_adrift {
            true => Err(DeadEnd::NoWay),
            false => Ok(None),
        }
    }

    /// For an API that takes the last id and never says whether more follow. A plain `after` may be a filter.
    fn may_have_more_ids(&self, envelope: &Envelope) -> bool {
        let paging = self.paging;
        let takes_id = paging.token.as_ref().is_some_and(|token| !token.pointer.ends_with("/after"));
        let size = paging.size.as_ref().and_then(|size| self.given(size).and_then(number).or(size.default));
        let may_be_full = |count| self.wants_all() || count >= size.unwrap_or(SMALLEST_DEFAULT);
        takes_id && paging.next.is_none() && paging.more.is_none() && envelope.count().is_some_and(may_be_full)
    }

    /// Whoever asks for all pages can spare one request to be sure.
    pub(super) fn wants_all(&self) -> bool {
        self.call.pages.is_some_and(|pages| pages > 1) || self.call.script.is_some()
    }

    pub(super) fn heeds(&self, kind: PagingKind) -> bool {
        !self.paging.stated || self.paging.kind == kind
    }

    /// The value that this page's call gave.
    pub(super) fn given(&self, input: &PagingInput) -> Option<&Value> {
        let value = match input.pointer.strip_prefix("/body") {
            Some(pointer) => self.call.body.as_ref()?.pointer(pointer),
            None => {
                let mut names = names(input.pointer).skip(1);
                let parameter = self.call.params.get(&names.next()?);
                names.try_fold(parameter?, |value, name| value.get(name))
            }
        };
        value.filter(|value| !value.is_null() && *value != "")
    }

    /// This page's call with other values at some pointers.
    pub(super) fn with(&self, values: &[(&str, Value)]) -> Result<Call, DeadEnd> {
        let mut arguments = json!({"params": self.call.params, "body": self.call.body});
        for (pointer, value) in values {
            let slot = names(pointer)
                .try_fold(&mut arguments, |slot, name| (slot.is_object() || slot.is_null()).then(|| &mut slot[name]));
            *slot.ok_or(DeadEnd::NoWay)? = value.clone();
        }
        let params = arguments["params"].as_object_mut().map(std::mem::take).unwrap_or_default();
        let body = Some(arguments["body"].take()).filter(|body| !body.is_null());
        let mut call = Call { params, body, ..self.call.clone() };
        self.check(&mut call).map(|_| call)
    }

    fn is_address(&self, found: &Found) -> bool {
        let text = found.value.as_str().unwrap_or_default();
        let takes_token = self.paging.token.is_some();
        let is_called_token = found.path.iter().any(|name| name.contains("token") || name.contains("cursor"));
        match self.paging.kind {
            PagingKind::Address | PagingKind::Token if self.paging.stated => self.paging.kind == PagingKind::Address,
            _ if takes_token && is_called_token => false,
            // Base64 may start with a slash.
            _ => text.contains("://") || text.contains('?') || text.starts_with('/') && !takes_token,
        }
    }

    /// What takes a token, or the number that an answer gives for its next page.
    fn input_for(&self, found: &Found) -> Option<&'static PagingInput> {
        let paging = self.paging;
        let usable = |kind, input: &'static Option<PagingInput>| input.as_ref().filter(|_| self.heeds(kind));
        let token = usable(PagingKind::Token, &paging.token);
        let (page, offset) = (usable(PagingKind::Page, &paging.page), usable(PagingKind::Offset, &paging.offset));
        match found.path.last().filter(|_| number(&found.value).is_some()) {
            Some(name) if name.ends_with("offset") => offset.or(token),
            Some(name) if name.ends_with("page") => page.or(token),
            _ => token.or(page).or(offset),
        }
    }

    /// The id of the item at the end that the call moves towards, and the pointer of what takes it.
    fn by_last_id(&self, envelope: &Envelope) -> Option<(&'static str, Value)> {
        const BACKWARDS: [&str; 3] = ["/params/ending_before", "/params/before_id", "/params/before"];
        let (list, token) = (envelope.list.as_ref()?, self.paging.token.as_ref()?);
        if self.paging.kind != PagingKind::LastId && (self.paging.stated || !token.pointer.contains("after")) {
            return None;
        }
        let is_given = |&pointer: &&'static str| self.given(&PagingInput { pointer, default: None }).is_some();
        let (pointer, item) = match BACKWARDS.into_iter().find(is_given).filter(|_| self.given(token).is_none()) {
            Some(pointer) => (pointer, &list.first),
            None => (token.pointer, &list.last),
        };
        Some((pointer, json::parse(json::at(&self.text[item.clone()], "/id")?).ok()?))
    }
}

impl DeadEnd {
    pub fn elsewhere(address: &str) -> DeadEnd {
        DeadEnd::Elsewhere(excerpt(address).into())
    }
}

fn names(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"))
}

/// A scalar as a query has it.
pub(super) fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// How APIs say that there is no next page.
fn is_blank(value: &Value) -> bool {
    matches!(&*text(value), "null" | "" | "0" | "-1")
}
