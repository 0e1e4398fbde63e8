//! What an assistant is told once, on connecting: the steps, its areas, the paging and the limits.

use std::collections::BTreeSet;

use super::{Surface, Toolbox};
use crate::call::Service;
use crate::catalogue::Catalogue;

/// The most bytes of one list of names. Claude Code cuts instructions at 2,048 characters.
const LONGEST_LIST: usize = 400;

impl Toolbox {
    pub fn instructions(&self, service: &Service, catalogue: &Catalogue) -> String {
        let writes = catalogue.operations().filter(|operation| operation.writes());
        let write_areas = BTreeSet::from_iter(writes.map(|operation| operation.area));
        let mut lines = vec![format!("These tools reach {}.", self.api_name())];

        let call = match self.surface {
            Surface::Generic => Some("call_operation calls it."),
            Surface::Split if write_areas.is_empty() => Some("read_operation calls it."),
            Surface::Split => Some("read_operation calls it, or write_operation if it writes."),
            Surface::Each => None,
        };
        if let Some(call) = call {
            lines.push("1. search_operations finds an operation by what it does.".into());
            lines.push("2. describe_operation shows what it takes.".into());
            lines.push(format!("3. {call} `fields` keeps a long answer short."));
            lines.extend(names(catalogue.tags()).map(|tags| format!("Areas, to search by `tag`: {tags}.")));
        }
        lines.push(match names(&Vec::from_iter(write_areas)) {
            Some(areas) => format!("The user has granted writes in: {areas}. Only granted writes are listed."),
            None => "This connection is read-only: the user has granted no writes.".into(),
        });
        lines
            .push("A list may be one page of several. `next_page`, after the answer, says how to get the next.".into());
        lines.push(format!(
            "An answer over {} bytes comes in pieces, and its `cursor` reads on.",
            service.longest_answer
        ));
        let rate = service.rate_limit.as_ref().map(|limit| limit.per_second);
        lines.extend(rate.map(|rate| format!("The limit on calls is {rate} a second.")));
        lines.extend(self.scripts.as_ref().map(|_| "To make many calls, write one script.".into()));
        lines.join("\n")
    }
}

/// As many names as fit, on one line, and a count of the rest.
fn names(all: &[&str]) -> Option<String> {
    let mut room = LONGEST_LIST;
    let fitting = all.iter().filter(|name| room.checked_sub(name.len() + 2).map(|left| room = left).is_some());
    let mut shown = Vec::from_iter(fitting.map(|name| name.replace(char::is_control, " ")));
    let left_out = all.len() - shown.len();
    shown.extend((left_out > 0).then(|| format!("{left_out} more")));
    (!all.is_empty()).then(|| shown.join(", "))
}
