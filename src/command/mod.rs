//! The `wholeapi` command. Each subcommand is a module with its `Arguments` and a `run`.

mod build;
mod check;
mod demo;
mod diff;
mod document;
mod new;
mod output;
mod packages;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::serve::cli::Completions;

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
    Demo(demo::Arguments),
    /// Prints the completion script for a shell.
    Completions(Completions),
}

/// Runs the command with the arguments of this process. `pinned` is the API of its demo.
pub fn main(pinned: &'static crate::Api) -> ExitCode {
    let outcome = match Command::parse().action {
        Action::Build(arguments) => build::run(&arguments),
        Action::Check(arguments) => check::run(&arguments),
        Action::Diff(arguments) => Ok(diff::run(&arguments)),
        Action::New(arguments) => new::run(&arguments),
        Action::Demo(arguments) => demo::run(&arguments, pinned),
        Action::Completions(arguments) => completions(&arguments),
    };
    outcome.unwrap_or_else(|error| {
        output::error(&error);
        ExitCode::FAILURE
    })
}

fn completions(completions: &Completions) -> Result<ExitCode, Error> {
    output::print(completions.script(Command::command()))?;
    Ok(ExitCode::SUCCESS)
}
