//! The `wholeapi` command.

fn main() -> std::process::ExitCode {
    wholeapi::command::main()
}
