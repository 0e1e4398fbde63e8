//! A held call in the store.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::request::{Call, InScript};
use crate::store::Damaged;

/// What is stored of a held call, so that it can be made again.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Arguments {
    pub params: Map<String, Value>,
    pub body: Option<Value>,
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

    /// The values are a caller's JSON, which a derived reader could alter.
    pub(super) fn read(json: &str) -> Result<Self, Damaged> {
        let Ok(Value::Object(mut stored)) = crate::json::parse(json) else { return Err(Damaged("arguments".into())) };
        let mut take = |name: &str| stored.remove(name).filter(|value| !value.is_null());
        let text = |value: Option<Value>| value?.as_str().map(str::to_owned);
        Ok(Arguments {
            params: if let Some(Value::Object(params)) = take("params") { params } else { Map::new() },
            body: take("body"),
            idempotency_key: text(take("idempotency_key")),
            script: text(take("script")),
        })
    }

    /// The call that carries out an approval.
    pub fn into_call(self, operation_id: String, approval: String) -> Call {
        let Arguments { params, body, idempotency_key, script } = self;
        let script = script.map(|id| InScript { id, may_repeat: false });
        Call { operation_id, params, body, idempotency_key, script, approval: Some(approval), ..Call::default() }
    }
}
