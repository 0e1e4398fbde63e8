//! MCP on standard input and output, one message a line.
//!
//! Unlike rmcp's own stream transport, this one bounds a line, answers a broken one and goes on,
//! and takes the shortcut for tool calls.

use std::collections::{HashMap, HashSet, VecDeque};
use std::io;
use std::sync::Arc;

use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ErrorCode, ErrorData, ProtocolVersion, RequestId, ServerJsonRpcMessage,
    ServerResult,
};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::transport::io::{StdioReader, StdioWriter, stdio_pipes};
use rmcp::{RoleServer, ServiceExt};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::{Mutex, mpsc};
use tokio::task::{JoinError, JoinSet};

use super::{Handler, PlainCall, arguments, batch};
use crate::json::{self, reserved};

/// The largest message. It has room for a file of 24 MiB in base64.
pub(crate) const LONGEST_MESSAGE: usize = 32 << 20;

/// Why a session ended before its client did.
#[derive(Debug, thiserror::Error)]
pub(crate) enum SessionError {
    #[error(transparent)]
    Handshake(Box<ServerInitializeError>),
    #[error(transparent)]
    Crashed(JoinError),
}

/// Serves until the client closes our input.
pub(crate) async fn serve(handler: Handler) -> Result<(), SessionError> {
    let (input, writer) = stdio_pipes();
    let lines = Lines {
        input: BufReader::new(input),
        line: Vec::new(),
        overlong: false,
        output: Arc::new(Output { writer: writer.into(), awaited: Default::default(), batched: Default::default() }),
        stage: Stage::Silent,
        has_batches: false,
        for_rmcp: VecDeque::new(),
        handler: handler.clone(),
        tasks: JoinSet::new(),
    };
    match handler.serve(lines).await {
        Ok(running) => running.waiting().await.map(drop).map_err(SessionError::Crashed),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(SessionError::Handshake(error.into())),
    }
}

struct Lines {
    input: BufReader<StdioReader>,
    /// The line so far. rmcp drops a `receive` at any moment, so this outlives it.
    line: Vec<u8>,
    /// Whether the rest of the present line is being skipped.
    overlong: bool,
    output: Arc<Output>,
    stage: Stage,
    /// Whether the revision that was agreed on has batches.
    has_batches: bool,
    for_rmcp: VecDeque<ClientJsonRpcMessage>,
    handler: Handler,
    /// The answers that rmcp knows nothing of.
    tasks: JoinSet<io::Result<()>>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stage {
    /// No request has come, and rmcp would take a stray response as fatal.
    Silent,
    Started,
    /// A handshake has settled on a revision in which calls do not stand alone.
    InSession,
}

struct Output {
    writer: Mutex<StdioWriter>,
    /// The calls on the shortcut that have not been cancelled.
    awaited: std::sync::Mutex<HashSet<RequestId>>,
    /// The requests whose responses go to their batch, and not on a line of their own.
    batched: std::sync::Mutex<HashMap<RequestId, mpsc::UnboundedSender<Vec<u8>>>>,
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        if let ServerJsonRpcMessage::Response(response) = &message
            && let ServerResult::InitializeResult(agreed) = &response.result
            && agreed.protocol_version.as_str() < ProtocolVersion::V_2026_07_28.as_str()
        {
            self.stage = Stage::InSession;
            self.has_batches = batch::is_in_revision(agreed.protocol_version.as_str());
        }
        self.output.clone().write(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(message) = self.for_rmcp.pop_front() {
                return Some(message);
            }
            let room = (LONGEST_MESSAGE + 1 - self.line.len()) as u64;
            let read = (&mut self.input).take(room).read_until(b'\n', &mut self.line).await.ok()?;
            if read == 0 && self.line.is_empty() {
                while self.tasks.join_next().await.is_some() {}
                return None;
            }
            while self.tasks.try_join_next().is_some() {}
            let line = std::mem::take(&mut self.line);
            let too_long = line.len() > LONGEST_MESSAGE && !line.ends_with(b"\n");
            let skipped = std::mem::replace(&mut self.overlong, too_long);
            let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            if skipped || text.is_empty() {
                continue;
            }
            let outcome = match too_long {
                true => Err(ErrorData::invalid_request(
                    format!("The message is larger than the limit of {LONGEST_MESSAGE} bytes"),
                    None,
                )),
                false => self.take_in_line(text),
            };
            if let Err(error) = outcome {
                let refusal = ServerJsonRpcMessage::error(error, leading_id(text));
                self.tasks.spawn(self.output.clone().write(refusal));
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.writer.lock().await.flush().await
    }
}

impl Lines {
    fn take_in_line(&mut self, text: &[u8]) -> Result<(), ErrorData> {
        json::size::check(text)
            .map_err(|fault| ErrorData::invalid_request(format!("The message is too large: {fault}"), None))?;
        let messages = if self.has_batches { batch::messages(text)? } else { Vec::new() };
        if messages.is_empty() {
            return self.take_in(text);
        }
        let (sender, mut receiver) = mpsc::unbounded_channel();
        for message in messages {
            let id = leading_id(message);
            let is_request = str::from_utf8(message).is_ok_and(|text| json::at(text, "/method").is_some());
            if let Err(error) = self.take_in(message) {
                sender.send(line_of(&ServerJsonRpcMessage::error(error, id))).ok();
            } else if let Some(id) = id.filter(|_| is_request) {
                // Its task cannot have answered yet, as it runs on this thread.
                self.output.batched().insert(id, sender.clone());
            }
        }
        let output = self.output.clone();
        self.tasks.spawn(async move {
            let mut responses = Vec::new();
            while receiver.recv_many(&mut responses, usize::MAX).await > 0 {}
            match batch::join(&responses) {
                Some(line) => output.write_line(line).await,
                None => Ok(()),
            }
        });
        Ok(())
    }

