//! The kinds of change, each with its verdict.

use serde::Serialize;

/// What a change means for the assistants that use the API.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// A call that worked may now fail, or an answer lacks something.
    Breaking,
    /// Someone can now do or see what they could not.
    NewlyExposed,
    /// Neither.
    Compatible,
}

impl Verdict {
    /// Every verdict, in the order that reports list them.
    pub const ALL: [Verdict; 3] = [Self::Breaking, Self::NewlyExposed, Self::Compatible];

    /// Its name in a report.
    pub fn name(self) -> &'static str {
        match self {
            Self::Breaking => "breaking",
            Self::NewlyExposed => "newly exposed",
            Self::Compatible => "compatible",
        }
    }
}

macro_rules! rules {
    ($($verdict:ident { $(#[doc = $doc:literal] $rule:ident,)* })*) => {
        /// A kind of change.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Rule {
            $($(#[doc = $doc] $rule,)*)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Rule] = &[$($(Rule::$rule,)*)*];

            /// The verdict on changes of this kind.
            pub fn verdict(self) -> Verdict {
                match self {
                    $($(Rule::$rule)|* => Verdict::$verdict,)*
                }
            }
        }
    };
}

rules! {
    Breaking {
        /// An operation is removed, hidden or no longer supported.
        OperationGone,
        /// An operation's id or alias, or the server's name, is another.
        Renamed,
        /// An id leads to another route or base path.
        Moved,
        /// A parameter, a body or one of its fields is no longer taken.
        InputGone,
        /// A parameter, a body or one of its fields must now be given.
        NewlyRequired,
        /// A type, enum, bound or other check refuses values that it took.
        Narrowed,
        /// A value or the credential is written differently on the wire.
        EncodingChanged,
        /// A response field, or a successful response, is gone or now cut.
        OutputGone,
        /// A response value has another type.
        OutputRetyped,
        /// A caller needs a scope, a vertical, a grant or an approval that they did not.
        AccessNarrowed,
        /// Something changed whose effect cannot be worked out.
        NotUnderstood,
    }
    NewlyExposed {
        /// A new operation writes.
        NewWrite,
        /// A sensitive, internal, identity or destructive marker, an exclusion, or a guess at a secret no longer holds.
        MarkerRemoved,
        /// Fewer or other scopes, or another vertical, open an operation, or fewer of its calls are held.
        AccessWidened,
        /// A write is granted by another area.
        AreaChanged,
        /// A write now counts as a read, so it needs no grant.
        NowARead,
        /// Requests can go to another host.
        HostChanged,
    }
    Compatible {
        /// A new read, optional input, media type or response field.
        Added,
        /// A request may hold values that it could not.
        Widened,
        /// A response differs, and has every field that it had.
        OutputChanged,
        /// Words, tags, defaults or hints differ.
        Reworded,
        /// A setting differs that neither opens nor closes anything.
        SettingChanged,
    }
}
