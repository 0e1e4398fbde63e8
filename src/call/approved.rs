//! Sends approved calls without waiting for their callers to repeat them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinHandle;

use crate::call::Service;
use crate::guard::approval::{self, Approved};
use crate::store;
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
        let shared = (service.clone(), caller.clone());
        let find_caller = move |key: String| {
            let (service, caller) = shared.clone();
            async move {
                let current = service.current(&caller).await;
                if current.is_err() {
                    tokio::time::sleep(REST).await;
                }
                current.ok().filter(|current| current.key == key)
            }
        };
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
        approval::cancel_disconnected(&service.store).await.ok();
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
    let mut all_left = true;
    for Approved { id, operation, .. } in
        approval::approved(&service.store, &caller.key).await?.into_iter().filter(|hold| hold.is_for(caller))
    {
        // One at a time, since each may be large.
        if let Some(arguments) = approval::arguments(&service.store, &id).await? {
            // The store keeps the outcome for the caller's repeat.
            service.call(caller, arguments.into_call(operation, id.clone())).await.ok();
            all_left &= approval::arguments(&service.store, &id).await?.is_none();
        }
    }
    Ok(all_left)
}