    /// Starts a call on the shortcut, or leaves the message to rmcp.
    fn take_in(&mut self, text: &[u8]) -> Result<(), ErrorData> {
        let escaped = reserved::escape(text);
        let text = escaped.as_deref().unwrap_or(text);
        let needs = |call: &PlainCall| {
            if call.stands_alone() { Stage::Started } else { Stage::InSession }
        };
        if let Some(call) = PlainCall::read(text, &self.handler).filter(|call| self.stage >= needs(call)) {
            let (id, output, handler) = (call.id.clone(), self.output.clone(), self.handler.clone());
            output.awaited().insert(id.clone());
            self.tasks.spawn(async move {
                let tool = call.params.name.clone();
                let (answer, receipt) = call.answer(handler.clone()).await;
                if matches!(&answer, ServerJsonRpcMessage::Error(refusal) if refusal.error.code == ErrorCode::INVALID_PARAMS) {
                    handler.record_unknown(&tool);
                }
                // A cancelled call runs to its end, so that it is on record, and is not answered.
                let is_awaited = output.awaited().remove(&id);
                if is_awaited { output.write(answer).await.map(|()| receipt.confirm()) } else { Ok(()) }
            });
            return Ok(());
        }
        let message =
            serde_json::from_slice(&arguments::without_null(text)).map_err(|error| match error.is_data() {
                true => ErrorData::invalid_request(format!("Not a JSON-RPC message: {error}"), None),
                false => ErrorData::parse_error(format!("Not JSON: {error}"), None),
            })?;
        match &message {
            ClientJsonRpcMessage::Request(_) if self.stage == Stage::Silent => self.stage = Stage::Started,
            _ if self.stage == Stage::Silent => return Ok(()),
            ClientJsonRpcMessage::Notification(sent) => {
                if let ClientNotification::CancelledNotification(cancelled) = &sent.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.output.awaited().remove(id);
                    self.output.batched().remove(id);
                }
            }
            _ => {}
        }
        self.for_rmcp.push_back(message);
        Ok(())
    }
}

impl Output {
    fn write(self: Arc<Self>, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> {
        let line = line_of(&message);
        let batch = match &message {
            ServerJsonRpcMessage::Response(response) => self.batched().remove(&response.id),
            ServerJsonRpcMessage::Error(refusal) => refusal.id.as_ref().and_then(|id| self.batched().remove(id)),
            _ => None,
        };
        async move {
            match batch {
                Some(batch) => batch.send(line).map_err(io::Error::other),
                None => self.write_line(line).await,
            }
        }
    }

    async fn write_line(&self, mut line: Vec<u8>) -> io::Result<()> {
        line.push(b'\n');
        let mut writer = self.writer.lock().await;
        writer.write_all(&line).await?;
        writer.flush().await
    }

    fn batched(&self) -> std::sync::MutexGuard<'_, HashMap<RequestId, mpsc::UnboundedSender<Vec<u8>>>> {
        self.batched.lock().expect("no holder panics")
    }

    fn awaited(&self) -> std::sync::MutexGuard<'_, HashSet<RequestId>> {
        self.awaited.lock().expect("no holder panics")
    }
}

fn line_of(message: &ServerJsonRpcMessage) -> Vec<u8> {
    serde_json::to_vec(message).expect("every key is a string")
}

/// The id of a message that is broken or cut off after it, so that its sender does not wait on.
fn leading_id(text: &[u8]) -> Option<RequestId> {
    struct Finder<'a>(&'a mut Option<RequestId>);
    impl<'de> serde::de::Visitor<'de> for Finder<'_> {
        type Value = ();

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<M: serde::de::MapAccess<'de>>(self, mut members: M) -> Result<(), M::Error> {
            while members.next_key::<String>()?.is_some_and(|key| key != "id") {
                members.next_value::<serde::de::IgnoredAny>()?;
            }
            members.next_value().map(|id| *self.0 = id)
        }
    }
    let mut id = None;
    // The error that follows the id is the one that is being reported.
    let _ = serde::Deserializer::deserialize_map(&mut serde_json::Deserializer::from_slice(text), Finder(&mut id));
    id
}
