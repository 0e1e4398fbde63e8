//! Compares an operation with the one that takes its place.

use super::walk::Walker;
use super::{Notes, Rule, access, api, request, response};
use crate::flat::Direction;
use crate::ir::{Api, Operation};
use crate::review::words;

/// Compares the operations of two APIs, and remembers the schemas that it has seen.
pub struct Comparer<'a> {
    apis: [&'a Api; 2],
    requests: Walker<'a>,
    responses: Walker<'a>,
}

impl<'a> Comparer<'a> {
    pub fn new(old: &'a Api, new: &'a Api) -> Self {
        Comparer {
            apis: [old, new],
            requests: Walker::new(old, new, Direction::Request),
            responses: Walker::new(old, new, Direction::Response),
        }
    }

    pub fn compare(&mut self, old: &Operation, new: &Operation, notes: &mut Notes) {
        let Operation {
            id,
            summary,
            description,
            tags,
            keywords,
            tier,
            deprecated,
            honours_idempotency_key,
            longest_idempotency_key,
            creates,
            may_only_read,
            promises_json,
            connect_timeout,
            timeout,
            validated,
            paging: _,
            // Where it leads.
            aliases: _,
            route: _,
            fixed_query: _,
            fixed_headers: _,
            selector: _,
            server: _,
            above_base: _,
            credential: _,
            companions: _,
            // Who may call it.
            effect: _,
            guess: _,
            secrets: _,
            area: _,
            scopes: _,
            verticals: _,
            outside: _,
            // What it takes and answers.
            parameters: _,
            internal_parameters: _,
            bodies: _,
            base64_fields: _,
            body_required: _,
            accept: _,
            responses: _,
        } = old;

        notes.value("id", Rule::Renamed, id, &new.id);
        self.destination(old, new, notes);
        access::compare(old, new, notes);
        access::approvals(self.apis, [old, new], notes);
        request::compare(&mut self.requests, old, new, notes);
        response::compare(&mut self.responses, old, new, notes);

        notes.value("summary", Rule::Reworded, summary, &new.summary);
        notes.description("operation", description, &new.description);
        notes.deprecated("operation", [*deprecated, new.deprecated]);
        notes.entries("tags", [tags, &new.tags], Rule::Reworded, Rule::Reworded);
        notes.entries("keywords", [keywords, &new.keywords], Rule::Reworded, Rule::Reworded);
        let [before, after] = [tier, &new.tier].map(|tier| tier.as_deref().unwrap_or_default());
        notes.value("tier", Rule::Reworded, before, after);

        let set = (Rule::Narrowed, "now has its values checked against schemas");
        let cleared = (Rule::Widened, "no longer has its values checked against schemas");
        notes.flag("operation", [*validated, new.validated], set, cleared);
        let set = (Rule::SettingChanged, "now honours Idempotency-Key");
        let cleared = (Rule::SettingChanged, "no longer honours Idempotency-Key");
        notes.flag("operation", [*honours_idempotency_key, new.honours_idempotency_key], set, cleared);
        let longest = [*longest_idempotency_key, new.longest_idempotency_key];
        let [before, after] = longest.map(|length| length.map(|length| length.to_string()).unwrap_or_default());
        notes.value("longest Idempotency-Key", Rule::SettingChanged, before, after);
        let set = (Rule::SettingChanged, "now creates");
        notes.flag("operation", [*creates, new.creates], set, (Rule::SettingChanged, "no longer creates"));
        let set = (Rule::SettingChanged, "may now only read");
        let cleared = (Rule::SettingChanged, "is no longer in doubt as a read");
        notes.flag("operation", [*may_only_read, new.may_only_read], set, cleared);
        let set = (Rule::OutputChanged, "now promises JSON");
        let cleared = (Rule::OutputChanged, "no longer promises JSON");
        notes.flag("operation", [*promises_json, new.promises_json], set, cleared);
        notes.value("paging", Rule::SettingChanged, words::stated_paging(old), words::stated_paging(new));
        for (place, limits) in
            [("connect_timeout", [*connect_timeout, new.connect_timeout]), ("timeout", [*timeout, new.timeout])]
        {
            let [before, after] = limits.map(|limit| limit.map(|seconds| format!("{seconds} s")).unwrap_or_default());
            notes.value(place, Rule::SettingChanged, before, after);
        }
    }

    /// What could not be compared.
    pub fn finish(self) -> Notes {
        let mut notes = Notes::default();
        let walkers = [self.requests, self.responses];
        if walkers.iter().any(|walker| !walker.old.complete || !walker.new.complete) {
            notes.add("schemas", Rule::NotUnderstood, "combine in too many ways to compare");
        }
        notes
    }

    fn destination(&self, old: &Operation, new: &Operation, notes: &mut Notes) {
        let rule = match old.route.on_the_wire() == new.route.on_the_wire() {
            true => Rule::Renamed,
            false => Rule::Moved,
        };
        notes.value("route", rule, old.route.to_string(), new.route.to_string());
        notes.value("base", Rule::Moved, "../".repeat(old.above_base), "../".repeat(new.above_base));
        notes.value("fixed query", Rule::Moved, &old.fixed_query, &new.fixed_query);
        let [before, after] = [old, new].map(|operation| words::headers(&operation.fixed_headers));
        notes.value("fixed headers", Rule::EncodingChanged, before, after);
        // The first alias is the route, and another may have become the id.
        let lost = old.aliases.iter().skip(1).filter(|&alias| *alias != new.id && old.id == new.id);
        let gained = new.aliases.iter().skip(1).filter(|_| old.id == new.id);
        let [before, after] = [Vec::from_iter(lost.cloned()), Vec::from_iter(gained.cloned())];
        notes.entries("aliases", [&before, &after], Rule::Renamed, Rule::Added);

        let [before, after] = [old, new].map(|operation| words::credential(&operation.companions));
        notes.value("further secrets", Rule::EncodingChanged, before, after);

        // What both sides inherit is reported once, for the API.
        let [old_api, new_api] = self.apis;
        if old.server.is_some() || new.server.is_some() {
            let before = old.server.as_ref().unwrap_or(&old_api.server);
            api::servers(before, new.server.as_ref().unwrap_or(&new_api.server), notes);
        }
        let inherits = |operation: &Operation, api: &Api| operation.credential == std::slice::from_ref(&api.credential);
        if !inherits(old, old_api) || !inherits(new, new_api) {
            let [before, after] = [old, new].map(|operation| words::credential(&operation.credential));
            notes.value("credential", Rule::EncodingChanged, before, after);
        }
    }
}
