//! `run_script`: JavaScript that makes many calls, each of which takes the one call path.
//!
//! The script runs in a child process ([`engine`]) that can only talk to its parent. They take turns: the
//! parent tells it one answer, and it asks for more until it has nothing left to do. So a script is a
//! function of the answers that it was told, and telling them again in order resumes it.

mod calls;
mod child;
mod engine;
mod limits;
mod places;
mod protocol;
mod report;
mod run;
mod sandbox;
mod step;

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{Tool, ToolAnnotations};
use tokio::time::Instant;

pub use engine::enter_script_engine;
pub(crate) use places::Places;

use super::input::{self, Input};
use crate::call::{Answer, Service};
use crate::catalogue::Catalogue;
use crate::guard::Stop;
use crate::guard::replay::{Past, Record};
use crate::table::Operation;
use crate::upstream::Caller;
use limits::Limit;
use run::{Run, Writes};

const INTERFACE: &str = r#"`code` is the body of an async JavaScript function, and what it returns is the answer. Use it for many calls, all pages, waiting, or to boil down a long answer.
- await call(id, {params, body, fields}) gives the parsed body. An error throws, with .status and .body.
- for await (const x of items(id, {params})) gives every item of every page.
- await sleep(ms), console.log(), toBase64(text), fromBase64(data). No fetch, files or imports.
Integers past 2^53 are BigInt. Limits: 1000 calls, 8 at once, 120 s, 5 CPU s, 64 MiB."#;

const RESUMING: &str = "If a script that wrote stops early (held, failed, out of time), run the same code again: it goes on from there and makes no write twice.";

/// How often an attempt that was displaced looks whether the other has ended.
const PAUSE: Duration = Duration::from_millis(50);

input::arguments! {
    struct Arguments {
        code: String,
        /// Makes the reads, and only lists the writes
        dry_run: Option<bool>,
        /// A finished script is replayed. A new key runs it again
        idempotency_key: Option<String>,
    }
}

/// A tool that runs scripts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ScriptTool {
    Any,
    /// Where reads and writes have tools of their own, so that a client can allow the reads.
    Reads,
}

impl ScriptTool {
    pub const ALL: [ScriptTool; 2] = [ScriptTool::Any, ScriptTool::Reads];

    pub fn name(self) -> &'static str {
        match self {
            ScriptTool::Any => "run_script",
            ScriptTool::Reads => "read_script",
        }
    }

    pub(super) fn tool(self, catalogue: &Catalogue) -> Tool {
        let (writes, mut schema) = (self.may_write(catalogue), input::schema::<Arguments>());
        let (title, description) = match self {
            ScriptTool::Any => ("Run a script", format!("{INTERFACE}\n{RESUMING}")),
            ScriptTool::Reads => ("Run a script that reads", format!("{INTERFACE}\nIt cannot write.")),
        };
        if let (ScriptTool::Reads, Some(properties)) = (self, schema["properties"].as_object_mut()) {
            properties.retain(|name, _| name == "code");
        }
        Tool::new(self.name(), description, schema)
            .with_title(title)
            .with_annotations(ToolAnnotations::new().read_only(!writes).destructive(writes))
    }

    pub async fn run(
        self,
        places: &Places,
        service: &Arc<Service>,
        caller: &Arc<Caller>,
        mut input: Input,
    ) -> Result<Answer, Answer> {
        let Arguments { code, dry_run, idempotency_key } = Arguments::read(&mut input);
        if code.len() > limits::CODE_BYTES {
            input.fault(format!("code: may have {} bytes at most", limits::CODE_BYTES));
        }
        input.finish(self.name())?;
        let writes = match self.may_write(&caller.catalogue) {
            false => Writes::Refused,
            true if dry_run == Some(true) => Writes::Listed,
            true => Writes::Sent,
        };
        // Without a token, each of its calls says why.
        let caller = &service.current(caller).await.unwrap_or_else(|_| caller.clone());
        let _place = places.take(&caller.key).await?;
        let deadline = Instant::now() + limits::TIME;
        let mut was_displaced = false;
        while Instant::now() < deadline {
            let mut record = Record::new(&service.store, caller, &code, idempotency_key.as_deref());
            // A store that is away stops no read, and the first write finds any record that was missed.
            let past = match writes == Writes::Sent && service.store.exists() {
                true => record.open(was_displaced).await.ok(),
                false => None,
            };
            match past.unwrap_or(Past::Steps(Vec::new())) {
                Past::Steps(steps) => {
                    match Run::new(service, caller, writes, record, &steps)?.run(&code, deadline).await {
                        Some(answer) => return Ok(answer),
                        None => was_displaced = true,
                    }
                }
                Past::Running => tokio::time::sleep(PAUSE).await,
                Past::Finished { answer, at, is_stale } => return Ok(report::repeat(&answer, at, is_stale)),
                Past::KeyTaken => return Err(Stop::key_taken().into()),
                Past::OtherAccount => return Err(report::other_account()),
                Past::OtherGrant => return Err(report::other_grant()),
            }
        }
        Err(Answer::error(format!("{} Another attempt is running the same script.", Limit::Time)))
    }

    fn may_write(self, catalogue: &Catalogue) -> bool {
        self == ScriptTool::Any && catalogue.operations().any(Operation::writes)
    }
}
