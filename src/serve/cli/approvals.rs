//! The `approvals` subcommand.

use std::time::{Duration, Instant};

use super::error::Error;
use crate::call::approved;
use crate::guard::activity::{self, Filter, Outcome};
use crate::guard::approval::{self, Decision, Hold, State};
use crate::store::{self, Store};
use crate::text::terminal::{self, line};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Shows each waiting call as it will be sent
    List {
        /// Also show the calls that were lately sent or denied
        #[arg(long)]
        all: bool,
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Lets a call go
    Approve {
        /// Its approval id
        id: String,
    },
    /// Stops a call, and any identical one for a day
    Deny {
        /// Its approval id
        id: String,
    },
}

impl Command {
    /// The text to print.
    pub async fn run(self, store: &Store) -> Result<String, Error> {
        match self {
            Self::List { all, json } => Ok(match approval::list(store, None, all).await?.as_slice() {
                holds if json => terminal::json(&holds),
                [] => "No call waits for approval.".into(),
                holds => holds.iter().map(show).collect::<Vec<_>>().join("\n\n"),
            }),
            Self::Approve { id } => {
                let hold = decide(store, &id, Decision::Approve).await?;
                Ok(format!("{}\n\n{}", show(&hold), delivery(store, &hold).await?))
            }
            Self::Deny { id } => {
                let hold = decide(store, &id, Decision::Deny).await?;
                Ok(format!("Denied. The same call is refused until {}.", hold.expires_at))
            }
        }
    }
}

/// The hold as the decision leaves it, with its request.
async fn decide(store: &Store, id: &str, decision: Decision) -> Result<Hold, Error> {
    let find = async || approval::find(store, id, None).await?.ok_or_else(|| Error::UnknownHold(id.into()));
    let request = find().await?.request;
    let person = std::env::var("USER").unwrap_or_else(|_| "the command line".into());
    let decided = approval::decide(store, id, None, decision, &person).await?;
    let hold = find().await?;
    match decided {
        true => Ok(Hold { request, ..hold }),
        false => Err(Error::AlreadyDecided { id: id.into(), state: hold.state.name() }),
    }
}

/// Watches whether a running server takes the call, since only that shows that there is one.
async fn delivery(store: &Store, hold: &Hold) -> store::Result<String> {
    let deadline = Instant::now() + approved::ROUND * 3;
    let filter =
        Filter { caller: Some(hold.caller.clone()), operation: Some(hold.operation.clone()), ..Filter::default() };
    let attempt = loop {
        tokio::time::sleep(Duration::from_millis(100)).await;
        let mut latest = activity::list(store, &filter, 100, false).await?.into_iter();
        let attempt = latest.find(|record| record.facts.approval_id.as_ref() == Some(&hold.id) && !record.held);
        if Instant::now() > deadline
            || attempt.as_ref().is_some_and(|record| record.facts.status.is_some() || record.facts.error.is_some())
        {
            break attempt;
        }
    };
    let later = format!(
        "It will be sent when the caller repeats it, or when such a server can send it, until {}.",
        hold.expires_at
    );
    Ok(match attempt.map(|record| (record.outcome, record.facts.status, record.facts.error)) {
        Some((_, Some(status), _)) => {
            format!("Approved. A running server sent it, and the API answered {status}.")
        }
        Some((Outcome::Unknown, _, Some(error))) => {
            format!("Approved. A running server sent it, and its outcome is unknown: {}", line(&error))
        }
        Some((Outcome::Unknown, ..)) => {
            "Approved. A running server sent it, and has no answer so far. See `activity`.".into()
        }
        Some((.., error)) => {
            format!("Approved. A running server could not send it: {}\n{later}", line(&error.unwrap_or_default()))
        }
        None => {
            format!(
                "Approved, and not sent yet: no server with the caller's credential and grant took it, or an earlier call is still on its way.\n{later}"
            )
        }
    })
}

fn show(hold: &Hold) -> String {
    let Hold { id, operation, credential, held_at, expires_at, .. } = hold;
    let mut lines = vec![
        format!("{id}  {}  {operation}  from {credential}", hold.state.name()),
        format!("  held at {held_at}: {}", hold.reason),
    ];
    if matches!(hold.state, State::Pending | State::Approved) {
        lines.push(format!("  expires at {expires_at}"));
    }
    lines.extend(hold.decided_by.iter().map(|person| format!("  decided by {person}")));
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
