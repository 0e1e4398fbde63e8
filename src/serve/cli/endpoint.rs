//! Outside endpoints: their secrets and addresses, and `test`, which tries one.

use std::collections::HashMap;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use serde_json::{Map, Value};
use url::Url;

use crate::call::Service;
use crate::catalogue::{Catalogue, Grant};
use crate::table::{Api, Operation};
use crate::text::{listed, printable};
use crate::tools;
use crate::upstream::Caller;
use crate::upstream::{Credential, Secret, Token, is_loopback, parse_base_url};

#[derive(clap::Args)]
pub(super) struct Test {
    /// The endpoint's name
    name: String,
    /// Its arguments, as a JSON object
    #[arg(long, value_name = "JSON", default_value = "{}")]
    args: String,
}

impl Test {
    pub async fn run(self, service: &Arc<Service>, mut caller: Caller) -> Result<ExitCode, String> {
        let operation = find(service.api, &self.name)?;
        let mut arguments: Map<_, _> =
            serde_json::from_str(&self.args).map_err(|error| format!("--args must be a JSON object: {error}"))?;
        println!("input     {}", printable(&Value::from(arguments.clone()).to_string()));
        let mut fields = operation.bodies.iter().flat_map(|body| body.closed_fields.unwrap_or_default());
        if operation.writes() && !fields.any(|field| *field == "idempotency_key") {
            // A replay would prove nothing about the endpoint.
            arguments.entry("idempotency_key").or_insert_with(|| format!("test {}", chrono::Utc::now()).into());
        }
        let grant = Grant { inactive: true, ..caller.catalogue.grant.clone() };
        caller.catalogue = Catalogue::new(service.api, grant).into();
        let started = Instant::now();
        let answer = tools::run(service, &Arc::new(caller), operation.id, arguments).await;
        let answer = answer.ok_or_else(|| {
            format!(
                "{} is not granted. It needs its scopes and, if it writes, --allow-write {}",
                operation.id, operation.area
            )
        })?;
        println!("output    {}", printable(answer.text.trim_end()));
        println!("status    {}", answer.status.map_or("none".into(), |status| status.to_string()));
        println!("duration  {:.1} ms", started.elapsed().as_secs_f64() * 1000.0);
        if answer.is_error {
            eprintln!(
                "It failed. Its secret, if it needs one, is read from {}.",
                secret_variable(service.api, operation)
            );
            return Ok(ExitCode::FAILURE);
        } else if operation.outside.is_some_and(|outside| !outside.active) {
            eprintln!("It passed. To offer it, set `active = true` in the config and build again.");
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Who each endpoint's requests go out as, by its position. None holds the API's credential.
pub(super) fn senders(api: &'static Api) -> HashMap<usize, Caller> {
    let sender = |operation: &Operation| {
        let name = secret_variable(api, operation);
        let secret = std::env::var(&name).ok().filter(|text| !text.trim().is_empty());
        let token = secret.map_or(Token::None, |text| Token::Fixed(Secret::new(&text)));
        let credential = Credential { token, ..Credential::default() };
        (
            operation.position,
            Caller { key: String::new(), name, credential, catalogue: Catalogue::new(api, Grant::default()).into() },
        )
    };
    all(api).map(sender).collect()
}

/// The origins that `--endpoint-origin` puts in place of the config's, by position.
pub(super) fn origins(api: &Api, given: &[(String, String)]) -> Result<HashMap<usize, Url>, String> {
    let origin = |(name, url): &(String, String)| {
        let url = parse_base_url(url)?;
        match (url.scheme() == "https" || url.host().is_some_and(|host| is_loopback(&host))) && url.path() == "/" {
            true => Ok((find(api, name)?.position, url)),
            false => Err("it must be HTTPS, or HTTP on loopback, and have no path".to_owned()),
        }
    };
    given.iter().map(origin).collect::<Result<_, _>>().map_err(|error| format!("--endpoint-origin: {error}"))
}

fn all(api: &Api) -> impl Iterator<Item = &'static Operation> {
    // They follow the API's own, so start-up does not read the whole table.
    api.operations.iter().rev().take_while(|operation| operation.outside.is_some())
}

fn find(api: &Api, name: &str) -> Result<&'static Operation, String> {
    all(api).find(|operation| operation.id == name).ok_or_else(|| {
        match listed(all(api).map(|operation| operation.id)) {
            names if names.is_empty() => "the config has no outside endpoint".into(),
            names => format!("`{name}` is no outside endpoint. The config has: {names}"),
        }
    })
}

fn secret_variable(api: &Api, operation: &Operation) -> String {
    api.variable(&format!("{}_SECRET", operation.id.to_ascii_uppercase()))
}
