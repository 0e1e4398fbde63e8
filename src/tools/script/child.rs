//! The server's side of a script's process.

use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};

use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout, Command};

use super::limits::{self, Limit};
use super::protocol::{self, Said};

/// Dropping it kills the process.
pub(super) struct Child {
    process: tokio::process::Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

/// Why the process says no more.
#[derive(Debug, thiserror::Error)]
pub(super) enum Gone {
    #[error(transparent)]
    Limit(#[from] Limit),
    #[error("The script's engine crashed ({0}).")]
    Crashed(ExitStatus),
    #[error("The script's engine cannot run: {0}.")]
    Unusable(#[from] io::Error),
}

impl Child {
    pub fn start() -> Result<Child, Gone> {
        let mut command = Command::new(own_program()?);
        command.arg(protocol::FLAG).env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.kill_on_drop(true).spawn()?;
        let (input, output) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok(Child { process, input, output: BufReader::new(output) })
    }

    /// If the process has gone, [`hear`](Self::hear) says why.
    pub async fn tell(&mut self, head: &impl Serialize, body: &str) {
        let head = serde_json::to_vec(head).expect("every key is a string");
        let length = |piece: &[u8]| (piece.len() as u32).to_le_bytes();
        let message = [&length(&head), &head[..], &length(body.as_bytes()), body.as_bytes()].concat();
        self.input.write_all(&message).await.ok();
    }

    pub async fn hear(&mut self) -> Result<Said, Gone> {
        let mut line = Vec::new();
        (&mut self.output).take(limits::ARGUMENT_BYTES as u64).read_until(b'\n', &mut line).await?;
        match line.last() {
            Some(b'\n') => Ok(serde_json::from_slice(&line).map_err(io::Error::other)?),
            _ if line.len() == limits::ARGUMENT_BYTES => Err(Limit::Arguments.into()),
            _ => Err(cause(self.process.wait().await?)),
        }
    }
}

fn own_program() -> io::Result<PathBuf> {
    // This one stays the same program when an upgrade replaces the file.
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

fn cause(status: ExitStatus) -> Gone {
    #[cfg(unix)]
    if std::os::unix::process::ExitStatusExt::signal(&status) == Some(libc::SIGXCPU) {
        return Limit::Cpu.into();
    }
    match status.code() {
        Some(protocol::OUT_OF_MEMORY) => Limit::Memory.into(),
        _ => Gone::Crashed(status),
    }
}
