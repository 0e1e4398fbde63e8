//! Checks a server's set-up by reading from the API.

mod probes;
mod source;

use std::collections::BTreeSet;
use std::io::Write;
use std::process::ExitCode;

use super::error::Error;
use crate::call::Service;
use crate::catalogue::Catalogue;
use crate::serve::settings::Settings;
use crate::store;
use crate::table::{Operation, Secrets};
use crate::text::{listed, printable};
use crate::upstream::{Assistant, Caller, Credential, Unsendable, prefix_of};
use probes::Trial;

#[derive(clap::Args)]
pub(super) struct Doctor {
    /// The read to try [default: some that take no arguments]
    operation_id: Option<String>,
}

/// What is wrong with a set-up. `said` is what the API answered.
#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error(transparent)]
    Unsendable(#[from] Unsendable),
    #[error("writes will be refused, since {0}")]
    Store(#[from] store::Error),
    #[error("{0}")]
    NoAnswer(String),
    #[error("the credential in {place} was refused. {said}")]
    Refused { place: String, said: String },
    #[error("no credential: set {variable}, give --token-file or --token-command, or run `login`. {said}")]
    NoCredential { variable: String, said: String },
    #[error("the reads fail. Check the address, its path prefix, and the credential. {said}")]
    NoSuccess { said: String },
    #[error("{id} takes arguments: {}", faults.join("; "))]
    TakesArguments { id: &'static str, faults: Vec<String> },
    #[error("every read takes arguments, so none was tried. Try one with the `call` command")]
    NothingToTry,
}

impl Doctor {
    pub async fn run(self, service: &Service, caller: &Caller, settings: &Settings) -> Result<ExitCode, Error> {
        let api = service.api;
        let (offered, writes) = (
            caller.catalogue.operations().count(),
            caller.catalogue.operations().filter(|operation| operation.writes()).count(),
        );
        report(
            "ok",
            &format!(
                "{} {}: {offered} of {} operations offered, {writes} of them writes",
                api.name,
                api.version,
                api.operations.len()
            ),
        );
        report_secrets(&caller.catalogue);
        let probes = match &self.operation_id {
            Some(name) => vec![caller.catalogue.find(name).map_err(|cause| Error::UnknownOperation(cause.into()))?],
            None => probes::choose(&caller.catalogue),
        };
        if probes.iter().any(|operation| operation.writes()) {
            return Err(Error::ProbeWrites);
        }
        let stranger = Caller {
            key: String::new(),
            name: String::new(),
            credential: Credential { headers: caller.credential.headers.clone(), ..Credential::default() },
            catalogue: Catalogue::new(api, settings.grant(api)?).into(),
            assistant: Assistant::default(),
        };
        let lost_prefix = lost_prefix(service);
        let trial = Trial { service, caller, stranger, doubts_address: lost_prefix.is_some() };
        let outcome = examine(&trial, &probes).await;
        source::compare(service, caller).await;
        let Err(problem) = outcome else { return Ok(ExitCode::SUCCESS) };
        report("FAIL", &problem.to_string());
        if let (Some(prefix), Problem::NoSuccess { .. } | Problem::Refused { .. } | Problem::NoCredential { .. }) =
            (lost_prefix, problem)
        {
            let remedy = "Add that to it, or give the host with --origin instead";
            report("FAIL", &format!("--base-url lacks the document's prefix {prefix}. {remedy}"));
        }
        Ok(ExitCode::FAILURE)
    }
}

/// The path of the document's server, where `--base-url` is only a host.
fn lost_prefix(service: &Service) -> Option<&'static str> {
    let is_only_a_host = service.upstream.address.base_url.as_ref()?.path() == "/";
    Some(prefix_of(service.api.server.url)).filter(|prefix| is_only_a_host && !prefix.is_empty())
}

fn report_secrets(catalogue: &Catalogue) {
    let (operations, fields) = (catalogue.api.operations, catalogue.api.redaction.secret_names);
    let withheld = Vec::from_iter(operations.iter().filter(|it| it.secrets == Secrets::Withheld).map(|it| it.id));
    let found = [
        (&withheld[..], "operations look as if they hand out secrets", "withheld"),
        (fields, "fields of answers look like secrets", "cut"),
    ];
    for (names, guess, treatment) in found.into_iter().filter(|(names, ..)| !names.is_empty()) {
        let outcome = match catalogue.grant.secrets {
            true => "--allow-secrets lets them through".into(),
            false => format!("are {treatment} without --allow-secrets"),
        };
        report("ok", &format!("these {guess}, and {outcome}: {}", listed(names)));
    }
}

async fn examine(trial: &Trial<'_>, probes: &[&'static Operation]) -> Result<(), Problem> {
    let Trial { service, caller, .. } = trial;
    let api = service.api;
    report("ok", &format!("address: {}", service.upstream.address.of(&api.server, &[])?));
    let lacking: BTreeSet<_> = (caller.catalogue.operations())
        .flat_map(|operation| operation.companions)
        .filter(|place| caller.credential.secret_for(**place).is_none())
        .map(|place| api.variable(&format!("SECRET_{}", place.variable_name())))
        .collect();
    for variable in lacking {
        report("?", &format!("the API takes another secret too, and {variable} is not set"));
    }
    if caller.catalogue.operations().any(Operation::writes) {
        service.store.check().await?;
        report("ok", &format!("store: {}", service.store));
    }
    // A command or a sign-in may take longer than a read is given.
    caller.credential.token.issued(&service.upstream).await?;
    trial.run(probes).await
}

/// A reader that has left, as `head` does, changes nothing.
fn report(verdict: &str, finding: &str) {
    writeln!(std::io::stdout(), "{verdict:5}{}", printable(finding)).ok();
}
