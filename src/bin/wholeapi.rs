//! The `wholeapi` command. It carries the pinned server too, for the demo.

wholeapi::include_api!();

fn main() -> std::process::ExitCode {
    wholeapi::command::main(&API)
}
