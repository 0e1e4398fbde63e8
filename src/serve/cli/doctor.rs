//! Checks a server's set-up by reading from the API.

use std::collections::BTreeSet;
use std::process::ExitCode;

use serde_json::Map;

use super::error::Error;
use crate::call::Service;
use crate::catalogue::Catalogue;
use crate::guard::secrets;
use crate::request;
use crate::serve::settings::{Cause, Settings};
use crate::store;
use crate::table::{Operation, Secrets};
use crate::text::{excerpt, listed, printable};
use crate::upstream::Caller;
use crate::upstream::{Assistant, Content, Credential, Failure, Reply};

/// How many reads are tried, in search of one that needs the credential.
const MOST_PROBES: usize = 5;
/// Last path segments that usually name the signed-in user.
const SELF_NAMES: [&str; 7] = ["me", "user", "whoami", "account", "self", "current", "profile"];

#[derive(clap::Args)]
pub(super) struct Doctor {
    /// The read to try [default: some that take no arguments]
    operation_id: Option<String>,
}

/// What is wrong with a set-up. `said` is what the API answered.
#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error(transparent)]
    Address(Cause),
    #[error("writes will be refused, since {0}")]
    Store(#[from] store::Error),
    #[error("{0}")]
    NoAnswer(String),
    #[error("the credential in {place} was refused. {said}")]
    Refused { place: String, said: String },
    #[error("no credential: set {variable} or give --token-file. {said}")]
    NoCredential { variable: String, said: String },
    #[error("no read succeeded. Check --base-url, its path prefix, and the credential. {said}")]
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
            None => probes(&caller.catalogue),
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
        Ok(match examine(service, caller, &stranger, &probes).await {
            Ok(()) => ExitCode::SUCCESS,
            Err(problem) => {
                report("FAIL", &problem.to_string());
                ExitCode::FAILURE
            }
        })
    }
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

/// Reads that take no arguments, those about the signed-in user first.
fn probes(catalogue: &Catalogue) -> Vec<&'static Operation> {
    let plain = |operation: &&Operation| {
        !operation.writes()
            && operation.outside.is_none()
            && !operation.deprecated
            && !operation.body_required
            && !operation.parameters.iter().any(|parameter| parameter.required)
    };
    let mut probes: Vec<_> = catalogue.operations().filter(plain).collect();
    probes.sort_by_key(|operation| {
        let name = operation.path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        (!SELF_NAMES.contains(&name), name.is_empty(), operation.path.matches('/').count())
    });
    probes.truncate(MOST_PROBES);
    probes
}

/// A success proves the credential only if the same read fails without it.
async fn examine(
    service: &Service,
    caller: &Caller,
    stranger: &Caller,
    probes: &[&'static Operation],
) -> Result<(), Problem> {
    let api = service.api;
    report(
        "ok",
        &format!(
            "address: {}",
            service.upstream.address.of(&api.server, &[]).map_err(|cause| Problem::Address(cause.into()))?
        ),
    );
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
    let held = caller.credential.is_held();
    let (mut open, mut refusal) = (None, None);
    for operation in probes {
        let reply = read(service, caller, operation).await?;
        let said = match &reply.content {
            Content::Text(text) => format!("{} answered {}: {}", operation.route(), reply.status, excerpt(text.trim())),
            Content::File { .. } => format!("{} answered {}", operation.route(), reply.status),
        };
        match reply.status {
            401 if held => {
                return Err(Problem::Refused { place: caller.name.clone(), said });
            }
            401 | 403 if !held => {
                return Err(Problem::NoCredential { variable: api.variable("TOKEN"), said });
            }
            _ if reply.failed => refusal = refusal.or(Some(said)),
            _ if held && is_refusal(&read(service, stranger, operation).await?) => {
                report("ok", &format!("the credential in {} was accepted by {}", caller.name, operation.route()));
                return Ok(());
            }
            _ => open = open.or(Some(operation.route())),
        }
    }
    match (open, refusal) {
        (Some(route), _) if held => report(
            "?",
            &format!(
                "the API does not refuse {route} without a credential, so that is not proved. Name a read that needs one"
            ),
        ),
        (Some(route), _) => report("ok", &format!("the API answers {route} without a credential")),
        (None, Some(said)) => return Err(Problem::NoSuccess { said }),
        (None, None) => return Err(Problem::NothingToTry),
    }
    Ok(())
}

/// A busy or broken API says nothing about a credential.
fn is_refusal(reply: &Reply) -> bool {
    reply.failed && !matches!(reply.status, 429 | 500..)
}

async fn read(service: &Service, caller: &Caller, operation: &'static Operation) -> Result<Reply, Problem> {
    let request = request::build(service.api, operation, &caller.credential.headers, &mut Map::new(), &mut None);
    let request = request.map_err(|faults| Problem::TakesArguments { id: operation.id, faults })?;
    let reply = secrets::fetch(&service.upstream, caller, operation, &request, None).await;
    reply.map_err(|Failure { message, .. }| Problem::NoAnswer(message))
}

fn report(verdict: &str, finding: &str) {
    println!("{verdict:5}{}", printable(finding));
}
