//! Completion scripts.

use std::path::Path;

/// The name that this program was started by. A server's is whatever its builder chose.
pub(crate) fn program_name() -> String {
    let program = std::env::args_os().next().unwrap_or_default();
    let name = Path::new(&program).file_name().unwrap_or_default();
    let name = name.to_string_lossy();
    name.trim_end_matches(".exe").to_owned()
}

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = format!("Example:\n  source <({} completions bash)", program_name()))]
pub(crate) struct Completions {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn script(&self, command: clap::Command) -> String {
        let (name, mut script) = (program_name(), Vec::new());
        clap_complete::generate(self.shell, &mut command.name(&name), name, &mut script);
        String::from_utf8_lossy(&script).into_owned()
    }
}
