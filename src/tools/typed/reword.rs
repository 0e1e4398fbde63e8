//! An answer in a typed tool's own terms. The call path speaks of `params` and `body`, which it does not take.

use serde_json::{Map, Value};

use super::{ACTION, Action, Offered, Target};
use crate::call::Answer;
use crate::guard::Stop;

const UNREACHABLE: &str = "There is a next page, but this tool's arguments cannot ask for it.";

impl Offered<'_> {
    pub(super) fn reword(&self, action: &Action, outcome: Result<Answer, Stop>) -> Answer {
        let mut answer = outcome.unwrap_or_else(|stop| match stop {
            Stop::Invalid { faults, .. } => {
                Answer::refusal(&self.tool.name, &Vec::from_iter(faults.iter().map(|fault| renamed(fault, action))))
            }
            other => other.into(),
        });
        if let Some(Value::Object(next_page)) = answer.notice.get_mut("next_page") {
            match self.arguments_for(next_page.shift_remove("params"), next_page.shift_remove("body"), action) {
                Some(arguments) => next_page.shift_insert(0, "arguments".into(), arguments.into()),
                None => next_page.insert("note".into(), UNREACHABLE.into()),
            };
        }
        // Our own arguments have other names where the API has the usual ones.
        for argument in &action.arguments {
            let usual = argument.target.control().filter(|usual| *usual != argument.name);
            if let Some(usual) = usual
                .filter(|usual| answer.notice.contains_key(*usual) || answer.is_error && answer.text.contains(usual))
            {
                answer.notice.insert(format!("{usual}_argument"), argument.name.clone().into());
            }
        }
        answer
    }

    fn arguments_for(&self, params: Option<Value>, body: Option<Value>, action: &Action) -> Option<Map<String, Value>> {
        let members = |part: Option<Value>| {
            part.and_then(|mut part| part.as_object_mut().map(std::mem::take)).unwrap_or_default()
        };
        let mut values =
            Vec::from_iter(members(params).into_iter().map(|(key, value)| (Target::Parameter(key), value)));
        match action.arguments.iter().any(|argument| argument.target == Target::Body) {
            true => values.extend(body.map(|body| (Target::Body, body))),
            false => values.extend(members(body).into_iter().map(|(name, value)| (Target::Field(name), value))),
        }
        let mut arguments = Map::new();
        arguments.extend(self.has_action_argument().then(|| (ACTION.into(), action.name.clone().into())));
        for (target, value) in values {
            if !action.fixed.iter().any(|(fixed, own)| fixed.target == target && *own == value) {
                arguments.insert(action.arguments.iter().find(|it| it.target == target)?.name.clone(), value);
            }
        }
        Some(arguments)
    }
}

/// A fault that starts with the name of its argument.
fn renamed(fault: &str, action: &Action) -> String {
    let under_own_name = action.arguments.iter().filter_map(|argument| {
        let rest = match &argument.target {
            Target::Parameter(key) => fault.strip_prefix("params.")?.strip_prefix(key.as_str()),
            Target::Field(name) => fault.strip_prefix("body.")?.strip_prefix(name.as_str()),
            Target::Body => fault.strip_prefix("body"),
            _ => None,
        };
        Some((&argument.name, rest.filter(|rest| rest.starts_with([':', '.', '[']))?))
    });
    // `filter[tag]` is a better match than `filter`.
    under_own_name.min_by_key(|(_, rest)| rest.len()).map_or(fault.into(), |(name, rest)| format!("{name}{rest}"))
}
