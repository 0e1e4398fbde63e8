//! The settings that connect an assistant to this server.

use std::path::{PathBuf, absolute};
use std::process::ExitCode;

use clap::ArgMatches;
use clap::parser::ValueSource;
use serde_json::{Map, Value, json};

use super::error::Error;
use crate::serve::settings::Settings;
use crate::table::Api;

/// What stands for a secret, which is never printed.
const PLACEHOLDER: &str = "<secret>";

#[derive(clap::Args)]
pub(super) struct Config {
    /// The assistant
    #[arg(value_enum, default_value_t = Client::Claude)]
    client: Client,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Client {
    /// Claude Desktop and Claude Code
    Claude,
    /// Cursor
    Cursor,
    /// Visual Studio Code
    Vscode,
}

impl Config {
    /// The settings go to standard output, and where to put them to standard error.
    pub fn print(
        self,
        api: &Api,
        settings: &Settings,
        command: &clap::Command,
        matches: &ArgMatches,
    ) -> Result<ExitCode, Error> {
        // Settings that could not start are better refused now than inside an assistant.
        settings.grant(api)?;
        settings.address(api)?;
        let program = std::env::current_exe().map_err(Error::OwnPath)?;
        let mut arguments = given_options(command, matches).map_err(Error::RelativePath)?;
        if settings.credential.token_file.is_none()
            && settings.credential.token_env.is_none()
            && std::env::var_os(api.variable("TOKEN")).is_some()
        {
            // An assistant does not start its servers from this shell, so the variable would be missing.
            let file = std::env::home_dir().unwrap_or_default().join(format!(".{}-token", api.slug()));
            eprintln!("Save the credential in {}, readable by you alone.", file.display());
            arguments.extend(["--token-file".into(), file.display().to_string()]);
        } else if settings.credential.token_file.is_none() && settings.credential.token_env.is_none() {
            eprintln!("If the API needs a credential, save it in a file and run this again with --token-file FILE.");
        }
        let mut server = json!({"command": program.display().to_string(), "args": arguments});
        let variables = variables(api, settings).map_err(Error::RelativePath)?;
        if variables.values().any(|value| value == PLACEHOLDER) {
            eprintln!("Put each secret in place of its {PLACEHOLDER}.");
        }
        if !variables.is_empty() {
            server["env"] = variables.into();
        }
        let (section, place) = match self.client {
            Client::Claude => ("mcpServers", "claude_desktop_config.json (Claude Desktop) or .mcp.json (Claude Code)"),
            Client::Cursor => ("mcpServers", "~/.cursor/mcp.json"),
            Client::Vscode => {
                server["type"] = "stdio".into();
                ("servers", ".vscode/mcp.json")
            }
        };
        let printed = json!({section: {api.slug(): server}});
        eprintln!("Add this to {place}:");
        println!("{printed:#}");
        Ok(ExitCode::SUCCESS)
    }
}

/// The server options of this run, as flags. An assistant starts its servers in a folder and an
/// environment of its own, so variables become flags and paths become absolute.
fn given_options(command: &clap::Command, matches: &ArgMatches) -> std::io::Result<Vec<String>> {
    let mut arguments = Vec::new();
    for option in command.get_arguments().filter(|option| option.is_global_set()) {
        let (id, flag) = (option.get_id().as_str(), format!("--{}", option.get_long().unwrap_or_default()));
        if matches.value_source(id).is_none_or(|source| source == ValueSource::DefaultValue) {
            continue;
        } else if !option.get_action().takes_values() {
            arguments.extend(matches.get_flag(id).then_some(flag));
            continue;
        }
        let is_path = matches.try_get_one::<PathBuf>(id).is_ok();
        for value in matches.get_raw(id).into_iter().flatten() {
            let value = if is_path { absolute(value)? } else { value.into() };
            arguments.extend([flag.clone(), value.display().to_string()]);
        }
    }
    Ok(arguments)
}

/// The variables of this run that no flag can stand for: the store's place, and secrets.
fn variables(api: &Api, settings: &Settings) -> std::io::Result<Map<String, Value>> {
    let mut variables = Map::new();
    for (name, value) in std::env::vars_os().filter(|(_, value)| !value.is_empty()) {
        let name = name.display().to_string();
        let own = name.strip_prefix(&api.variable(""));
        if matches!(&*name, "WHOLEAPI_STATE_DIR" | "XDG_STATE_HOME") {
            variables.insert(name, absolute(value)?.display().to_string().into());
        } else if name == "WHOLEAPI_DATABASE_URL"
            || own.is_some_and(|own| own.starts_with("SECRET_") || own.ends_with("_SECRET"))
        {
            variables.insert(name, PLACEHOLDER.into());
        }
    }
    let named = settings.credential.header_env.iter().map(|(_, name)| name).chain(&settings.credential.token_env);
    variables.extend(named.map(|name| (name.clone(), PLACEHOLDER.into())));
    Ok(variables)
}
