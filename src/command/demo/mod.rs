//! `wholeapi demo`: the pinned server against the demo API.

use std::process::ExitCode;

use super::{Error, output};
use crate::demo::{self, PEOPLE, TRACKING_SECRET};

/// Shows a server at work on a made-up CRM. It needs no set-up.
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    part: Part,
}

#[derive(clap::Subcommand)]
enum Part {
    /// Serves the CRM's own API on loopback, and prints its base URL.
    Api {
        /// The port to listen on. 0 takes any that is free.
        #[arg(long, default_value_t = 8787)]
        port: u16,
    },
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, Error> {
    match arguments.part {
        Part::Api { port } => api(port),
    }
}

fn api(port: u16) -> Result<ExitCode, Error> {
    let base_url = demo::start(port)
        .map_err(|error| format!("cannot listen on port {port}: {error}; try --port 0"))?;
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
