//! A generated server's command line.

mod activity;
mod approvals;
mod client_config;
mod completions;
mod doctor;
mod endpoint;
mod error;
#[cfg(feature = "host")]
mod hosting;
mod login;
mod options;
mod tools;
mod values;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub(crate) use completions::Completions;
#[cfg(feature = "host")]
pub use error::HostError;

use crate::call::{Answer, approved};
use crate::request::Compiled;
use crate::serve::log::Log;
use crate::serve::mcp::{self, Handler};
use crate::serve::settings::Settings;
use crate::serve::signals::Signals;
use crate::store::Store;
use crate::table::Api;
use crate::text::printable;
use crate::tools::library::Server;
use crate::tools::script::enter_script_engine;
use crate::upstream::Caller;
use error::Error;
use options::Options;

const EXAMPLES: &str = "\
With no command, the server speaks MCP on standard input and output.

Examples:
  SERVER doctor --token-file ~/.api-token
  SERVER config claude --token-file ~/.api-token --allow-write Issues
  SERVER search list open issues
  SERVER call issues_list --param state=open

Exit status: 0 for success, 1 for a refused or failed call, 2 for wrong usage or settings.";

#[derive(Parser)]
#[command(after_help = EXAMPLES.replace("SERVER", &completions::program_name()))]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
    #[cfg(feature = "host")]
    #[command(flatten)]
    hosting: hosting::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Find operations by what they do
    Search(tools::Search),
    /// Show an operation's parameters, body and response
    Describe(tools::Describe),
    /// Call an operation
    Call(tools::Call),
    /// Run a file of JavaScript that makes calls
    #[command(alias = "run")]
    Script(tools::Script),
    /// Show and decide the calls that wait for a person
    #[command(subcommand)]
    Approvals(approvals::Command),
    /// Show the calls on record, newest first
    Activity(activity::Command),
    /// Print the settings that connect an assistant to this server, with the options given here
    Config(client_config::Config),
    /// Sign in with OAuth, and keep the tokens for this server. Needs --client-id
    Login(login::Login),
    /// Delete the tokens that login keeps
    Logout,
    /// Check the API's address and the credential, without writing to the API
    Doctor(doctor::Doctor),
    /// Try an outside endpoint, active or not
    Test(endpoint::Test),
    Completions(Completions),
}

#[cfg(feature = "host")]
impl Command {
    fn leads_to_the_api(&self) -> bool {
        matches!(self, Self::Call(_) | Self::Script(_) | Self::Config(_) | Self::Doctor(_) | Self::Login(_))
    }
}

/// Runs a server with the process's arguments. This is all that a server's `main` does.
pub fn run(server: impl Into<Server>) -> ExitCode {
    run_with(server, std::env::args_os().collect())
}

/// [`run`], with other arguments. The first is the program's name.
pub fn run_with(server: impl Into<Server>, arguments: Vec<OsString>) -> ExitCode {
    run_server(server.into(), arguments).unwrap_or_else(|error| {
        eprintln!("error: {}", printable(&error.to_string()));
        ExitCode::from(2)
    })
}

/// Not generic, so that it is compiled once, with the runtime.
fn run_server(Server { api, tools }: Server, arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    enter_script_engine();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    super::name_service::use_built_in();
    let mut command = command(api);
    let matches = command.try_get_matches_from_mut(arguments).unwrap_or_else(|error| error.exit());
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let settings = cli.options.settings(tools);
    #[cfg(feature = "host")]
    {
        let hosting = cli.hosting.settings();
        if cli.command.is_none() && hosting.is_wanted() {
            return Ok(crate::serve::http::serve(api, &settings, &hosting)?);
        } else if hosting.workspace.is_some() && cli.command.as_ref().is_none_or(Command::leads_to_the_api) {
            return Err(Error::WorkspaceWithoutHttp);
        }
    }
    super::open_files::raise_limit();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = Log::Sentences.during(|| match cli.command {
        Some(Command::Config(config)) => config.run(api, &settings, &command, &matches),
        Some(Command::Approvals(approvals)) => {
            runtime.block_on(consult(settings.store(api), async |store| approvals.run(api, &settings, store).await))
        }
        Some(Command::Activity(activity)) => {
            runtime.block_on(consult(settings.store(api), async |store| Ok(activity.run(api, store).await?)))
        }
        Some(Command::Completions(completions)) => tools::print(Answer::success(completions.script(command))),
        Some(Command::Login(login)) => {
            runtime.block_on(async { Ok(login.run(&settings.service(api)?, &settings).await?) })
        }
        Some(Command::Logout) => runtime.block_on(async { Ok(login::logout(&settings.service(api)?).await?) }),
        command => runtime.block_on(serve(api, &settings, command)),
    });
    // A read of a terminal cannot be cancelled, so waiting for it would hang.
    runtime.shutdown_background();
    outcome
}

