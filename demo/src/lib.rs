//! The program that `wholeapi demo` builds and runs: the pinned server in front of a made-up CRM.

#![deny(missing_docs)]

mod crm;

use std::ffi::OsString;
use std::process::ExitCode;
use std::{env, fs, io, thread};

/// Runs the pinned server with a command line.
pub type Server = fn(Vec<OsString>) -> ExitCode;

/// Runs `api PORT`, `server OPTIONS…` or `host OPTIONS…`, as the command has asked.
pub fn run(server: Server) -> ExitCode {
    let mut arguments = env::args_os().skip(1);
    match arguments.next().unwrap_or_default().to_str() {
        Some("api") => api(&arguments.next().unwrap_or_default().to_string_lossy()),
        Some("server") => serve(server, arguments),
        Some("host") => host(server, arguments),
        _ => fail("start this program with `wholeapi demo`"),
    }
}

/// Serves the CRM alone until the process is stopped, and prints its base URL.
pub fn api(port: &str) -> ExitCode {
    match port.parse().map_err(io::Error::other).and_then(crm::start) {
        Ok(base_url) => println!("{base_url}"),
        Err(error) => return fail(&format!("cannot listen on port {port}: {error}; try --port 0")),
    }
    status("Secret", &format!("{} (order tracking)", crm::TRACKING_SECRET));
    show_keys();
    loop {
        thread::park();
    }
}

fn serve(server: Server, options: impl Iterator<Item = OsString>) -> ExitCode {
    match crm::start(0) {
        Ok(base_url) => {
            let start = ["wholeapi demo server", "--base-url", &base_url].map(OsString::from);
            server(start.into_iter().chain(options).collect())
        }
        Err(error) => fail(&format!("cannot listen on loopback: {error}")),
    }
}

/// The command has made a folder for the store, and named it in `WHOLEAPI_DEMO_SCRATCH`.
fn host(server: Server, options: impl Iterator<Item = OsString>) -> ExitCode {
    show_keys();
    let code = serve(server, options);
    if let Some(scratch) = env::var_os("WHOLEAPI_DEMO_SCRATCH") {
        fs::remove_dir_all(scratch).ok();
    }
    code
}

fn show_keys() {
    for person in crm::PEOPLE {
        status("Key", &format!("{} ({person})", person.key));
    }
    status("Serving", "until Ctrl-C, which discards all changes");
}

/// A line in the manner of the command's own, which come before it.
fn status(verb: &str, text: &str) {
    eprintln!("{verb:>12} {text}");
}

fn fail(reason: &str) -> ExitCode {
    eprintln!("error: {reason}");
    ExitCode::FAILURE
}
