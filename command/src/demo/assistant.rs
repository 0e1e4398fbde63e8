//! An MCP client that starts its server as an assistant does: a process, on stdio.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::Error;

pub struct Assistant {
    server: Child,
    requests: ChildStdin,
    answers: Lines<BufReader<ChildStdout>>,
    last_id: u32,
}

/// What a tool answered.
pub struct Answer {
    pub blocks: Vec<String>,
    pub is_error: bool,
}

impl Assistant {
    pub fn connect(command: &mut Command) -> Result<Self, Error> {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (requests, answers) = server.stdin.take().zip(server.stdout.take()).expect("both are piped");
        let mut assistant = Self { server, requests, answers: BufReader::new(answers).lines(), last_id: 0 };
        let client = json!({"name": "wholeapi demo", "version": env!("CARGO_PKG_VERSION")});
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        assistant.request("initialize", hello)?;
        writeln!(assistant.requests, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(assistant)
    }

    pub fn tools(&mut self) -> Result<Vec<Value>, Error> {
        Ok(serde_json::from_value(self.request("tools/list", json!({}))?["tools"].take())?)
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Answer, Error> {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}))?;
        let blocks = result["content"].as_array().into_iter().flatten().filter_map(|block| block["text"].as_str());
        Ok(Answer { blocks: blocks.map(String::from).collect(), is_error: result["isError"] == true })
    }

    /// Closes the server's input, and waits for it to end.
    pub fn leave(mut self) -> Result<(), Error> {
        drop(self.requests);
        self.server.wait()?;
        Ok(())
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        self.last_id += 1;
        let request = json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        writeln!(self.requests, "{request}")?;
        for line in &mut self.answers {
            let mut message: Value = serde_json::from_str(&line?)?;
            if message["id"] == self.last_id {
                let result = message.get_mut("result").map(Value::take);
                return Ok(result.ok_or_else(|| format!("the demo's server refused {method}: {message}"))?);
            }
        }
        Err(format!("the demo's server ended before it answered {method}").into())
    }
}
