//! Runs the server that the variable `FIXTURE` names.

include!(concat!(env!("OUT_DIR"), "/fixtures.rs"));

fn main() -> std::process::ExitCode {
    let wanted = std::env::var("FIXTURE").expect("FIXTURE names a server");
    let found = FIXTURES.iter().find(|(name, _)| *name == wanted);
    wholeapi::run(found.expect("FIXTURE is `crm` or a folder of fixtures/").1)
}
