//! Names the records behind a held call's ids, through the reads that config gives.
//!
//! They are read when a person looks, so that the name is the record's of now. They are the person's reads and
//! not the assistant's, so they are neither logged nor taken for a read between two writes.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::Value;

use super::Service;
use crate::guard::approval::readable::{self, Record, Shown};
use crate::guard::approval::{self, Arguments, Hold};
use crate::guard::secrets;
use crate::request::Call;
use crate::table::Lookup;
use crate::text::excerpt;
use crate::upstream::{Caller, Content};

const MOST_IDS: usize = 20;
const AT_ONCE: usize = 5;
/// A person waits for this, and can do without it.
const PATIENCE: Duration = Duration::from_secs(4);

/// [`refresh`] for a list of holds, a few at a time.
pub(crate) async fn refresh_all(service: &Service, mut holds: Vec<(&Caller, &mut Hold)>) {
    let began = Instant::now();
    while !holds.is_empty() && began.elapsed() < PATIENCE {
        let mut batch = Vec::new();
        for (caller, hold) in holds.drain(..AT_ONCE.min(holds.len())) {
            batch.push(refresh(service, caller, hold));
        }
        join_all(batch).await;
    }
}

/// Brings the `records` of an open hold up to date, as far as `caller` may read them.
pub(crate) async fn refresh(service: &Service, caller: &Caller, hold: &mut Hold) {
    let Some(arguments) = hold.arguments.as_ref().filter(|_| hold.state.is_open() && hold.caller == caller.key) else {
        return;
    };
    let fields = readable::of(service.api, caller.catalogue.get(&hold.operation), hold).fields;
    let mut reads = Vec::new();
    for field in &fields {
        if let (Some(lookup), Shown::Text(id), ..MOST_IDS) = (field.lookup, &field.value, reads.len()) {
            let unknown = || Record { field: lookup.field.join("."), id: id.clone(), name: None, is_gone: false };
            reads.push(read(service, caller, lookup, arguments, field.record.cloned().unwrap_or_else(unknown)));
        }
    }
    let records = join_all(reads).await;
    if records != hold.records {
        hold.records = records;
        // Without it, only a later view lacks the names.
        approval::keep_records(&service.store, hold).await.ok();
    }
}

/// The record as the API has it now, or as it was `known` if the API does not say.
async fn read(service: &Service, caller: &Caller, lookup: &Lookup, held: &Arguments, known: Record) -> Record {
    let operation = &service.api.operations[lookup.operation];
    let mut call = Call { operation_id: operation.id.into(), ..Call::default() };
    let required = operation.parameters.iter().filter(|parameter| parameter.required);
    call.params.extend(required.filter_map(|it| Some((it.key.into(), held.params.get(it.key)?.clone()))));
    call.params.insert(lookup.parameter.into(), known.id.clone().into());
    let Ok((operation, request)) = service.admit(caller, &mut call) else { return known };
    let fetch = secrets::fetch(&service.upstream, caller, operation, &request, None);
    let Ok(Ok(reply)) = tokio::time::timeout(PATIENCE, Box::pin(fetch)).await else { return known };
    match (reply.failed, &reply.content) {
        (false, Content::Text(text)) => Record { name: name(text, lookup), is_gone: false, ..known },
        _ => Record { is_gone: matches!(reply.status, 404 | 410), ..known },
    }
}

fn name(answer: &str, lookup: &Lookup) -> Option<String> {
    let part = |pointer: &&str| match crate::json::parse(crate::json::at(answer, pointer)?).ok()? {
        Value::String(text) if !text.is_empty() => Some(excerpt(&text).into_owned()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    };
    let parts: Vec<_> = lookup.show.iter().filter_map(part).collect();
    (!parts.is_empty()).then(|| parts.join(" · "))
}
