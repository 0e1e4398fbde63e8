//! The config's tools and resources. What their values may be is a matter of their operations.

use super::{Rules, Settings, WORDS, always, either};
use crate::flat::canonical;
use crate::ir::{Action, Api, Argument, Effect, Resource, Section, Target, Tool};
use crate::review::rule::Rule::*;

/// One setting for each tool, by name, and for each resource, by URI.
pub fn of_surfaces(api: &Api) -> Settings {
    let mut all = Settings::default();
    for Tool { name, title, description, actions } in &api.tools {
        let reads = actions.iter().all(|action| api.operations[action.operation].effect == Effect::Read);
        let (kind, added) = if reads { ("a tool that reads", Added) } else { ("a tool that writes", NewWrite) };
        let rules = either(added, OperationGone);
        let tool = &mut all.add(name, kind, rules).inner;
        tool.put("title", title, WORDS);
        tool.put("description", description, WORDS);
        for action in actions {
            tool.action(api, action, Rules { changed: Moved, ..rules });
        }
    }
    for (name, is_offered) in [("whoami", api.whoami), ("now", api.now)] {
        if is_offered {
            all.add(name, "a built-in tool", either(Added, OperationGone));
        }
    }
    for Resource { uri, name, description, sections } in &api.resources {
        let resource = &mut all.add(uri, "a resource", either(Added, OperationGone)).inner;
        resource.put("name", name, WORDS);
        resource.put("description", description, WORDS);
        resource.sections(api, sections);
    }
    all
}

impl Settings {
    fn action(&mut self, api: &Api, action: &Action, rules: Rules) {
        let Action { name, description, operation, arguments, fixed, fields } = action;
        let place = format!("action {name}");
        let own = &mut self.add(place.trim_end(), &api.operations[*operation].id, rules).inner;
        own.put("description", description, WORDS);
        for argument in arguments {
            let Argument { name, target, required, nullable, takes_other_types: _, schema: _ } = argument;
            let added = if *required { NewlyRequired } else { Added };
            own.add(format!("argument {name}"), place_of(target), either(added, InputGone))
                .flag("required", *required, either(NewlyRequired, Widened))
                .flag("sent when null", *nullable, always(EncodingChanged));
        }
        for (argument, value) in fixed {
            let place = format!("fixed {}", place_of(&argument.target));
            own.put(place, canonical(value), either(Narrowed, AccessWidened));
        }
        own.fields(fields);
    }

    fn sections(&mut self, api: &Api, sections: &[Section]) {
        let mut words = String::new();
        for section in sections {
            match section {
                Section::Text(text) => words += text,
                Section::Read { heading, operation, params, fields } => {
                    words += heading;
                    let params = canonical(&params.clone().into());
                    let place = format!("{} {params}", api.operations[*operation].id);
                    // Only those who have the operation are offered the resource.
                    self.add(place, "read", either(AccessNarrowed, OutputGone)).inner.fields(fields);
                }
            }
        }
        self.put("text", words, WORDS);
    }

    fn fields(&mut self, fields: &[String]) {
        if !fields.is_empty() {
            let answer = self.add("answer", "limited to some fields", either(OutputGone, OutputChanged));
            answer.inner.each("field", fields, "kept", either(Added, OutputGone));
        }
    }
}

fn place_of(target: &Target) -> String {
    match target {
        Target::Parameter(key) => format!("params.{key}"),
        Target::Field(name) => format!("body.{name}"),
        Target::Body => "body".into(),
        Target::IdempotencyKey => "idempotency_key".into(),
        Target::Fields => "fields".into(),
        Target::Cursor => "cursor".into(),
    }
}
