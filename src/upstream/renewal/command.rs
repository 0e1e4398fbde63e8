//! A program that prints the credential.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::process::Command;

use super::one_line;
use crate::upstream::Unsendable;

/// More than any server takes in a header.
const LONGEST_OUTPUT: usize = 64 * 1024;

pub(crate) struct TokenCommand {
    pub program: String,
    pub arguments: Vec<String>,
}

impl TokenCommand {
    /// Splits a line into words as a shell would, and expands nothing.
    pub fn parse(line: &str) -> Option<TokenCommand> {
        let mut words = shlex::split(line)?.into_iter();
        Some(TokenCommand { program: words.next()?, arguments: words.collect() })
    }

    /// An error never quotes the program, which may have printed a secret.
    pub(super) async fn run(&self, limit: Duration) -> Result<String, Unsendable> {
        let cause = match tokio::time::timeout(limit, self.output()).await {
            Err(_) => format!("it did not end within {} s", limit.as_secs_f64()),
            Ok(Err(error)) => format!("it cannot be run: {error}"),
            Ok(Ok((_, output))) if output.len() == LONGEST_OUTPUT => "it printed too much for a credential".into(),
            Ok(Ok((status, _))) if !status.success() => format!("it failed ({status}). Run it yourself to see why"),
            Ok(Ok((_, output))) => match one_line(&output) {
                Some(token) => return Ok(token),
                None => "it must print one line, the credential".into(),
            },
        };
        Err(Unsendable::NoToken { from: format!("--token-command {}", self.program), cause })
    }

    async fn output(&self) -> io::Result<(ExitStatus, Vec<u8>)> {
        let mut command = Command::new(&self.program);
        // The server's standard input is its client's, and its standard error goes to that client's log.
        command.args(&self.arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut child, mut output) = (command.kill_on_drop(true).spawn()?, Vec::new());
        child.stdout.take().expect("it is piped").take(LONGEST_OUTPUT as u64).read_to_end(&mut output).await?;
        Ok((child.wait().await?, output))
    }
}
