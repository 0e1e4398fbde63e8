//! How to start one of the generated servers.

use std::path::Path;
use std::process::{Command, Output};
use std::sync::Arc;

use tempfile::TempDir;

use super::{Api, Client, Hosted};

/// A server's settings. Every process that is started from them, or from a clone, shares one store.
#[derive(Clone)]
pub struct Server {
    arguments: Vec<String>,
    variables: Vec<(String, String)>,
    folder: Arc<TempDir>,
    /// A command that starts the server, which is its next argument.
    launcher: Vec<String>,
}

impl Server {
    /// `fixture` is `crm`, for the pinned document, or a folder of `fixtures/`.
    pub fn new(fixture: &str, api: &Api) -> Server {
        Server::at(fixture, &api.url)
    }

    pub fn at(fixture: &str, base_url: &str) -> Server {
        let folder = Arc::new(TempDir::new().unwrap());
        let state = folder.path().join("state");
        let server = Server { arguments: Vec::new(), variables: Vec::new(), folder, launcher: Vec::new() };
        server.env("FIXTURE", fixture).env("WHOLEAPI_STATE_DIR", state.display()).args(&["--base-url", base_url])
    }

    pub fn args(mut self, arguments: &[&str]) -> Server {
        self.arguments.extend(arguments.iter().map(|argument| argument.to_string()));
        self
    }

    pub fn env(mut self, name: &str, value: impl ToString) -> Server {
        self.variables.push((name.into(), value.to_string()));
        self
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        let (_, value) = self.variables.iter().rfind(|(known, _)| known == name)?;
        Some(value)
    }

    /// Grants every write.
    pub fn writing(self) -> Server {
        self.args(&["--allow-write", "*"])
    }

    pub fn token(self, token: &str) -> Server {
        self.env("TOKEN", token).args(&["--token-env", "TOKEN"])
    }

    /// Starts it under these options of `ulimit`.
    #[cfg(unix)]
    pub fn limited(self, options: &str) -> Server {
        let script = format!(r#"ulimit {options} && exec "$0" "$@""#);
        Server { launcher: vec!["/bin/sh".into(), "-c".into(), script], ..self }
    }

    /// The server's working folder. Its store is in `state/` there.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn command(&self) -> Command {
        let mut words = self.launcher.iter().map(String::as_str).chain([env!("CARGO_BIN_EXE_fixture-server")]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(self.folder()).env_clear().envs(self.variables.clone()).args(&self.arguments);
        command
    }

    /// Runs a subcommand to its end.
    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command().args(arguments).output().unwrap()
    }

    /// Starts it on HTTP, on a port of the system's choice.
    pub fn host(&self) -> Hosted {
        Hosted::start(self.clone())
    }

    /// Has it write its `tracing` events to a file, for [`events`](Self::events).
    pub fn traced(self) -> Server {
        self.env("TRACE", "trace")
    }

    /// The lines with `words` that a [`traced`](Self::traced) server has written.
    pub fn events(&self, words: &str) -> Vec<String> {
        let trace = std::fs::read_to_string(self.folder().join("trace")).unwrap_or_default();
        trace
            .split_inclusive('\n')
            .filter(|line| line.ends_with('\n') && line.contains(words))
            .map(Into::into)
            .collect()
    }

    /// Starts it on stdio, and shakes hands.
    pub fn connect(&self) -> Client {
        self.connect_in("2025-06-18")
    }

    pub fn connect_in(&self, revision: &str) -> Client {
        Client::connect(self.clone(), revision)
    }
}
