//! The rules for a call that repeats an earlier write.

use super::changes::Since;
use super::earlier::State;
use crate::guard::write::Kind;

/// All that the verdict on a repeat depends on.
#[derive(Debug, Clone, Copy)]
pub(super) struct Facts {
    pub kind: Kind,
    /// Whether the API is known to honour `Idempotency-Key`.
    pub honours_header: bool,
    /// Whether the repeat has a key.
    pub has_key: bool,
    /// How far the earlier write has come.
    pub state: State,
    /// Whether the earlier write was sent within the window for retries.
    pub is_recent: bool,
    pub since: Since,
    /// Whether the repeat arrived while that very attempt was on its way, so that it shares its outcome.
    pub waited: bool,
}

/// What to do with a repeat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    /// It is a write of its own.
    New,
    /// Send the earlier write again, under the same header.
    Resend,
    /// The earlier write is on its way.
    Wait,
    /// Answer with the earlier response.
    Replay,
    /// The earlier write may have happened, and sending it again could do it twice.
    Unknown,
    /// The earlier write happened, and its response may no longer hold.
    Stale,
}

pub(super) fn judge(Facts { kind, honours_header, has_key, state, is_recent, since, waited }: Facts) -> Verdict {
    let wrote_since = since >= Since::UnansweredWrites;
    match state {
        State::Sending => Verdict::Wait,
        State::Refused => Verdict::Replay,

        State::Unknown | State::Abandoned => match kind {
            Kind::Idempotent if wrote_since => Verdict::New,
            _ if waited && state == State::Unknown => Verdict::Unknown,
            Kind::Idempotent => Verdict::Resend,
            _ if honours_header && !wrote_since => Verdict::Resend,
            _ => Verdict::Unknown,
        },

        _ if has_key || waited && !wrote_since => Verdict::Replay,
        State::Lost if !is_recent && kind == Kind::Idempotent => Verdict::New,
        State::Lost if !is_recent && kind == Kind::Query => Verdict::Stale,
        // Its caller never got the answer, so this is a retry.
        State::Lost | State::Unread if since < Since::AnsweredWrite => Verdict::Replay,
        // The first repeat of an approved call asks for its outcome, and must not be held again.
        State::Unread => Verdict::Stale,

        State::Answered | State::Lost => match kind {
            Kind::Idempotent | Kind::Patch if since > Since::NoCall => Verdict::New,
            Kind::Query => Verdict::Stale,
            Kind::Other if wrote_since => Verdict::Stale,
            _ => Verdict::Replay,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::*;
    use super::*;

    const PLAIN: Facts = Facts {
        kind: Kind::Other,
        honours_header: false,
        has_key: false,
        state: State::Answered,
        is_recent: true,
        since: Since::NoCall,
        waited: false,
    };

    /// The verdicts after no call, only reads, writes that got no answer, and a write that got one.
    fn row(facts: Facts) -> [Verdict; 4] {
        [Since::NoCall, Since::OnlyReads, Since::UnansweredWrites, Since::AnsweredWrite]
            .map(|since| judge(Facts { since, ..facts }))
    }

    #[test]
    fn a_success_is_replayed_only_while_it_still_holds() {
        assert_eq!(row(Facts { kind: Kind::Idempotent, ..PLAIN }), [Replay, New, New, New]);
        assert_eq!(row(Facts { kind: Kind::Patch, ..PLAIN }), [Replay, New, New, New]);
        assert_eq!(row(Facts { kind: Kind::Query, ..PLAIN }), [Stale; 4]);
        assert_eq!(row(PLAIN), [Replay, Replay, Stale, Stale]);
    }

    #[test]
    fn a_key_always_replays() {
        for kind in [Kind::Idempotent, Kind::Patch, Kind::Query, Kind::Other] {
            assert_eq!(row(Facts { kind, has_key: true, ..PLAIN }), [Replay; 4]);
        }
    }

    #[test]
    fn a_lost_answer_is_replayed_until_a_later_write_is_answered() {
        let lost = Facts { state: State::Lost, ..PLAIN };
        assert_eq!(row(Facts { kind: Kind::Patch, ..lost }), [Replay, Replay, Replay, New]);
        assert_eq!(row(Facts { is_recent: false, ..lost }), [Replay, Replay, Replay, Stale]);
        assert_eq!(row(Facts { kind: Kind::Idempotent, is_recent: false, ..lost }), [New; 4]);
        assert_eq!(row(Facts { kind: Kind::Patch, state: State::Unread, ..PLAIN }), [Replay, Replay, Replay, Stale]);
    }

    #[test]
    fn a_duplicate_shares_the_outcome_that_it_waited_for() {
        assert_eq!(row(Facts { kind: Kind::Patch, waited: true, ..PLAIN }), [Replay, Replay, New, New]);
        assert_eq!(judge(Facts { kind: Kind::Query, waited: true, ..PLAIN }), Replay);
        assert_eq!(judge(Facts { kind: Kind::Idempotent, waited: true, state: State::Unknown, ..PLAIN }), Unknown);
    }

    #[test]
    fn an_unknown_outcome_goes_again_only_where_twice_is_once() {
        for state in [State::Unknown, State::Abandoned] {
            let unknown = Facts { state, ..PLAIN };
            assert_eq!(row(Facts { kind: Kind::Idempotent, ..unknown }), [Resend, Resend, New, New]);
            assert_eq!(row(Facts { kind: Kind::Patch, has_key: true, ..unknown }), [Unknown; 4]);
            assert_eq!(row(Facts { honours_header: true, ..unknown }), [Resend, Resend, Unknown, Unknown]);
        }
    }
}
