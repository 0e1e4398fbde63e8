//! The `wholeapi` command. Each subcommand is a module with its `Arguments` and a `run`.

mod build;
mod check;
mod demo;
mod destination;
mod diff;
mod document;
mod fetch;
mod new;
mod output;
mod package;
mod sources;
mod update;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Why a subcommand stopped, in words for the user.
type Error = Box<dyn std::error::Error + Send + Sync>;

const EXAMPLES: &str = "\
Examples:
  wholeapi demo                               Watch a server at work
  wholeapi check openapi.yaml                 See what a document gives, without compiling
  wholeapi build openapi.yaml -o my-server    Compile it
  wholeapi diff old.yaml openapi.yaml         See what an update means for assistants

Exit status: 0 for success, 1 for a fault in the input or a failed build, 2 for wrong usage.";

/// Compiles an OpenAPI document into one static MCP server.
#[derive(Parser)]
#[command(name = "wholeapi", version, after_help = EXAMPLES)]
struct Command {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    Build(build::Arguments),
    Check(check::Arguments),
    Diff(diff::Arguments),
    New(new::Arguments),
    Update(update::Arguments),
    Package(package::Arguments),
    Demo(demo::Arguments),
    /// Prints the completion script for a shell.
    #[command(after_help = "Example:\n  source <(wholeapi completions bash)")]
    Completions {
        /// The shell to complete for.
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let outcome = match Command::parse().action {
        Action::Build(arguments) => build::run(&arguments),
        Action::Check(arguments) => check::run(&arguments),
        Action::Diff(arguments) => Ok(diff::run(&arguments)),
        Action::New(arguments) => new::run(&arguments),
        Action::Update(arguments) => update::run(&arguments),
        Action::Package(arguments) => package::run(&arguments),
        Action::Demo(arguments) => demo::run(&arguments),
        Action::Completions { shell } => completions(shell),
    };
    outcome.unwrap_or_else(|error| {
        output::error(&error);
        ExitCode::FAILURE
    })
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode, Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "wholeapi", &mut script);
    output::print(String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}
