//! An HTTP server on loopback that records each request and answers as a test says.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

pub struct Api {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub query: String,
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

pub enum Reply {
    Whole {
        status: u16,
        headers: Vec<(String, String)>,
        body: Vec<u8>,
    },
    /// Writes what it likes to the connection, which is then closed.
    Raw(Box<Script>),
}

type Script = dyn FnOnce(&mut TcpStream) -> io::Result<()>;

impl Api {
    /// Answers `{"ok":true}` to everything.
    pub fn start() -> Api {
        Api::answering(|_| Reply::json(200, r#"{"ok":true}"#))
    }

    /// Each connection has a thread, so `answer` may sleep or wait.
    pub fn answering(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Api {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let api = Api { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = api.requests.clone();
        let answer = Arc::new(move |request: Request| {
            requests.lock().unwrap().push(request.clone());
            answer(&request)
        });
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let answer = answer.clone();
                std::thread::spawn(move || serve(stream, &*answer));
            }
        });
        api
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    pub fn count(&self) -> usize {
        self.requests.lock().unwrap().len()
    }

    /// The one request since the last was taken.
    #[track_caller]
    pub fn take(&self) -> Request {
        let mut requests = std::mem::take(&mut *self.requests.lock().unwrap());
        assert_eq!(requests.len(), 1, "{requests:#?}");
        requests.remove(0)
    }
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Reply {
        Reply::Whole { status, headers: Vec::new(), body: body.into() }
    }

    pub fn json(status: u16, body: impl ToString) -> Reply {
        Reply::new(status, body.to_string()).header("content-type", "application/json")
    }

    pub fn raw(script: impl FnOnce(&mut TcpStream) -> io::Result<()> + 'static) -> Reply {
        Reply::Raw(Box::new(script))
    }

    pub fn header(mut self, name: &str, value: &str) -> Reply {
        if let Reply::Whole { headers, .. } = &mut self {
            headers.push((name.into(), value.into()));
        }
        self
    }
}

fn serve(stream: TcpStream, answer: &dyn Fn(Request) -> Reply) -> io::Result<()> {
    let mut connection = BufReader::new(stream);
    loop {
        match answer(read(&mut connection)?) {
            Reply::Raw(script) => return script(connection.get_mut()),
            Reply::Whole { status, headers, body } => {
                let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
                let head = format!("HTTP/1.1 {status} \r\ncontent-length: {}\r\n{headers}\r\n", body.len());
                connection.get_mut().write_all(&[head.as_bytes(), &body].concat())?;
            }
        }
    }
}

fn read(connection: &mut BufReader<TcpStream>) -> io::Result<Request> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if connection.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut room = [httparse::EMPTY_HEADER; 64];
    let mut parsed = httparse::Request::new(&mut room);
    parsed.parse(&head).map_err(io::Error::other)?;
    let entry =
        |header: &httparse::Header| (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into_owned());
    let headers: BTreeMap<_, _> = parsed.headers.iter().map(entry).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    connection.read_exact(&mut body)?;
    let target = parsed.path.unwrap();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    Ok(Request { method: parsed.method.unwrap().into(), path: path.into(), query: query.into(), headers, body })
}
