//! MCP on standard input and output.
//!
//! rmcp's own stream transport buffers each message several times over to find its kind, which
//! costs more than the rest of a call. This one reads a tool call straight into its type.

use std::io;
use std::sync::Arc;

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientJsonRpcMessage, ClientRequest, ErrorData,
    GetMeta, JsonRpcVersion2_0, RequestId, ServerJsonRpcMessage,
};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::transport::io::{StdioReader, StdioWriter, stdio_pipes};
use rmcp::{RoleServer, ServerHandler, ServiceExt};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::Mutex;

/// The largest message. It has room for a file of 24 MiB in base64.
pub(crate) const LONGEST_MESSAGE: usize = 32 << 20;

/// Serves until the client closes our input.
pub(crate) async fn serve(handler: impl ServerHandler) -> Result<(), String> {
    let (input, output) = stdio_pipes();
    let lines = Lines {
        input: BufReader::new(input),
        line: Vec::new(),
        overlong: false,
        output: Arc::new(output.into()),
        started: false,
    };
    match handler.serve(lines).await {
        Ok(running) => running
            .waiting()
            .await
            .map(drop)
            .map_err(|error| error.to_string()),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.to_string()),
    }
}

/// One message on each line.
struct Lines {
    input: BufReader<StdioReader>,
    /// The line so far. rmcp drops a `receive` at any moment, so this outlives it.
    line: Vec<u8>,
    /// Whether the rest of the present line is being skipped.
    overlong: bool,
    output: Arc<Mutex<StdioWriter>>,
    /// Whether a request has come. Before one, rmcp takes a stray response as fatal.
    started: bool,
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let output = self.output.clone();
        async move {
            let mut line = serde_json::to_vec(&message)?;
            line.push(b'\n');
            let mut output = output.lock().await;
            output.write_all(&line).await?;
            output.flush().await
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let room = (LONGEST_MESSAGE + 1 - self.line.len()) as u64;
            let read = (&mut self.input)
                .take(room)
                .read_until(b'\n', &mut self.line)
                .await
                .ok()?;
            if read == 0 && self.line.is_empty() {
                return None;
            }
            let line = std::mem::take(&mut self.line);
            let too_long = line.len() > LONGEST_MESSAGE && !line.ends_with(b"\n");
            let skipped = std::mem::replace(&mut self.overlong, too_long);
            let refusal = match line
                .strip_prefix("\u{feff}".as_bytes())
                .unwrap_or(&line)
                .trim_ascii()
            {
                text if skipped || text.is_empty() => continue,
                text if too_long => {
                    let message =
                        format!("The message is larger than the limit of {LONGEST_MESSAGE} bytes");
                    ServerJsonRpcMessage::error(
                        ErrorData::invalid_request(message, None),
                        leading_id(text),
                    )
                }
                text => match parse(text) {
                    Ok(request @ ClientJsonRpcMessage::Request(_)) => {
                        self.started = true;
                        return Some(request);
                    }
                    Ok(message) if self.started => return Some(message),
                    Ok(_) => continue,
                    Err(error) => ServerJsonRpcMessage::error(error, leading_id(text)),
                },
            };
            tokio::spawn(self.send(refusal));
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.lock().await.flush().await
    }
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(rename = "jsonrpc")]
    _version: JsonRpcVersion2_0,
    id: Option<RequestId>,
    method: Option<String>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

fn parse(text: &[u8]) -> Result<ClientJsonRpcMessage, ErrorData> {
    let malformed = |error: serde_json::Error| match error.is_data() {
        true => ErrorData::invalid_request(format!("Not a JSON-RPC message: {error}"), None),
        false => ErrorData::parse_error(format!("Not JSON: {error}"), None),
    };
    let envelope: Envelope = serde_json::from_slice(text).map_err(malformed)?;
    let (Some(id), Some("tools/call"), Some(params)) =
        (envelope.id, envelope.method.as_deref(), envelope.params)
    else {
        return serde_json::from_slice(text).map_err(malformed);
    };
    let mut params: CallToolRequestParams = serde_json::from_str(params.get())
        .map_err(|error| ErrorData::invalid_params(format!("Not a tool call: {error}"), None))?;
    let meta = params.meta.take();
    let mut request = ClientRequest::CallToolRequest(CallToolRequest::new(params));
    if let Some(meta) = meta {
        *request.get_meta_mut() = meta;
    }
    Ok(ClientJsonRpcMessage::request(request, id))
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
    let _ = serde::Deserializer::deserialize_map(
        &mut serde_json::Deserializer::from_slice(text),
        Finder(&mut id),
    );
    id
}
