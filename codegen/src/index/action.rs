//! What an operation does, what a query's verb asks for, and how well the two agree.

use super::vocabulary::Vocabulary;
use super::{passages, words};
use crate::ir::{Effect, Operation};

/// How much of its score an operation loses when it does the opposite of what was asked.
const MISFIT: f32 = 0.5;

/// What an operation does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    List,
    Get,
    Create,
    Update,
    Delete,
    /// A write with a verb of its own, such as `merge`.
    Other,
}

/// What a query asks for. The runtime knows the first four by their places.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    #[default]
    Unknown,
    /// Any write. It also stands for a verb that no list has.
    Write,
    Read,
    List,
    Create,
    Update,
    Delete,
}

impl Action {
    pub const ALL: [Self; 6] = [Self::List, Self::Get, Self::Create, Self::Update, Self::Delete, Self::Other];

    /// An operation's own verb counts for more than its method: many APIs do everything by POST.
    pub fn of(operation: &Operation, vocabulary: &Vocabulary) -> Self {
        let path = &operation.route.path;
        let last_segment = passages::segments(path).last().unwrap_or_default();
        let opening = |text| words::split(text).first().map(|word| words::fold(word));
        let verb = ([&operation.summary, last_segment].into_iter().filter_map(opening))
            .map(|word| vocabulary.intent(&word))
            .find(|intent| *intent != Intent::Unknown);
        let names_one = path.trim_end_matches('/').ends_with('}');
        let names_many = !names_one && last_segment.ends_with('s');

        match (operation.effect, operation.route.method.as_str(), verb) {
            (_, "DELETE", _) => Self::Delete,
            (Effect::Read, ..) | (_, "POST", Some(Intent::Read | Intent::List)) => {
                if names_many || verb == Some(Intent::List) { Self::List } else { Self::Get }
            }
            (.., Some(Intent::Create)) => Self::Create,
            (.., Some(Intent::Update)) => Self::Update,
            (.., Some(Intent::Delete)) => Self::Delete,
            (.., Some(Intent::Write)) => Self::Other,
            (_, "PUT" | "PATCH", _) => Self::Update,
            _ if names_one => Self::Update,
            _ if names_many => Self::Create,
            _ => Self::Other,
        }
    }
}

impl Intent {
    pub const ALL: [Self; 7] =
        [Self::Unknown, Self::Write, Self::Read, Self::List, Self::Create, Self::Update, Self::Delete];

    /// The share of its score that an operation keeps under this intent.
    pub fn fit(self, action: Action) -> f32 {
        #[rustfmt::skip]
        let agreement = match self {
            //                List Get  Create Update Delete Other
            Self::Unknown => [1.0, 1.0, 0.8,   0.75,  0.6,   0.8],
            Self::Write   => [0.2, 0.2, 1.0,   1.0,   0.75,  1.0],
            Self::Read    => [0.88, 1.0, 0.1,   0.1,   0.0,   0.2],
            Self::List    => [1.0, 0.55, 0.0,  0.0,   0.0,   0.1],
            Self::Create  => [0.1, 0.1, 1.0,   0.55,  0.0,   0.75],
            Self::Update  => [0.1, 0.1, 0.45,  1.0,   0.2,   0.7],
            Self::Delete  => [0.1, 0.1, 0.2,   0.4,   1.0,   0.65],
        };
        1.0 - MISFIT * (1.0 - agreement[action as usize])
    }
}
