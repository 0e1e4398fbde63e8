//! `pages`: several pages as one answer. Each passes every check, and has its row in the log.

use std::collections::HashSet;

use super::Pager;
use super::envelope::Envelope;
use super::next::{DeadEnd, Lead, Next};
use crate::call::Answer;
use crate::digest::sha256;
use crate::guard::{Stop, fingerprint};
use crate::request::Call;
use crate::text::start_of;
use crate::upstream::{Content, Reply};

/// No further page is read once the answer has this many bytes.
const LONGEST: usize = 32 << 20;
/// The most characters of a page's error that are repeated.
const ERROR_LENGTH: usize = 2_000;

/// The pages so far.
struct Joined {
    /// The first page that has a list, and what was found in it.
    text: String,
    envelope: Envelope,
    /// The items of the pages after it, with a comma before each page's.
    later: String,
    pages: usize,
    items: u64,
    /// The hashes of the calls that were made, and of the items that each got.
    seen: HashSet<String>,
}

impl Pager<'_> {
    /// Extends `reply` to `wanted` pages, and gives its envelope and what follows the last of them.
    pub(super) async fn walk(
        &self,
        wanted: usize,
        reply: &mut Reply,
        envelope: Envelope,
        mut lead: Lead,
    ) -> Result<(Envelope, Lead), Box<Answer>> {
        let Content::Text(text) = &mut reply.content else { return Ok((envelope, lead)) };
        let seen = [name(self.call)].into_iter().chain(digest(text, &envelope)).collect();
        let items = envelope.count().unwrap_or_default();
        let mut joined = Joined { text: std::mem::take(text), envelope, later: String::new(), pages: 1, items, seen };
        while joined.pages < wanted && joined.text.len() + joined.later.len() < LONGEST {
            let Some(next) = lead.map_err(|dead_end| joined.broken(dead_end))? else {
                lead = Ok(None);
                break;
            };
            if !joined.seen.insert(name(&next.call)) {
                return Err(joined.broken(DeadEnd::Loop));
            } else if joined.envelope.count().is_none() {
                return Err(joined.broken(DeadEnd::NoList));
            }
            let mut call = next.call.clone();
            let (request, later) = match self.service.later_page(self.caller, &mut call).await {
                // That is how some APIs answer for the page after the last.
                Ok((_, later)) if later.status == 404 && !next.is_certain => {
                    lead = Ok(None);
                    break;
                }
                Ok((_, later)) if later.failed || later.notice.contains_key("incomplete") => {
                    return Err(self.failed(&joined, next, self.fault(&later)).await);
                }
                Ok(page) => page,
                Err(stop) => return Err(self.failed(&joined, next, stop).await),
            };
            let envelope;
            (envelope, lead) = self.read(&call, &request, &later);
            let Content::Text(text) = later.content else { return Err(joined.broken(DeadEnd::NoList)) };
            joined.add(text, envelope).map_err(|dead_end| joined.broken(dead_end))?;
            reply.headers = later.headers;
            for (name, remark) in later.notice {
                reply.notice.entry(name).or_insert(remark);
            }
        }
        if matches!(&lead, Ok(Some(next)) if joined.seen.contains(&name(&next.call))) {
            lead = Err(DeadEnd::Loop);
        }
        if let Some(list) = &joined.envelope.list {
            let later = if list.count == 0 { joined.later.trim_start_matches(',') } else { &joined.later };
            joined.text.insert_str(if list.count == 0 { list.items.start } else { list.last.end }, later);
        }
        reply.content = Content::Text(joined.text);
        reply.notice.insert("pages".into(), joined.pages.into());
        Ok((joined.envelope, lead))
    }

    fn fault(&self, reply: &Reply) -> Stop {
        let remark = ["problem", "incomplete", "withheld"].iter().find_map(|name| reply.notice.get(*name)?.as_str());
        let body = match &reply.content {
            Content::Text(text) => start_of(text, ERROR_LENGTH),
            Content::File { .. } => "".into(),
        };
        Stop::Failed(format!("{} answered {}: {}", self.operation.route(), reply.status, remark.unwrap_or(&body)))
    }

    /// The error of a page that could not be read. Its `next_page` tries that page again.
    async fn failed(&self, joined: &Joined, next: Next, cause: Stop) -> Box<Answer> {
        let mut answer = joined.broken(cause);
        self.tell(Ok(Some(next)), &mut answer.notice).await;
        answer
    }
}

impl Joined {
    fn add(&mut self, text: String, envelope: Envelope) -> Result<(), DeadEnd> {
        let count = envelope.count().ok_or(DeadEnd::NoList)?;
        if digest(&text, &envelope).is_some_and(|digest| !self.seen.insert(digest)) {
            return Err(DeadEnd::Repeat);
        }
        match (&self.envelope.list, &envelope.list) {
            _ if count == 0 => {}
            (Some(own), Some(list)) if own.path == list.path => {
                self.later.extend([",", &text[list.first.start..list.last.end]])
            }
            _ if self.items == 0 => (self.text, self.envelope) = (text, envelope),
            _ => return Err(DeadEnd::NoList),
        }
        (self.pages, self.items) = (self.pages + 1, self.items + count);
        Ok(())
    }

    /// Part of a list must not pass for the whole, so the error has none of it.
    fn broken(&self, cause: impl std::fmt::Display) -> Box<Answer> {
        let Joined { pages, items, .. } = self;
        let (failed, noun) = (pages + 1, if *pages == 1 { "page" } else { "pages" });
        let progress =
            format!("Page {failed} failed, after {pages} {noun} with {items} items. `pages: {pages}` gives those.");
        let mut answer = Answer::error(format!("{progress}\n{cause}"));
        answer.notice.insert("pages".into(), self.pages.into());
        answer.into()
    }
}

fn name(call: &Call) -> String {
    fingerprint::of("", &call.params, call.body.as_ref()).by_value
}

/// The hash of a page's items, if it has any.
fn digest(text: &str, envelope: &Envelope) -> Option<String> {
    envelope.list.as_ref().filter(|list| list.count > 0).map(|list| sha256([&text[list.items.clone()]]))
}
