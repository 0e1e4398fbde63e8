//! Runs the server that the variable `FIXTURE` names. With `TRACE`, it writes the runtime's events to that file,
//! as an application with a `tracing` subscriber of its own would.

mod handwritten;

include!(concat!(env!("OUT_DIR"), "/fixtures.rs"));

fn main() -> std::process::ExitCode {
    wholeapi::enter_script_engine();
    if let Some(path) = std::env::var_os("TRACE") {
        let file = std::sync::Mutex::new(std::fs::File::create(path).expect("TRACE names a file"));
        tracing_subscriber::fmt()
            .with_max_level(tracing_subscriber::filter::LevelFilter::TRACE)
            .with_writer(file)
            .init();
    }
    let wanted = std::env::var("FIXTURE").expect("FIXTURE names a server");
    if wanted == "typed" {
        return wholeapi::run(handwritten::server());
    }
    let found = FIXTURES.iter().find(|(name, _)| *name == wanted);
    wholeapi::run(found.expect("FIXTURE is `crm` or a folder of fixtures/").1)
}
