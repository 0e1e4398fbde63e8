//! The server by itself, with every option and subcommand that a generated one has.

fn main() -> std::process::ExitCode {
    wholeapi::run(showroom::server())
}
