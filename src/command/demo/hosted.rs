//! `wholeapi demo host`: the pinned server on HTTP, with sign-in, consent and the console.

use std::process::{self, Command, ExitCode};
use std::{env, fs};

use crate::command::{Error, output};
use crate::demo::PEOPLE;
use crate::serve::cli::stop_signal;
use crate::store::random_id;

/// The server is a process of its own, so that none of the user's variables reaches it.
pub fn run(port: u16) -> Result<ExitCode, Error> {
    let state = env::temp_dir().join(format!("wholeapi-demo-{}", process::id()));
    let operator_secret = random_id();
    let address = format!("127.0.0.1:{port}");
    let mut server = Command::new(env::current_exe()?)
        .args(["demo", "server", "--allow-write", "*"])
        .env_clear()
        .env("WHOLEAPI_DEMO_HTTP", &address)
        .env("WHOLEAPI_DEMO_AUTH", "oauth")
        .env("WHOLEAPI_DEMO_LOG_PAYLOADS", "true")
        .env("WHOLEAPI_OPERATOR_SECRET", &operator_secret)
        .env("WHOLEAPI_STATE_DIR", &state)
        .spawn()?;

    output::status("Connect", format!("an assistant to http://{address}/mcp, and paste one of these keys"));
    for person in PEOPLE {
        output::status("Key", format!("{} ({person})", person.key));
    }
    output::status("Console", format!("http://{address}/console, with a key or as the operator"));
    output::status("Operator", operator_secret);
    output::status("Serving", "until Ctrl-C, which discards all changes");

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let ended = async {
        while server.try_wait()?.is_none() {
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
        std::io::Result::Ok(ExitCode::from(2))
    };
    let code = runtime.block_on(async {
        tokio::select! {
            biased;
            () = stop_signal() => Ok(ExitCode::SUCCESS),
            code = ended => code,
        }
    })?;
    server.kill()?;
    server.wait()?;
    fs::remove_dir_all(state).ok();
    Ok(code)
}
