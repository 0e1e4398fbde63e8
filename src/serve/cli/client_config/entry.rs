//! How to start this server as it runs now. An assistant starts its servers in a folder and an
//! environment of its own, so variables become flags and paths become absolute.

use std::io;
use std::path::{PathBuf, absolute};

use clap::ArgMatches;
use clap::parser::ValueSource;
use serde_json::{Map, Value};

use super::PLACEHOLDER;
use crate::serve::cli::error::Error;
use crate::serve::settings::{CredentialSettings, Settings};
use crate::table::Api;
use crate::upstream::TokenCommand;

/// The variables that name the store's place and the roots of TLS.
const PLACES: [&str; 4] = ["WHOLEAPI_STATE_DIR", "XDG_STATE_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR"];
/// These count in either case.
const PROXIES: [&str; 4] = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"];

pub(super) fn of(
    api: &Api,
    settings: &Settings,
    command: &clap::Command,
    matches: &ArgMatches,
) -> Result<Map<String, Value>, Error> {
    let program = std::env::current_exe().map_err(Error::OwnPath)?;
    let mut arguments = given_options(command, matches).map_err(Error::RelativePath)?;
    let CredentialSettings { token_env, token_file, token_command, .. } = &settings.credential;
    if token_file.is_none() && token_env.is_none() && token_command.is_none() {
        if std::env::var_os(api.variable("TOKEN")).is_some() {
            let file = std::env::home_dir().unwrap_or_default().join(format!(".{}-token", api.slug()));
            eprintln!("Save the credential in {}, readable by you alone.", file.display());
            arguments.extend(["--token-file".into(), file.display().to_string()]);
        } else {
            eprintln!("If the API needs a credential, use `login`, or run this again with --token-file FILE.");
        }
    }
    let variables = variables(api, &settings.credential).map_err(Error::RelativePath)?;
    if variables.values().any(|value| value == PLACEHOLDER) {
        eprintln!("Put each secret in place of its {PLACEHOLDER}.");
    }
    let program = program.display().to_string();
    let members = [("command", program.into()), ("args", arguments.into()), ("env", Value::Object(variables))];
    Ok(members.into_iter().map(|(name, value)| (name.into(), value)).collect())
}

/// The server options of this run, as flags.
fn given_options(command: &clap::Command, matches: &ArgMatches) -> io::Result<Vec<String>> {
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
            let value = if is_path { absolute(value)? } else { value.into() }.display().to_string();
            arguments.extend([flag.clone(), if id == "token_command" { anchored(value)? } else { value }]);
        }
    }
    Ok(arguments)
}

/// A command line in which the words that start with `./` or `../` are absolute.
fn anchored(line: String) -> io::Result<String> {
    let Some(TokenCommand { program, arguments }) = TokenCommand::parse(&line) else { return Ok(line) };
    let mut words = [vec![program], arguments].concat();
    for word in words.iter_mut().filter(|word| word.starts_with("./") || word.starts_with("../")) {
        *word = absolute(&*word)?.display().to_string();
    }
    Ok(shlex::try_join(words.iter().map(String::as_str)).unwrap_or(line))
}

/// The variables of this run that no flag can stand for.
fn variables(api: &Api, credential: &CredentialSettings) -> io::Result<Map<String, Value>> {
    let mut variables = Map::new();
    for (name, value) in std::env::vars_os().filter(|(_, value)| !value.is_empty()) {
        let (name, text) = (name.display().to_string(), value.display().to_string());
        let own = name.strip_prefix(&api.variable(""));
        let is_proxy = PROXIES.contains(&name.to_uppercase().as_str());
        let is_secret = name == "WHOLEAPI_DATABASE_URL"
            || own.is_some_and(|own| own.starts_with("SECRET_") || own.ends_with("_SECRET"))
            || is_proxy && text.contains('@');
        let value = if is_secret {
            PLACEHOLDER.into()
        } else if PLACES.contains(&name.as_str()) {
            absolute(value)?.display().to_string()
        } else if is_proxy || name == "PATH" && credential.token_command.is_some() {
            text
        } else {
            continue;
        };
        variables.insert(name, value.into());
    }
    let named = credential.header_env.iter().map(|(_, name)| name).chain(&credential.token_env);
    variables.extend(named.map(|name| (name.clone(), PLACEHOLDER.into())));
    Ok(variables)
}
