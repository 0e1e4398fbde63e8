//! `wholeapi demo`: the pinned server against the demo API.

mod assistant;
mod program;
mod tour;

use std::ffi::OsString;
use std::process::ExitCode;

use super::{Error, output};
use program::{Program, hand_over};

/// Shows a server at work on a made-up CRM. The first run builds it, which takes minutes.
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    part: Option<Part>,
}

#[derive(clap::Subcommand)]
enum Part {
    /// Speaks MCP on standard input and output, for a CRM that lasts as long as the session.
    #[command(after_help = SERVER_HELP)]
    Server {
        /// Grants writes in an area, or one operation by its id; '*' grants all. Repeatable.
        #[arg(long, value_name = "AREA")]
        allow_write: Vec<OsString>,
    },
    /// Serves many people over HTTP on loopback, with OAuth, a consent page and the console.
    Host {
        /// The port to listen on.
        #[arg(long, default_value_t = 8788, value_parser = clap::value_parser!(u16).range(1..))]
        port: u16,
    },
    /// Serves the CRM's own API on loopback, and prints its base URL.
    Api {
        /// The port to listen on. 0 takes any that is free.
        #[arg(long, default_value_t = 8787)]
        port: u16,
    },
}

const SERVER_HELP: &str = "\
It takes its key from WHOLEAPI_DEMO_TOKEN, and a server's other options from their variables.
`wholeapi demo` ends with settings that an assistant can use as they are.";

pub fn run(arguments: &Arguments) -> Result<ExitCode, Error> {
    let program = Program::find_or_build()?;
    match &arguments.part {
        None => tour::run(&program),
        Some(Part::Server { allow_write }) => {
            let grants = allow_write.iter().flat_map(|area| ["--allow-write".into(), area.clone()]);
            hand_over(program.command(&["server"]).args(grants))
        }
        Some(Part::Host { port }) => host(&program, *port),
        Some(Part::Api { port }) => hand_over(&mut program.command(&["api", &port.to_string()])),
    }
}

fn host(program: &Program, port: u16) -> Result<ExitCode, Error> {
    let (address, operator_secret) = (format!("127.0.0.1:{port}"), program::random_word()?);
    output::status("Connect", format!("an assistant to http://{address}/mcp, and paste one of the keys below"));
    output::status("Console", format!("http://{address}/console, with a key or as the operator"));
    output::status("Operator", &operator_secret);

    let state = program::scratch_folder()?;
    let options = ["host", "--http", &address, "--auth", "oauth", "--allow-write", "*", "--log-payloads"];
    let mut server = program.isolated(&options, &state);
    hand_over(server.env("WHOLEAPI_OPERATOR_SECRET", operator_secret).env("WHOLEAPI_DEMO_SCRATCH", &state))
}
