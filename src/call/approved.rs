//! Sends approved calls without waiting for their callers to repeat them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::task::JoinHandle;

use crate::call::Service;
use crate::guard::approval;
use crate::request::Call;
use crate::store::{self, query_as};
use crate::upstream::Caller;

/// How often a server looks for approved calls.
pub(crate) const ROUND: Duration = Duration::from_secs(1);
/// How long it leaves a caller's calls alone after it could not send them.
const REST: Duration = Duration::from_secs(30);

/// What is stored of a held call, so that it can be made again.
#[derive(Serialize, Deserialize)]
pub(crate) struct Arguments {
    params: Map<String, Value>,
    body: Option<Value>,
    idempotency_key: Option<String>,
}

impl Arguments {
    pub fn of(call: &Call) -> Self {
        Arguments {
            params: call.params.clone(),
            body: call.body.clone(),
            idempotency_key: call.idempotency_key.clone(),
        }
    }
}

impl Service {
    /// Starts to send the approved calls of the one caller that this server has.
    pub(crate) fn start_sending_approved(self: &Arc<Self>, caller: &Arc<Caller>) {
        let mut held = self.api.approvals.iter().flat_map(|rule| rule.operations);
        // A caller who can have nothing held has no reason to open the store.
        if held.any(|&position| caller.catalogue.offers(&self.api.operations[position])) {
            let caller = caller.clone();
            let find_caller = move |key| std::future::ready((key == caller.key).then(|| caller.clone()));
            tokio::spawn(self.clone().keep_sending_approved(find_caller));
        }
    }

    /// Runs for as long as the server does. `find_caller` gives the caller of a key, with their
    /// permissions as they are now, if this server has their credential.
    pub(crate) async fn keep_sending_approved<F>(self: Arc<Self>, find_caller: impl Fn(String) -> F)
    where
        F: Future<Output = Option<Arc<Caller>>>,
    {
        let mut busy: HashMap<String, JoinHandle<()>> = HashMap::new();
        while !self.api.approvals.is_empty() {
            tokio::time::sleep(ROUND).await;
            busy.retain(|_, task| !task.is_finished());
            // A fault of the store is told to the calls that need it.
            for key in approval::due(&self.store).await.unwrap_or_default() {
                if !busy.contains_key(&key)
                    && let Some(caller) = find_caller(key.clone()).await
                {
                    // One caller's slow call must not hold up another's.
                    let service = self.clone();
                    let task = tokio::spawn(async move {
                        if !service.send_approved(&caller).await.unwrap_or(false) {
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
    pub(crate) async fn send_approved(self: &Arc<Self>, caller: &Arc<Caller>) -> store::Result<bool> {
        let select = query_as(
            "SELECT id, operation, arguments FROM approvals
             WHERE state = 'approved' AND caller = $1 AND expires_at > $2 ORDER BY held_at",
        );
        let approved: Vec<(String, String, String)> =
            self.store.all(select.bind(&caller.key).bind(store::now())).await?;
        let mut all_left = true;
        for (id, operation_id, arguments) in approved {
            // Another server may have the grant that this one lacks.
            if caller.catalogue.get(&operation_id).is_none() {
                continue;
            }
            let Arguments { params, body, idempotency_key } = self.store.parse(&arguments)?;
            let call =
                Call { operation_id, params, body, idempotency_key, approval: Some(id.clone()), ..Call::default() };
            self.call(caller, call).await;
            let hold = approval::find(&self.store, &id, None).await?;
            all_left &= hold.is_none_or(|hold| hold.state != approval::State::Approved);
        }
        Ok(all_left)
    }
}
