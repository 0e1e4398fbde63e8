//! Sends approved calls without waiting for their callers to repeat them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinHandle;

use crate::call::Service;
use crate::guard::approval::{self, Arguments};
use crate::store::{self, query_as};
use crate::upstream::Caller;

/// How often a server looks for approved calls.
pub(crate) const ROUND: Duration = Duration::from_secs(1);
/// How long it leaves a caller's calls alone after it could not send them.
const REST: Duration = Duration::from_secs(30);

/// Starts to send the approved calls of the one caller that this server has.
pub(crate) fn start(service: &Arc<Service>, caller: &Arc<Caller>) {
    let mut held = service.api.approvals.iter().flat_map(|rule| rule.operations);
    // A caller who can have nothing held has no reason to open the store.
    if held.any(|&position| caller.catalogue.offers(&service.api.operations[position])) {
        let caller = caller.clone();
        let find_caller = move |key| std::future::ready((key == caller.key).then(|| caller.clone()));
        tokio::spawn(keep_sending(service.clone(), find_caller));
    }
}

/// Runs for as long as the server does. `find_caller` gives the caller of a key, with their
/// permissions as they are now, if this server has their credential.
pub(crate) async fn keep_sending<F>(service: Arc<Service>, find_caller: impl Fn(String) -> F)
where
    F: Future<Output = Option<Arc<Caller>>>,
{
    let mut busy: HashMap<String, JoinHandle<()>> = HashMap::new();
    while !service.api.approvals.is_empty() {
        tokio::time::sleep(ROUND).await;
        busy.retain(|_, task| !task.is_finished());
        // A fault of the store is told to the calls that need it.
        for key in approval::due(&service.store).await.unwrap_or_default() {
            if !busy.contains_key(&key)
                && let Some(caller) = find_caller(key.clone()).await
            {
                // One caller's slow call must not hold up another's.
                let service = service.clone();
                let task = tokio::spawn(async move {
                    if !send(&service, &caller).await.unwrap_or(false) {
                        tokio::time::sleep(REST).await;
                    }
                });
                busy.insert(key, task);
            }
        }
    }
}

/// Sends `caller`'s approved calls in the order in which they were held, each through every check
/// of a new call. Returns false if one of those that the caller may make could not leave.
pub(crate) async fn send(service: &Arc<Service>, caller: &Arc<Caller>) -> store::Result<bool> {
    let select = query_as(
        "SELECT id, operation, arguments FROM approvals
             WHERE state = 'approved' AND caller = $1 AND expires_at > $2 ORDER BY held_at",
    );
    let approved: Vec<(String, String, String)> =
        service.store.all(select.bind(&caller.key).bind(store::now())).await?;
    let mut all_left = true;
    for (id, operation_id, arguments) in approved {
        // Another server may have the grant that this one lacks.
        if caller.catalogue.get(&operation_id).is_none() {
            continue;
        }
        let call = service.store.parse::<Arguments>(&arguments)?.into_call(operation_id, id.clone());
        // The store keeps the outcome for the caller's repeat.
        service.call(caller, call).await.ok();
        let hold = approval::find(&service.store, &id, None).await?;
        all_left &= hold.is_none_or(|hold| hold.state != approval::State::Approved);
    }
    Ok(all_left)
}
