//! Lists that come in pages: what asks for the next one, and reading several as one.

mod address;
mod envelope;
mod next;
mod numbers;
mod query;
pub(super) mod undeclared;
mod walk;

use std::sync::Arc;

use serde_json::{Map, Value};

use super::{Answer, Service};
use crate::guard::Stop;
use crate::request::{Call, Request};
use crate::table::{Operation, Paging, PagingKind};
use crate::upstream::{Caller, Content, Reply};
use envelope::Envelope;
use next::{DeadEnd, Lead};

/// The most pages that one call reads.
pub(crate) const MOST_PAGES: usize = 100;

/// One page, and the call that it answers.
#[derive(Clone, Copy)]
struct Page<'a> {
    service: &'a Service,
    caller: &'a Caller,
    operation: &'static Operation,
    paging: &'static Paging,
    call: &'a Call,
    request: &'a Request,
    headers: &'a [(String, String)],
    text: &'a str,
}

/// Reads the pages of one call.
pub(super) struct Pager<'a> {
    pub service: &'a Service,
    pub caller: &'a Arc<Caller>,
    pub operation: &'static Operation,
    pub call: &'a Call,
}

impl Pager<'_> {
    /// Adds the later pages that were asked for to the first, and says in its notice what remains.
    /// Gives the names that lead to the list, if the call has a use for them.
    pub async fn complete(&self, request: &Request, reply: &mut Reply) -> Result<Option<Vec<String>>, Box<Answer>> {
        if reply.failed {
            return Ok(None);
        }
        let (mut envelope, mut lead) = self.read(self.call, request, reply);
        if let Some(wanted) = self.call.pages {
            (envelope, lead) = Box::pin(self.walk(wanted, reply, envelope, lead)).await?;
        }
        if !matches!(lead, Ok(None)) {
            Box::pin(self.tell(lead, &mut reply.notice)).await;
        }
        let expected = self.operation.paging.and_then(|paging| paging.items);
        let left_out = envelope.is_hollow.then_some(expected).flatten().map(|place| vec![place.into()]);
        let list = envelope.list.map(|list| list.path).or(left_out);
        if let Some(name) = list.iter().flatten().next().filter(|name| self.hides_from_script(name)) {
            reply.notice.insert("page_error".into(), DeadEnd::Narrowed(name.clone()).to_string().into());
        }
        Ok(list)
    }

    /// Whether `fields` leaves this member out of what a script gets, which would read as an empty list.
    fn hides_from_script(&self, name: &str) -> bool {
        let keeps = |field: &String| field.contains(name) || field.contains('*');
        self.call.script.is_some() && !self.call.fields.is_empty() && !self.call.fields.iter().any(keeps)
    }

    /// The body is read only where it could say something, or its list is wanted.
    fn read(&self, call: &Call, request: &Request, reply: &Reply) -> (Envelope, Lead) {
        let Pager { service, caller, operation, .. } = *self;
        let text = match &reply.content {
            Content::Text(text) => text.as_str(),
            Content::File { .. } => "",
        };
        let paging = operation.paging.unwrap_or(&Paging::UNKNOWN);
        let page = Page { service, caller, operation, paging, call, request, headers: &reply.headers, text };
        let by_link = page.by_link();
        let is_told_by_body = by_link.is_none() && operation.paging.is_some() && page.may_say_more();
        let envelope = match is_told_by_body || call.pages.is_some() || call.script.is_some() {
            true => Envelope::read(text, &reply.headers, operation, paging),
            false => Envelope::default(),
        };
        let lead = if is_told_by_body { page.by_envelope(&envelope) } else { by_link.unwrap_or(Ok(None)) };
        (envelope, lead)
    }

    async fn tell(&self, lead: Lead, notice: &mut Map<String, Value>) {
        let Pager { service, caller, operation, .. } = *self;
        let lead = match lead {
            Ok(Some(next)) if next.call.follows_address => {
                let kept = undeclared::remember(&service.store, caller, operation, &next.call.params).await;
                kept.map(|()| Some(next)).map_err(DeadEnd::Unkept)
            }
            lead => lead,
        };
        match lead {
            Ok(next) => notice.extend(next.map(|next| ("next_page".into(), next.arguments(self.call)))),
            Err(dead_end) => drop(notice.insert("page_error".into(), dead_end.to_string().into())),
        }
    }
}

impl Page<'_> {
    /// A search for a few words spares the parsing of most answers whose document says nothing.
    fn may_say_more(&self) -> bool {
        let has = |word: &&str| memchr::memmem::find(self.text.as_bytes(), word.as_bytes()).is_some();
        match self.paging.kind {
            PagingKind::Off => false,
            PagingKind::Link if self.paging.stated => false,
            PagingKind::Unknown if self.paging.size.is_none() && self.paging.next.or(self.paging.more).is_none() => {
                !self.text.starts_with('[') && ["next", "Next", "more", "More", "runcated"].iter().any(has)
            }
            _ => true,
        }
    }

    /// The request of a call that was made up here, whose values are then as they would be sent.
    fn check(&self, call: &mut Call) -> Result<Request, DeadEnd> {
        self.service.request(self.caller, self.operation, call).map_err(|stop| match stop {
            Stop::Invalid { faults, .. } => DeadEnd::Refused(faults.join("; ")),
            other => DeadEnd::Refused(other.to_string()),
        })
    }
}
