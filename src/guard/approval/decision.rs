//! How the wait of a held call ends. No tool reaches this.

use super::{CONNECTED, Hold, State, quota};
use crate::guard::activity::{self, Decided};
use crate::store::{self, Store, query, query_as};

/// What a person decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Decision {
    /// Lets a pending call go.
    Approve,
    /// Stops a call that has not gone yet, even an approved one.
    Deny,
}

impl Decision {
    /// Whether a call in this state is open to it.
    pub fn applies_to(self, state: State) -> bool {
        if self == Decision::Approve { state == State::Pending } else { state.is_open() }
    }
}

/// Records the decision of the person called `by`. Returns whether it took effect, which it does
/// not if the call is no longer open to that decision.
pub(crate) async fn decide(store: &Store, hold: &Hold, decision: Decision, by: &str) -> store::Result<bool> {
    let decided = if decision == Decision::Approve { Decided::Approved } else { Decided::Denied };
    record(store, &hold.id, &hold.caller, decided, Some(by)).await
}

/// Cancels the open holds of assistants whose access has ended, in whatever way.
pub(crate) async fn cancel_disconnected(store: &Store) -> store::Result<()> {
    let select = format!(
        "SELECT id, caller FROM approvals WHERE state IN ('pending', 'approved') AND NOT {CONNECTED} AND +expires_at > $1"
    );
    for (id, caller) in store.all::<(String, String)>(query_as(select).bind(store::now())).await? {
        record(store, &id, &caller, Decided::Cancelled, None).await?;
    }
    Ok(())
}

async fn record(store: &Store, id: &str, caller: &str, decided: Decided, by: Option<&str>) -> store::Result<bool> {
    let update = |change: &str, is_open: &str| {
        let sql = format!("UPDATE approvals SET state = $2, {change} WHERE id = $1 AND expires_at > $4 AND {is_open}");
        query(sql).bind(id).bind(decided.name()).bind(by.map(store::plain)).bind(store::now())
    };
    let update = match decided {
        Decided::Approved => update("decided_by = $3", &format!("state = 'pending' AND {CONNECTED}")),
        _ => update(&format!("decided_by = $3, {}", quota::closing("$5")), "state IN ('pending', 'approved')")
            .bind(store::after(quota::AFTERWARDS)),
    };
    // The caller's lock keeps a denial from crossing with the call's departure.
    let mut transaction = store.begin(caller).await?;
    let took_effect = transaction.execute(update).await? > 0;
    if took_effect {
        activity::note_decision(&mut transaction, caller, id, decided);
    }
    transaction.commit().await?;
    Ok(took_effect)
}
