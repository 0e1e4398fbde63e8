//! An MCP client that writes and reads the protocol's lines itself.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use super::Server;

/// Ends a test whose server hangs. It is no measure of speed.
pub(super) const PATIENCE: Duration = Duration::from_secs(120);

/// Dropping it kills the server.
pub struct Client {
    pub process: Child,
    /// The result of `initialize`.
    pub hello: Value,
    messages: Receiver<String>,
    last_id: u64,
    /// Keeps the store's folder in being.
    _server: Server,
}

/// A tool's result. A protocol error reads as a result that is an error.
#[derive(Debug, Clone, PartialEq)]
pub struct Answer {
    pub text: String,
    /// The second block, or null.
    pub notice: Value,
    pub is_error: bool,
}

impl Client {
    pub(super) fn connect(server: Server, revision: &str) -> Client {
        let mut process = server.command().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, messages) = channel();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut client = Client { process, hello: Value::Null, messages, last_id: 0, _server: server };
        let hello =
            json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}});
        client.hello = client.request("initialize", hello)["result"].take();
        client.write_line(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        client
    }

    /// `call_operation`. Text stands for itself as JSON, so its numbers stay as written.
    pub fn call(&mut self, arguments: impl Display) -> Answer {
        self.tool("call_operation", arguments)
    }

    pub fn tool(&mut self, name: &str, arguments: impl Display) -> Answer {
        self.send_tool(name, arguments);
        self.answer()
    }

    /// Calls a tool without waiting, and gives the request's id.
    pub fn send_tool(&mut self, name: &str, arguments: impl Display) -> u64 {
        self.send("tools/call", format!(r#"{{"name":{},"arguments":{arguments}}}"#, json!(name)))
    }

    /// The next answer to come.
    pub fn answer(&mut self) -> Answer {
        Answer::of(&self.receive())
    }

    /// The whole message that answers a request.
    pub fn request(&mut self, method: &str, params: impl Display) -> Value {
        self.send(method, params);
        self.receive()
    }

    fn send(&mut self, method: &str, params: impl Display) -> u64 {
        self.last_id += 1;
        let id = self.last_id;
        self.write_line(format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{params}}}"#));
        id
    }

    /// Cancels a request, and returns once the server has read that.
    pub fn cancel(&mut self, id: u64) {
        let cancelled = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}});
        self.write_line(cancelled.to_string());
        self.request("ping", "{}");
    }

    pub fn write_line(&mut self, line: impl AsRef<[u8]>) {
        let input = self.process.stdin.as_mut().unwrap();
        input.write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    /// Whether a server that has ended left nothing more to read.
    pub fn is_silent(&self) -> bool {
        self.messages.recv().is_err()
    }

    pub fn receive(&mut self) -> Value {
        serde_json::from_str(&self.messages.recv_timeout(PATIENCE).expect("the server answers")).unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Answer {
    pub fn of(message: &Value) -> Answer {
        let blocks = message["result"]["content"].as_array().into_iter().flatten();
        let mut blocks: Vec<_> = blocks.filter_map(|block| block["text"].as_str()).collect();
        assert!(!blocks.contains(&""), "clients refuse an empty block: {message}");
        // An empty body has no block, and its notice has the status.
        let is_notice = |block| {
            serde_json::from_str(block)
                .is_ok_and(|block: Value| block["status"].is_u64() && block["operation_id"].is_null())
        };
        if matches!(blocks[..], [only] if is_notice(only)) {
            blocks.insert(0, "");
        }
        Answer {
            text: blocks.first().copied().or(message["error"]["message"].as_str()).unwrap().into(),
            notice: blocks.get(1).map_or(Value::Null, |notice| serde_json::from_str(notice).unwrap()),
            is_error: message["result"]["isError"] == true || message["error"].is_object(),
        }
    }

    #[track_caller]
    pub fn ok(self) -> Answer {
        assert!(!self.is_error, "{self:?}");
        self
    }

    /// The text of a success, parsed.
    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok().text).unwrap()
    }

    /// Asserts that this is an error that says `words`.
    #[track_caller]
    pub fn refused(self, words: &str) -> Answer {
        assert!(self.is_error && self.text.contains(words), "expected an error with {words:?}: {self:?}");
        self
    }
}
