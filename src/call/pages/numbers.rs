//! Pages by number or offset, where the next one has to be worked out.

use serde_json::Value;
use wholeapi_model::paging::Sign;

use super::Page;
use super::envelope::{Envelope, number};
use super::next::{Lead, Next};
use crate::table::{PagingInput, PagingKind};

pub(super) const MAY_BE_EMPTY: &str = "The API does not say whether there is more, so this page may be empty.";
/// An API that gives fewer items than were asked for may have a cap, and caps are multiples of this.
const ROUND: u64 = 50;
/// APIs hardly choose a smaller page by themselves.
pub(super) const SMALLEST_DEFAULT: u64 = 5;

impl Page<'_> {
    /// Nothing, if the operation takes no number or the answer has no list to count.
    pub(super) fn by_number(&self, envelope: &Envelope, is_told_of_more: bool) -> Option<Lead> {
        let paging = self.paging;
        let inputs = [(PagingKind::Page, &paging.page), (PagingKind::Offset, &paging.offset)];
        let inputs = inputs.into_iter().filter_map(|(kind, input)| Some((kind, input.as_ref()?)));
        let inputs = inputs.filter(|(kind, _)| self.heeds(*kind));
        let (kind, input) = inputs.min_by_key(|(_, input)| self.given(input).is_none())?;
        let (count, is_page) = (envelope.count()?, kind == PagingKind::Page);
        if count == 0 && !(is_told_of_more && is_page && envelope.total().is_none()) {
            return Some(Ok(None));
        }

        let first = input.default.unwrap_or(is_page.into());
        let (position, passed) = match self.given(input) {
            Some(given) => number(given).map(|position| (position, position.saturating_sub(first)))?,
            None => (envelope.number(Sign::Page).filter(|&page| is_page && page <= 1).unwrap_or(first), 0),
        };
        let asked = paging.size.as_ref().and_then(|size| number(self.given(size)?));
        let size = envelope.number(Sign::Size).or(asked).or(paging.size.as_ref().and_then(|size| size.default));
        // An API that gives more than its size does not go by it.
        let size = size.filter(|size| count <= *size);
        let seen_at = |size: u64| passed.saturating_mul(if is_page { size } else { 1 }).saturating_add(count);
        // Past the total, the size was wrong: the API has a cap. Earlier pages had at least as many as this one.
        let (seen, least) = (seen_at(size.unwrap_or(count)), seen_at(count));

        let wants_all = self.wants_all();
        // Some APIs give the length of the page as the total.
        let is_sound = |total: &u64| least <= *total && !(wants_all && *total == count && size == Some(count));
        let by_total = envelope.total().filter(is_sound).map(|total| seen < total || seen > total && least < total);
        // Some documents start at 0 where their API starts at 1, which would lose the last page.
        let pages =
            envelope.number(Sign::Pages).filter(|&pages| is_page && (first > 0 || pages != position.saturating_add(1)));
        let told = is_told_of_more.then_some(true).or(by_total).or(pages.map(|pages| passed < pages.saturating_sub(1)));
        let is_cap = count.is_multiple_of(ROUND) || wants_all && told.is_none();
        let may_be_capped = passed == 0 && size == asked && is_cap;
        let may_be_full = count >= SMALLEST_DEFAULT || wants_all;
        let is_numbered = matches!(paging.kind, PagingKind::Page | PagingKind::Offset);
        if !told.unwrap_or(is_numbered && size.map_or(may_be_full, |size| count == size || may_be_capped)) {
            return Some(Ok(None));
        }

        let step = if is_page { 1 } else { count };
        let mut values = vec![(input.pointer, self.spelt(input, position.saturating_add(step)))];
        // The first page shows the API's own size or cap, by which a later page can tell that it is the last.
        let shows_size = match size {
            Some(size) => count < size && is_cap,
            None => is_page && by_total.is_some(),
        };
        if let Some(input) = paging.size.as_ref().filter(|_| shows_size && passed == 0 && count > 0) {
            values.push((input.pointer, self.spelt(input, count)));
        }
        let note = (told.is_none() && size != Some(count)).then(|| MAY_BE_EMPTY.into());
        Some(self.with(&values).map(|call| Some(Next { call, is_certain: told.is_some(), note })))
    }

    /// A number as the call wrote that input. Only parameters are made to fit their types.
    fn spelt(&self, input: &PagingInput, number: u64) -> Value {
        if self.given(input).is_some_and(Value::is_string) { number.to_string().into() } else { number.into() }
    }
}