/// A server to mount in an axum application of your own. Call it on a tokio runtime.
///
/// `options` are those of the command line, such as `["--auth", "key"]`, and their variables apply
/// too. `--auth` and `--public-url` are required. The log goes to your `tracing` subscriber.
#[cfg(feature = "host")]
pub fn hosted(
    server: impl Into<Server>,
    options: impl IntoIterator<Item = impl Into<OsString> + Clone>,
) -> Result<super::http::Hosted, HostError> {
    mount(server.into(), options.into_iter().map(Into::into).collect()).map_err(HostError)
}

#[cfg(feature = "host")]
fn mount(Server { api, tools }: Server, options: Vec<OsString>) -> Result<super::http::Hosted, Error> {
    enter_script_engine();
    let cli = Cli::from_arg_matches(&command(api).no_binary_name(true).try_get_matches_from(options)?)?;
    let hosting = cli.hosting.settings();
    let url = hosting.public_url.as_ref().filter(|_| hosting.auth.is_some()).ok_or(Error::NotMountable)?;
    Ok(super::http::Hosted::new(api, &cli.options.settings(tools), &hosting, url)?)
}

/// The command line, under this API's name and with its variables.
fn command(api: &Api) -> clap::Command {
    let about = format!("An MCP server for {}", printable(api.name));
    let version =
        format!("{} (document sha256:{}, wholeapi {})", printable(api.version), api.hash, env!("CARGO_PKG_VERSION"));
    Cli::command().name(api.slug()).about(about).version(version).mut_args(|option| {
        let variable = api.variable(&option.get_long().unwrap_or_default().replace('-', "_").to_uppercase());
        let option = option.env(variable).hide_env_values(true);
        match option.get_help_heading() {
            // Those of hosting mean nothing to a subcommand.
            Some(_) => option,
            None => option.global(true).help_heading("Server options"),
        }
    })
}

/// Runs a command that needs only the store, and so no credential.
async fn consult(store: Store, command: impl AsyncFnOnce(&Store) -> Result<String, Error>) -> Result<ExitCode, Error> {
    let text = command(&store).await;
    store.close().await;
    tools::print(Answer::success(text? + "\n"))
}

async fn serve(api: &'static Compiled, settings: &Settings, command: Option<Command>) -> Result<ExitCode, Error> {
    let service = Arc::new(settings.service(api)?);
    let caller = Arc::new(settings.local_caller(&service)?);
    let tools = settings.toolbox(api)?;
    let mut signals = Signals::listen()?;
    let work = async {
        match command {
            None => {
                approved::start(&service, &caller);
                let handler = Handler { service: service.clone(), tools, caller: caller.clone() };
                mcp::serve_stdio(handler).await?;
                Ok(ExitCode::SUCCESS)
            }
            Some(Command::Search(search)) => search.run(&caller),
            Some(Command::Describe(describe)) => describe.run(&service, &caller),
            Some(Command::Call(call)) => call.run(&service, &caller).await,
            Some(Command::Script(script)) => script.run(&service, &caller).await,
            Some(Command::Doctor(doctor)) => doctor.run(&service, &caller, settings).await,
            Some(Command::Test(test)) => test.run(&service, &tools, Caller::clone(&caller)).await,
            Some(_) => unreachable!("the others need no service"),
        }
    };
    let stopped = async {
        signals.next().await;
        // The first signal lets the calls in flight finish. A second does not.
        tokio::select! {
            () = service.finish() => {}
            () = signals.next() => {}
        }
    };
    tokio::select! {
        outcome = work => {
            service.finish().await;
            outcome
        }
        () = stopped => Ok(ExitCode::from(130)),
    }
}
