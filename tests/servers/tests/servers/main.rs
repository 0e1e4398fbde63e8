//! Generated servers, run as real processes against a recording API.

mod batches;
mod calls;
mod catalogue;
mod composition;
mod contracts;
mod credentials;
mod cursors;
mod documents;
mod fields;
#[cfg(unix)]
mod files;
mod generated;
mod habits;
mod harness;
mod hosting;
mod lists;
mod login;
mod oracle;
mod paging;
mod queries;
mod reserved;
mod responses;
mod safety;
mod search;
mod set_up;
mod streams;
mod subcommands;
mod surfaces;
mod typed;
mod uploads;
mod wire;

/// Compares `text` with its file in `snapshots/servers`.
fn snapshot(name: &str, text: &str) {
    insta::with_settings!({snapshot_path => "../../../../snapshots/servers", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, text);
    });
}
