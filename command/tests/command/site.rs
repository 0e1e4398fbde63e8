//! A web server on loopback that publishes documents.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

pub struct Site {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Site {
    /// `answer` gets the head of a request, in lower case.
    pub fn start(answer: impl Fn(&str) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = site.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
                let head = Vec::from_iter(lines).join("\n").to_lowercase();
                requests.lock().unwrap().push(head.clone());
                stream.write_all(&answer(&head)).ok();
            }
        });
        site
    }

    pub fn publishing(document: &str) -> Self {
        let answer = reply("200 OK", document);
        Self::start(move |_| answer.clone())
    }

    pub fn at(&self, path: &str) -> String {
        format!("{}{path}", self.url)
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

/// `status` may go on with headers.
pub fn reply(status: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let head = format!("HTTP/1.1 {status}\r\ncontent-length: {}\r\n\r\n", body.as_ref().len());
    [head.as_bytes(), body.as_ref()].concat()
}

pub fn redirect(location: &str) -> Vec<u8> {
    reply(&format!("302 Found\r\nlocation: {location}"), "")
}
