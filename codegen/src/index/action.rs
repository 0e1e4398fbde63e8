//! What an operation does, what a query's verb asks for, and how well the two agree.

use wholeapi_model::index::{Action, Intent};

use super::vocabulary::Vocabulary;
use super::{passages, words};
use crate::ir::{Effect, Operation, Schemas};

/// How much of its score an operation loses when it does the opposite of what was asked.
const MISFIT: f32 = 0.5;

/// An operation's own verb counts for more than its method: many APIs do everything by POST.
pub fn of(operation: &Operation, schemas: &Schemas, vocabulary: &Vocabulary) -> Action {
    let path = &operation.route.path;
    let last_segment = passages::segments(path).last().unwrap_or_default();
    let opening = |text| words::split(text).first().map(|word| words::fold(word));
    let verb = ([&operation.summary, last_segment].into_iter().filter_map(opening))
        .map(|word| vocabulary.intent(&word))
        .find(|intent| *intent != Intent::Unknown);
    let names_one = path.trim_end_matches('/').ends_with('}');
    let names_many = !names_one && last_segment.ends_with('s');
    // Some APIs put even one thing in an envelope with a list.
    let is_list = |id| schemas.listed(id).is_some() && (!names_one || schemas[id].items.is_some());
    let answers_many = || operation.success_schemas().next().is_some_and(is_list);

    match (operation.effect, operation.route.method.as_str(), verb) {
        (_, "DELETE", _) => Action::Delete,
        (Effect::Read, ..) | (_, "POST", Some(Intent::Read | Intent::List)) => {
            if names_many || verb == Some(Intent::List) || answers_many() { Action::List } else { Action::Get }
        }
        (.., Some(Intent::Create)) => Action::Create,
        (.., Some(Intent::Update)) => Action::Update,
        (.., Some(Intent::Delete)) => Action::Delete,
        (.., Some(Intent::Write)) => Action::Other,
        (_, "PUT" | "PATCH", _) => Action::Update,
        _ if names_one => Action::Update,
        _ if names_many => Action::Create,
        _ => Action::Other,
    }
}

/// The share of its score that an operation keeps under an intent.
pub fn fit(intent: Intent, action: Action) -> f32 {
    #[rustfmt::skip]
    let agreement = match intent {
        //                  List Get  Create Update Delete Other
        Intent::Unknown => [1.0, 1.0, 0.8,   0.75,  0.6,   0.8],
        Intent::Write   => [0.2, 0.2, 1.0,   1.0,   0.75,  1.0],
        Intent::Read    => [0.88, 1.0, 0.1,   0.1,   0.0,   0.2],
        Intent::List    => [1.0, 0.55, 0.0,  0.0,   0.0,   0.1],
        Intent::Create  => [0.1, 0.1, 1.0,   0.55,  0.0,   0.75],
        Intent::Update  => [0.1, 0.1, 0.45,  1.0,   0.2,   0.7],
        Intent::Delete  => [0.1, 0.1, 0.2,   0.4,   1.0,   0.65],
    };
    1.0 - MISFIT * (1.0 - agreement[action as usize])
}
