//! The entry point of every server that `wholeapi build` compiles.

wholeapi::include_api!();

// Cargo rebuilds when this variable changes, so no clock can make it reuse another API's server.
const _: &str = env!("WHOLEAPI_GENERATED");

fn main() -> std::process::ExitCode {
    wholeapi::run(&API)
}
