//! MCP on standard input and output, one message a line.
//!
//! Unlike rmcp's own stream transport, this one bounds a line, answers a broken one and goes on,
//! and takes the shortcut for tool calls.

use std::collections::HashSet;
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
use tokio::sync::Mutex;
use tokio::task::{JoinError, JoinSet};

use super::{Handler, PlainCall, arguments};
use crate::json::reserved;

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
        output: Arc::new(Output { writer: writer.into(), awaited: Default::default() }),
        stage: Stage::Silent,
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
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        if let ServerJsonRpcMessage::Response(response) = &message
            && let ServerResult::InitializeResult(agreed) = &response.result
            && agreed.protocol_version.as_str() < ProtocolVersion::V_2026_07_28.as_str()
        {
            self.stage = Stage::InSession;
        }
        self.output.clone().write(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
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
                false => self.take_in(text),
            };
            match outcome {
                Ok(Some(message)) => return Some(message),
                Ok(None) => {}
                Err(error) => {
                    let refusal = ServerJsonRpcMessage::error(error, leading_id(text));
                    self.tasks.spawn(self.output.clone().write(refusal));
                }
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.writer.lock().await.flush().await
    }
}

impl Lines {
    /// The message, if it is one for rmcp.
    fn take_in(&mut self, text: &[u8]) -> Result<Option<ClientJsonRpcMessage>, ErrorData> {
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
            return Ok(None);
        }
        let message =
            serde_json::from_slice(&arguments::without_null(text)).map_err(|error| match error.is_data() {
                true => ErrorData::invalid_request(format!("Not a JSON-RPC message: {error}"), None),
                false => ErrorData::parse_error(format!("Not JSON: {error}"), None),
            })?;
        match &message {
            ClientJsonRpcMessage::Request(_) if self.stage == Stage::Silent => self.stage = Stage::Started,
            _ if self.stage == Stage::Silent => return Ok(None),
            ClientJsonRpcMessage::Notification(sent) => {
                if let ClientNotification::CancelledNotification(cancelled) = &sent.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.output.awaited().remove(id);
                }
            }
            _ => {}
        }
        Ok(Some(message))
    }
}

impl Output {
    fn write(self: Arc<Self>, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> {
        let line = serde_json::to_vec(&message);
        async move {
            let mut line = line?;
            line.push(b'\n');
            let mut writer = self.writer.lock().await;
            writer.write_all(&line).await?;
            writer.flush().await
        }
    }

    fn awaited(&self) -> std::sync::MutexGuard<'_, HashSet<RequestId>> {
        self.awaited.lock().expect("no holder panics")
    }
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
