//! The CRM alone, on the port given, for tests that should not wait for `wholeapi demo` to build.

fn main() -> std::process::ExitCode {
    wholeapi_demo::api(&std::env::args().nth(1).unwrap_or_default())
}
