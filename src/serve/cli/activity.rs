//! The `activity` subcommand.

use chrono::{DateTime, NaiveDate, NaiveTime};

use crate::guard::activity::{self, Filter, Outcome, Record, Text};
use crate::store::{self, Store};
use crate::table::Api;
use crate::text::terminal;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct Command {
    /// Only calls of this operation, or of those whose ids hold this text
    #[arg(long, value_name = "ID")]
    operation: Option<String>,
    /// Only calls made with the credential of this name, or with those whose names hold this text
    #[arg(long, value_name = "NAME")]
    credential: Option<String>,
    /// Only the calls of this run of a script
    #[arg(long, value_name = "ID")]
    script: Option<String>,
    /// Only calls that ended this way
    #[arg(long)]
    outcome: Option<Outcome>,
    /// Only writes
    #[arg(long)]
    writes: bool,
    /// Only calls from this time on: 15m, 2h or 7d ago, a date in UTC, or an RFC 3339 time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<i64>,
    /// Only calls older than the one with this id
    #[arg(long, value_name = "ID")]
    before: Option<String>,
    /// The most calls to show
    #[arg(long, value_name = "N", default_value_t = 1000)]
    limit: u32,
    /// Show inputs and outputs, where a server with --log-payloads kept them
    #[arg(long)]
    payloads: bool,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

impl Command {
    /// The text to print.
    pub async fn run(self, api: &Api, store: &Store) -> store::Result<String> {
        let operation =
            self.operation.map(|name| match api.names.binary_search_by_key(&name.as_str(), |(name, _)| name) {
                Ok(at) => Text::OneOf(vec![api.operations[api.names[at].1].id.to_owned()]),
                Err(_) => Text::Holding(name),
            });
        let Self { credential, script, outcome, since, before, .. } = self;
        let mut filter =
            Filter { credential: credential.clone().map(|name| Text::OneOf(vec![name])), ..Filter::default() };
        // A whole name stands for that credential alone, even if it is part of another's.
        if credential.is_some() && activity::list(store, &filter, 1, false).await?.is_empty() {
            filter.credential = credential.map(Text::Holding);
        }
        let filter =
            Filter { operation, script, outcome, writes: self.writes.then_some(true), since, before, ..filter };
        let mut records = activity::list(store, &filter, self.limit.saturating_add(1), self.payloads).await?;
        if records.len() > self.limit as usize {
            records.pop();
            let last = records.last().map(|last| format!("--before {} or ", last.id));
            eprintln!("There are older calls: see them with {}a higher --limit.", last.unwrap_or_default());
        }
        Ok(match records.as_slice() {
            records if self.json => terminal::json(&records),
            [] => "No call on record matches.".into(),
            records => table(records),
        })
    }
}

fn table(records: &[Record]) -> String {
    let heading = ["TIME", "CREDENTIAL", "OPERATION", "OUTCOME", "STATUS", "MS", "SENT", "RECEIVED", "NOTE"];
    let rows = records.iter().map(|record| {
        let facts = &record.facts;
        let notes = [
            (record.count > 1).then(|| format!("{} calls", record.count)),
            facts.error.clone(),
            facts.approval_id.as_ref().map(|id| format!("approval {id}")),
            facts.script.as_ref().map(|id| format!("script {id}")),
            facts.assistant.as_ref().map(|name| format!("through {name}")),
        ];
        [
            record.time.clone(),
            record.credential.clone(),
            record.operation.clone(),
            record.decision.map_or(record.outcome.name().into(), |end| format!("held, {}", end.name())),
            facts.status.map_or("-".into(), |status| status.to_string()),
            facts.duration_ms.to_string(),
            facts.request_bytes.to_string(),
            facts.response_bytes.to_string(),
            notes.into_iter().flatten().collect::<Vec<_>>().join("; "),
        ]
    });
    let mut lines = terminal::columns(heading, rows);
    for (line, record) in lines[1..].iter_mut().zip(records) {
        if let Some(payloads) = &record.payloads {
            let output = payloads.output.as_deref().unwrap_or("-");
            *line += &format!("\n    input:  {}", terminal::line(&payloads.input.to_string()));
            *line += &format!("\n    output: {}", terminal::line(output));
        }
    }
    lines.join("\n")
}

fn parse_time(text: &str) -> Result<i64, &'static str> {
    let ago = humantime::parse_duration(text).ok().and_then(|ago| i64::try_from(ago.as_millis()).ok());
    ago.map(|ago| store::now() - ago)
        .or_else(|| Some(DateTime::parse_from_rfc3339(text).ok()?.timestamp_millis()))
        .or_else(|| Some(text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN).and_utc().timestamp_millis()))
        .ok_or("expected a time such as 15m, 2h, 7d, 2027-01-31 or 2027-01-31T09:00:00Z")
}
