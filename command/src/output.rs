//! What the command prints: results on standard output, everything else on standard error.
//!
//! Colour is left out unless the stream is a terminal and `NO_COLOR` is unset.

use std::fmt::Display;
use std::io::{self, Write};

use clap::builder::styling::AnsiColor;
use wholeapi_codegen::ir::Api;
use wholeapi_codegen::{Report, printable};

use super::Error;

/// Prints a result. A reader that has gone, as `head` does, is no error.
pub fn print(text: impl Display) -> io::Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Says what is going on, in the manner of Cargo, whose lines appear among these.
pub fn status(verb: &str, text: impl Display) {
    let style = AnsiColor::BrightGreen.on_default().bold();
    anstream::eprintln!("{style}{verb:>12}{style:#} {text}");
}

/// Says where a server will send its credential, since a fetched document may leave that to its URL.
pub fn address(api: &Api) {
    status("Address", format!("{}, unless the server is given another", printable(&api.server.url)));
}

pub fn report(report: &Report) {
    anstream::eprint!("{}", report.styled());
}

pub fn error(error: &Error) {
    let style = AnsiColor::BrightRed.on_default().bold();
    match error.downcast_ref() {
        Some(faults) => report(faults),
        None => anstream::eprintln!("{style}error{style:#}: {error}"),
    }
}
