//! A server on HTTP, and a client that writes and reads the requests itself.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::client::PATIENCE;
use super::{Answer, Server};

/// Dropping it kills the server.
pub struct Hosted {
    pub process: Child,
    /// `http://`, a host and a port.
    pub url: String,
    log: Mutex<Receiver<String>>,
    /// Keeps the store's folder in being.
    _server: Server,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    headers: Vec<(String, String)>,
    pub body: String,
}

impl Hosted {
    pub(super) fn start(server: Server) -> Hosted {
        let mut process = server.command().args(["--http", "127.0.0.1:0"]).stderr(Stdio::piped()).spawn().unwrap();
        let (sender, log) = channel();
        let lines = BufReader::new(process.stderr.take().unwrap()).lines();
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut hosted = Hosted { process, url: String::new(), log: log.into(), _server: server.clone() };
        let address = match server.variable("TRACE") {
            Some(_) => traced_address(&server),
            None => hosted.logged("listening")["address"].as_str().unwrap().into(),
        };
        hosted.url = format!("http://{address}");
        hosted
    }

    /// The log's next line of this event.
    pub fn logged(&self, event: &str) -> Value {
        let log = self.log.lock().unwrap();
        let lines = std::iter::repeat_with(|| log.recv_timeout(PATIENCE).expect("the server logs the event"));
        let mut lines = lines.map(|line| serde_json::from_str::<Value>(&line).expect(&line));
        lines.find(|line| line["event"] == event).unwrap()
    }

    /// `call_operation`, for a caller who must be let in.
    #[track_caller]
    pub fn call(&self, token: &str, arguments: impl Display) -> Answer {
        self.tool(token, "call_operation", arguments, "").answer()
    }

    /// Calls a tool. `more` is put among the message's members.
    pub fn tool(&self, token: &str, name: &str, arguments: impl Display, more: &str) -> Response {
        let params = format!(r#"{{"name":"{name}","arguments":{arguments}}}"#);
        let headers = [
            ("authorization", &*format!("Bearer {token}")),
            ("content-type", "application/json"),
            ("accept", "application/json, text/event-stream"),
            ("mcp-protocol-version", "2025-06-18"),
        ];
        self.send(
            "POST /mcp",
            &headers,
            &format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}{more}}}"#),
        )
    }

    /// One request. `start` is its method and target.
    pub fn send(&self, start: &str, headers: &[(&str, &str)], body: &str) -> Response {
        let host = self.url.trim_start_matches("http://");
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let mut stream = TcpStream::connect(host).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        // In version 1.0, the response is never chunked, and ends with the connection.
        let request =
            format!("{start} HTTP/1.0\r\nhost: {host}\r\ncontent-length: {}\r\n{headers}\r\n{body}", body.len());
        stream.write_all(request.as_bytes()).unwrap();
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        let headers = head.lines().filter_map(|line| line.split_once(": "));
        let headers = headers.map(|(name, value)| (name.into(), value.into())).collect();
        Response { status: head[9..12].parse().unwrap(), headers, body: body.into() }
    }
}

fn traced_address(server: &Server) -> String {
    let started = Instant::now();
    loop {
        if let Some(line) = server.events("listening address=").pop() {
            return line.split(' ').find_map(|field| field.strip_prefix("address=")).unwrap().into();
        }
        assert!(started.elapsed() < PATIENCE, "the server does not listen");
        std::thread::sleep(Duration::from_millis(10));
    }
}

impl Drop for Hosted {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(self.status < 300, "{self:?}");
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    pub fn answer(&self) -> Answer {
        Answer::of(&self.json())
    }
}
