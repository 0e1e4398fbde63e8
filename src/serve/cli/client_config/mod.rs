//! The settings that connect an assistant to this server.

mod entry;
mod json_file;
mod toml_file;

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ArgMatches;
use serde_json::{Map, Value, json};
use wholeapi_model::words::LONGEST_SERVER_NAME;

use super::error::Error;
use super::tools::print;
use crate::call::Answer;
use crate::catalogue::Catalogue;
use crate::serve::settings::{Cause, Settings};
use crate::table::Api;
use crate::tools::Surface;
use crate::upstream::private_file;

/// What stands for a secret, which is never printed.
const PLACEHOLDER: &str = "<secret>";

#[derive(clap::Args)]
pub(super) struct Config {
    /// The assistant
    #[arg(value_enum, default_value_t = Client::Claude)]
    client: Client,
    /// Puts the entry in the assistant's own file, or in FILE, and keeps all else there
    #[arg(long, value_name = "FILE")]
    merge: Option<Option<PathBuf>>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Client {
    /// Claude Code
    Claude,
    /// Claude Desktop
    ClaudeDesktop,
    /// Codex
    Codex,
    /// Cursor
    Cursor,
    /// Gemini CLI
    Gemini,
    /// Visual Studio Code
    Vscode,
}

/// One value of an assistant's file.
struct Setting<'a> {
    /// The keys that lead to it.
    path: Vec<&'a str>,
    value: &'a Value,
}

impl Config {
    /// The settings go to standard output or their file, and advice to standard error.
    pub fn run(
        self,
        api: &'static Api,
        settings: &Settings,
        command: &clap::Command,
        matches: &ArgMatches,
    ) -> Result<ExitCode, Error> {
        // Settings that could not start are better refused now than inside an assistant.
        settings.grant(api)?;
        settings.address(api)?;
        let mut entry = entry::of(api, settings, command, matches)?;
        if self.client == Client::Vscode {
            entry.insert("type".into(), "stdio".into());
        }
        if self.client == Client::Codex {
            fit_codex(&mut entry, api, settings)?;
        }
        let name = entry_name(api, settings);
        let (entry, mut values) = (Value::Object(entry), Vec::new());
        flatten(vec![self.client.section(), &name], &entry, &mut values);

        let Some(given) = self.merge else {
            eprintln!("Add this to {}, or run this again with --merge:", self.client.file().display());
            let text = self.client.merged("", &values).expect("an empty file takes any setting");
            return print(Answer::success(text));
        };
        let file = given.unwrap_or_else(|| self.client.file());
        self.client.merge(&file, &values).map_err(|cause| Error::Unmerged { path: file.clone(), cause })?;
        eprintln!("{} now has `{name}`. Restart the assistant.", file.display());
        Ok(ExitCode::SUCCESS)
    }
}

/// With a model that it does not know, Codex cuts a result at 12,000 bytes, and so drops its cursor.
fn fit_codex(entry: &mut Map<String, Value>, api: &'static Api, settings: &Settings) -> Result<(), Error> {
    if settings.tools != Surface::Each {
        let tools = settings.toolbox(api)?.list(&Catalogue::new(api, settings.grant(api)?));
        // It counts four bytes a token.
        let limit = json!({"output_token_limit": settings.answer_limit.div_ceil(4)});
        entry.insert("tools".into(), Value::from_iter(tools.into_iter().map(|tool| (tool.name, limit.clone()))));
    } else if let Some(arguments) =
        entry["args"].as_array_mut().filter(|given| !given.contains(&json!("--answer-limit")))
    {
        arguments.extend([json!("--answer-limit"), json!("10000")]);
    }
    Ok(())
}

/// Each value is set by itself, so that what a person has added beside it stays.
fn flatten<'a>(path: Vec<&'a str>, value: &'a Value, into: &mut Vec<Setting<'a>>) {
    let Value::Object(members) = value else { return into.push(Setting { path, value }) };
    for (key, member) in members {
        flatten(Vec::from_iter(path.iter().copied().chain([key.as_str()])), member, into);
    }
}

/// A long name would leave no room for the names of the operations' tools.
fn entry_name(api: &Api, settings: &Settings) -> String {
    let slug = api.slug();
    if settings.tools != Surface::Each || slug.len() <= LONGEST_SERVER_NAME {
        return slug;
    }
    format!("{}-{}", &slug[..LONGEST_SERVER_NAME - 5], &crate::digest::sha256([&slug])[..4])
}

impl Client {
    fn section(self) -> &'static str {
        match self {
            Client::Codex => "mcp_servers",
            Client::Vscode => "servers",
            _ => "mcpServers",
        }
    }

    fn file(self) -> PathBuf {
        let home = std::env::home_dir().unwrap_or_default();
        let named = |variable| std::env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from);
        match self {
            Client::Claude => named("CLAUDE_CONFIG_DIR").unwrap_or(home).join(".claude.json"),
            Client::ClaudeDesktop => {
                let own = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
                named("APPDATA").unwrap_or_else(|| home.join(own)).join("Claude/claude_desktop_config.json")
            }
            Client::Codex => named("CODEX_HOME").unwrap_or_else(|| home.join(".codex")).join("config.toml"),
            Client::Cursor => home.join(".cursor/mcp.json"),
            Client::Gemini => named("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini/settings.json"),
            Client::Vscode => ".vscode/mcp.json".into(),
        }
    }

    fn merge(self, file: &Path, values: &[Setting]) -> Result<(), Cause> {
        let text = match std::fs::read_to_string(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            text => text?,
        };
        Ok(private_file::replace(file, self.merged(&text, values)?.as_bytes())?)
    }

    fn merged(self, text: &str, values: &[Setting]) -> Result<String, Cause> {
        match self {
            Client::Codex => toml_file::merged(text, values),
            _ => json_file::merged(text, values),
        }
    }
}

impl Setting<'_> {
    /// Whether it gives way to a value that its user has filled in.
    fn is_placeholder(&self) -> bool {
        self.value == PLACEHOLDER
    }
}
