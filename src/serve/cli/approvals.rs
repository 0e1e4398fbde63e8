//! The `approvals` subcommand.

use std::time::{Duration, Instant};

use super::error::Error;
use crate::call::{approved, lookup};
use crate::guard::approval::{self, Decision, Delivery, Hold, Progress, Selection, readable};
use crate::request::Compiled;
use crate::serve::settings::Settings;
use crate::store::{self, Store};
use crate::table::{Api, Effect};
use crate::text::terminal::{self, line};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Shows each waiting call as it will be sent
    List {
        /// Also show the calls that were lately sent, denied or cancelled, and what came of them
        #[arg(long)]
        all: bool,
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Lets calls go
    Approve {
        /// Their approval ids
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Stops calls, and any identical ones for a day
    Deny {
        /// Their approval ids
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
}

impl Command {
    /// The text to print.
    pub async fn run(self, api: &'static Compiled, settings: &Settings, store: &Store) -> Result<String, Error> {
        let mut blocks = Vec::new();
        match self {
            Self::List { all, json } => {
                let selection = Selection { is_open: (!all).then_some(true), ..Selection::default() };
                let mut holds = approval::list(store, selection).await?;
                name_records(api, settings, &mut holds).await;
                match holds.as_slice() {
                    holds if json => blocks.push(terminal::json(&holds)),
                    [] => blocks.push("No call waits for approval.".into()),
                    holds => blocks.extend(holds.iter().map(|hold| show(api, hold))),
                }
            }
            Self::Approve { ids } => {
                let holds = decide(store, &ids, Decision::Approve).await?;
                let deadline = Instant::now() + approved::ROUND * 3;
                for hold in holds {
                    blocks.extend([show(api, &hold), delivery(store, &hold, deadline).await?]);
                }
            }
            Self::Deny { ids } => {
                let holds = decide(store, &ids, Decision::Deny).await?;
                let until = |hold: &Hold| format!("Denied. The same call is refused until {}.", hold.expires_at);
                blocks.extend(holds.iter().map(until));
            }
        }
        Ok(blocks.join("\n\n"))
    }
}

/// Only for the calls of the credential that this command has, if it has one.
async fn name_records(api: &'static Compiled, settings: &Settings, holds: &mut [Hold]) {
    if api.approvals.iter().any(|rule| !rule.lookups.is_empty())
        && let Ok(service) = settings.service(api)
        && let Ok(caller) = settings.local_caller(&service)
    {
        lookup::refresh_all(&service, holds.iter_mut().map(|hold| (&caller, hold)).collect()).await;
    }
}

/// The holds as the decision leaves them, with their requests. A wrong id stops it before any is decided.
async fn decide(store: &Store, ids: &[String], decision: Decision) -> Result<Vec<Hold>, Error> {
    let find = async |id: &str| approval::find(store, id).await?.ok_or_else(|| Error::UnknownHold(id.into()));
    let too_late = |hold: Hold| Error::AlreadyDecided { id: hold.id, state: hold.state.name() };
    let mut holds = Vec::new();
    for id in ids {
        let hold = find(id).await?;
        if !decision.applies_to(hold.state) {
            return Err(too_late(hold));
        }
        holds.push(hold);
    }
    let person = std::env::var("USER").unwrap_or_else(|_| "the command line".into());
    for hold in &mut holds {
        let took_effect = approval::decide(store, hold, decision, &person).await?;
        let now = find(&hold.id).await?;
        if !took_effect {
            return Err(too_late(now));
        }
        *hold = Hold { request: hold.request.take(), arguments: hold.arguments.take(), ..now };
    }
    Ok(holds)
}

/// Watches whether a running server takes the call, since only that shows that there is one.
async fn delivery(store: &Store, hold: &Hold, deadline: Instant) -> store::Result<String> {
    let delivery = loop {
        let delivery = approval::find(store, &hold.id).await?.map(|now| now.delivery).unwrap_or_default();
        if Instant::now() > deadline || delivery.outcome.is_some_and(|outcome| outcome != Progress::Sending) {
            break delivery;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    };
    let later = format!(
        "It will be sent when the caller repeats it, or when such a server can send it, until {}.",
        hold.expires_at
    );
    Ok(match (outcome(&delivery), delivery.outcome) {
        (Some(words), Some(Progress::Unsent)) => format!("Approved. A running server {}\n{later}", line(&words)),
        (Some(words), _) => format!("Approved. A running server {}.", line(&words)),
        (None, _) => format!(
            "Approved, and not sent yet: no server with the caller's credential and grant took it, or an earlier call is still on its way.\n{later}"
        ),
    })
}

/// What a server did with an approved call, if one has tried to send it.
fn outcome(delivery: &Delivery) -> Option<String> {
    let cause = match (delivery.status, &delivery.error) {
        (Some(status), _) => format!("the API answered {status}"),
        (None, error) => error.as_deref().unwrap_or("it stopped before the API answered").into(),
    };
    Some(match delivery.outcome? {
        Progress::Sending => "sent it, and has no answer so far".into(),
        Progress::Ok => format!("sent it, and {cause}"),
        Progress::Error => format!("sent it, and it was not done: {cause}"),
        Progress::Unknown => format!("sent it, and its outcome is unknown: {cause}"),
        Progress::Unsent => format!("could not send it: {cause}"),
    })
}

fn show(api: &Api, hold: &Hold) -> String {
    let Hold { id, credential, held_at, expires_at, .. } = hold;
    let operation = api.operations.iter().find(|operation| operation.id == hold.operation);
    let assistant = hold.assistant.as_ref().map(|name| format!(", through {name}")).unwrap_or_default();
    let mut lines = vec![
        format!("{id}  {}  {}  from {credential}{assistant}", hold.state.name(), hold.operation),
        format!("  held at {held_at}: {}", hold.reason),
    ];
    lines.extend(hold.script.iter().map(|script| format!("  made by the script {script}")));
    if hold.state.is_open() {
        lines.push(format!("  expires at {expires_at}"));
        let destroys = operation.is_some_and(|operation| operation.effect == Effect::Destroy);
        lines.extend(destroys.then(|| "  this cannot be undone".into()));
    }
    lines.extend(hold.decided_by.iter().map(|person| format!("  decided by {person}")));
    lines.extend(outcome(&hold.delivery).map(|words| format!("  a server {words}")));
    lines.extend(hold.answer.iter().map(|answer| format!("  the API said: {answer}")));
    lines.extend(readable::of(api, operation, hold).lines().iter().map(|text| format!("    {text}")));
    if let Some(request) = &hold.request {
        // The margin keeps a body's own lines from passing for another call's.
        let headers = request.headers.iter().map(|(name, value)| format!("{name}: {value}"));
        let body = request.body.iter().flat_map(|body| std::iter::once("").chain(body.split('\n')));
        let text = std::iter::once(format!("{} {}", request.method, request.url))
            .chain(headers)
            .chain(body.map(str::to_owned));
        lines.extend(text.map(|text| format!("  | {text}")));
    }
    lines.iter().map(|text| line(text)).collect::<Vec<_>>().join("\n")
}
