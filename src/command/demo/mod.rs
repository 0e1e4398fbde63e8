//! `wholeapi demo`: the pinned server against the demo API.

mod assistant;
#[cfg(feature = "host")]
mod hosted;
mod tour;

use std::ffi::OsString;
use std::process::ExitCode;

use super::{Error, output};
use crate::Api;
use crate::demo::{self, PEOPLE, TRACKING_SECRET};

/// Shows a server at work on a made-up CRM. It needs no set-up.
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
    #[cfg(feature = "host")]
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

pub fn run(arguments: &Arguments, pinned: &'static Api) -> Result<ExitCode, Error> {
    match &arguments.part {
        None => tour::run(),
        Some(Part::Server { allow_write }) => server(pinned, allow_write),
        #[cfg(feature = "host")]
        Some(Part::Host { port }) => hosted::run(*port),
        Some(Part::Api { port }) => api(*port),
    }
}

fn server(pinned: &'static Api, areas: &[OsString]) -> Result<ExitCode, Error> {
    let base_url = demo::start(0)?;
    let start = ["wholeapi demo server", "--base-url", &base_url].map(OsString::from);
    let grants = (areas.iter()).flat_map(|area| ["--allow-write".into(), area.clone()]);
    Ok(crate::run_with(pinned, start.into_iter().chain(grants).collect()))
}

fn api(port: u16) -> Result<ExitCode, Error> {
    let base_url = demo::start(port).map_err(|error| format!("cannot listen on port {port}: {error}; try --port 0"))?;
    output::print(base_url)?;
    for person in PEOPLE {
        output::status("Key", format!("{} ({person})", person.key));
    }
    output::status("Secret", format!("{TRACKING_SECRET} (order tracking)"));
    output::status("Serving", "until Ctrl-C, which discards all changes");
    loop {
        std::thread::park();
    }
}
