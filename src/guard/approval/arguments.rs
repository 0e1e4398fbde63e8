//! A held call in the store.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::request::{Call, InScript};

/// What is stored of a held call, so that it can be made again.
#[derive(Serialize, Deserialize)]
pub(crate) struct Arguments {
    params: Map<String, Value>,
    body: Option<Value>,
    idempotency_key: Option<String>,
    script: Option<String>,
}

impl Arguments {
    pub fn of(call: &Call) -> Self {
        Arguments {
            params: call.params.clone(),
            body: call.body.clone(),
            idempotency_key: call.idempotency_key.clone(),
            script: call.script.as_ref().map(|script| script.id.clone()),
        }
    }

    /// The call that carries out an approval.
    pub fn into_call(self, operation_id: String, approval: String) -> Call {
        let Arguments { params, body, idempotency_key, script } = self;
        let script = script.map(|id| InScript { id, may_repeat: false });
        Call { operation_id, params, body, idempotency_key, script, approval: Some(approval), ..Call::default() }
    }
}
