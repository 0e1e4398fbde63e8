//! An MCP client that starts its server as an assistant does: a process, from a few settings.

use std::collections::BTreeMap;
#[cfg(unix)]
use std::os::fd::OwnedFd as Handle;
#[cfg(windows)]
use std::os::windows::io::OwnedHandle as Handle;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use rmcp::model::{CallToolRequestParams, Tool, object};
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};
use serde_json::Value;

use crate::command::Error;

/// A server's entry in an assistant's settings.
#[derive(serde::Serialize)]
pub struct Settings {
    pub command: PathBuf,
    pub args: &'static [&'static str],
    pub env: BTreeMap<&'static str, &'static str>,
}

pub struct Assistant {
    server: Child,
    client: RunningService<RoleClient, ()>,
}

/// What a tool answered.
pub struct Answer {
    pub blocks: Vec<String>,
    pub is_error: bool,
}

impl Assistant {
    /// The server gets none of the user's variables, so none can point it at their own database
    /// or proxy. Its store is in `state`.
    pub async fn connect(settings: &Settings, state: &Path) -> Result<Self, Error> {
        let ((their_input, requests), (answers, their_output)) = (std::io::pipe()?, std::io::pipe()?);
        let server = Command::new(&settings.command)
            .args(settings.args)
            .env_clear()
            // Windows opens no socket without it.
            .envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)))
            .envs(&settings.env)
            .env("WHOLEAPI_STATE_DIR", state)
            .stdin(their_input)
            .stdout(their_output)
            .spawn()?;
        let client = ().serve((stream(answers), stream(requests))).await?;
        Ok(Self { server, client })
    }

    pub async fn tools(&self) -> Result<Vec<Tool>, Error> {
        Ok(self.client.list_all_tools().await?)
    }

    pub async fn call(&self, tool: &'static str, arguments: Value) -> Result<Answer, Error> {
        let request = CallToolRequestParams::new(tool).with_arguments(object(arguments));
        let result = self.client.call_tool(request).await?;
        let blocks = result.content.iter().filter_map(|block| block.as_text());
        Ok(Answer { blocks: blocks.map(|block| block.text.clone()).collect(), is_error: result.is_error == Some(true) })
    }

    /// Closes the server's input, and waits for it to end.
    pub async fn leave(mut self) -> Result<(), Error> {
        self.client.cancel().await?;
        self.server.wait()?;
        Ok(())
    }
}

fn stream(pipe: impl Into<Handle>) -> tokio::fs::File {
    std::fs::File::from(pipe.into()).into()
}
