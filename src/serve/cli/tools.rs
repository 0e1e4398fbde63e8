//! The tools as subcommands. They make a tool's arguments and run the tool's own code.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value, json};

use super::error::Error;
use super::values::assignment;
use crate::call::Answer;
use crate::call::Service;
use crate::request::{Output, add_value};
use crate::serve::settings::read_text;
use crate::table::BodyKind;
use crate::text::printable;
use crate::tools::script::{Places, ScriptTool};
use crate::tools::{self, Input};
use crate::upstream::Caller;

#[derive(clap::Args)]
pub(super) struct Search {
    /// What the operation does; nothing browses
    query: Vec<String>,
    /// Only operations with this tag
    #[arg(long)]
    tag: Option<String>,
    /// Only operations with this HTTP method
    #[arg(long)]
    method: Option<String>,
    /// How many to show [default: 10]
    #[arg(long)]
    limit: Option<usize>,
    /// How many to skip
    #[arg(long)]
    offset: Option<usize>,
}

#[derive(clap::Args)]
pub(super) struct Describe {
    /// An id, or an alias such as 'GET /pets/{id}'
    operation_id: String,
    /// Opens a part that was folded away
    #[arg(long)]
    part: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct Call {
    /// An id, or an alias such as 'GET /pets/{id}'
    operation_id: String,
    /// The parameters, as a JSON object
    #[arg(long, value_name = "JSON")]
    params: Option<String>,
    /// One parameter. Repeat a name for a list
    #[arg(long, short, value_name = "NAME=VALUE", value_parser = assignment)]
    param: Vec<(String, String)>,
    /// The body, as JSON or as the text that the operation takes
    #[arg(long, value_name = "JSON")]
    body: Option<String>,
    /// Reads the body from a file
    #[arg(long, value_name = "FILE", conflicts_with = "body")]
    body_file: Option<PathBuf>,
    /// Uploads a file as a field of the body. Repeatable
    #[arg(long, value_name = "FIELD=FILE", value_parser = assignment)]
    file: Vec<(String, String)>,
    /// An identical write is replayed, not sent; a new key sends it again
    #[arg(long, value_name = "KEY")]
    idempotency_key: Option<String>,
    /// Keeps only these fields of the answer
    #[arg(long, value_name = "A,B.C")]
    fields: Option<String>,
    /// Reads on in a long answer
    #[arg(long)]
    cursor: Option<String>,
    /// Reads up to this many pages of a list as one
    #[arg(long, value_name = "N")]
    pages: Option<usize>,
    /// Saves the answer, which may be a file, instead of printing it
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(super) struct Script {
    /// The body of an async JavaScript function
    file: PathBuf,
    /// Makes the reads, and only lists the writes
    #[arg(long)]
    dry_run: bool,
    /// A finished script is replayed, not run; a new key runs it again
    #[arg(long, value_name = "KEY")]
    idempotency_key: Option<String>,
}

impl Script {
    pub async fn run(self, service: &Arc<Service>, caller: &Arc<Caller>) -> Result<ExitCode, Error> {
        let code = read_text("script", &self.file)?;
        let arguments = json!({"code": code, "dry_run": self.dry_run, "idempotency_key": self.idempotency_key});
        let answer = ScriptTool::Any.run(&Places::default(), service, caller, input(arguments)).await;
        print(answer.unwrap_or_else(|refusal| refusal))
    }
}

impl Search {
    pub fn run(self, caller: &Caller) -> Result<ExitCode, Error> {
        let Search { query, tag, method, limit, offset } = self;
        let arguments =
            json!({"query": query.join(" "), "tag": tag, "method": method, "limit": limit, "offset": offset});
        print(tools::search::run(&caller.catalogue, input(arguments)).unwrap_or_else(|refusal| refusal))
    }
}

impl Describe {
    pub fn run(self, service: &Service, caller: &Caller) -> Result<ExitCode, Error> {
        let arguments = json!({"operation_id": self.operation_id, "part": self.part});
        print(tools::describe::run(service, caller, input(arguments)).unwrap_or_else(|refusal| refusal))
    }
}

impl Call {
    pub async fn run(self, service: &Arc<Service>, caller: &Arc<Caller>) -> Result<ExitCode, Error> {
        let arguments = json!({
            "operation_id": self.operation_id,
            "params": self.params,
            "body": self.whole_body(caller)?,
            "idempotency_key": self.idempotency_key,
            "fields": self.fields,
            "cursor": self.cursor,
            "pages": self.pages,
        });
        let mut call = match tools::call::arguments(tools::call::NAME, input(arguments)) {
            Ok(call) => call,
            Err(refusal) => return print(refusal),
        };
        for (name, value) in self.param {
            add_value(call.params.entry(name).or_insert(Value::Null), value.into());
        }
        call.output = self.output.map(|path| Output::anywhere(path).into());
        print(service.call(caller, call).await.unwrap_or_else(Answer::from))
    }

    fn whole_body(&self, caller: &Caller) -> Result<Value, Error> {
        let preferred = caller.catalogue.get(&self.operation_id).and_then(|operation| operation.bodies.first());
        let body = match (&self.body, &self.body_file) {
            (_, Some(path)) if preferred.is_some_and(|media| media.kind == BodyKind::Binary) => file(path)?,
            (_, Some(path)) => read_text("--body-file", path)?.into(),
            (text, None) => text.clone().into(),
        };
        if self.file.is_empty() {
            return Ok(body);
        }
        let mut fields = object("with --file, the body", body.as_str().unwrap_or("{}"))?;
        for (name, path) in &self.file {
            add_value(fields.entry(name).or_insert(Value::Null), file(path.as_ref())?);
        }
        Ok(fields.into())
    }
}

/// A local file as a call carries one. Only a person at the command line can do this.
fn file(path: &Path) -> Result<Value, Error> {
    let bytes = std::fs::read(path).map_err(|cause| Error::Unreadable { path: path.into(), cause })?;
    Ok(
        json!({"filename": path.file_name().unwrap_or_default().to_string_lossy(), "base64": BASE64_STANDARD.encode(bytes)}),
    )
}

/// The object that `text` is. An error calls it `what`.
pub(super) fn object(what: &'static str, text: &str) -> Result<Map<String, Value>, Error> {
    match crate::json::parse(text).map_err(|cause| Error::NotJson { what, cause })? {
        Value::Object(members) => Ok(members),
        _ => Err(Error::NotAnObject { what }),
    }
}

fn input(arguments: Value) -> Input {
    Input::new(rmcp::model::object(arguments))
}

/// Standard output gets the API's exact bytes, unless it is a terminal, where they could be commands.
pub(super) fn print(answer: Answer) -> Result<ExitCode, Error> {
    let mut output = std::io::stdout();
    let written = match (answer.is_error, output.is_terminal()) {
        (true, _) => writeln!(std::io::stderr(), "{}", printable(&answer.text)),
        (false, true) => writeln!(output, "{}", printable(answer.text.trim_end())),
        (false, false) => output.write_all(answer.text.as_bytes()).and_then(|()| output.flush()),
    };
    if written.is_ok() {
        answer.receipt.confirm();
    }
    if !answer.notice.is_empty() {
        eprintln!("{}", printable(&Value::Object(answer.notice).to_string()));
    }
    match written {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(Error::Output(error)),
        _ => Ok(if answer.is_error { ExitCode::FAILURE } else { ExitCode::SUCCESS }),
    }
}
