//! `test`, which tries an outside endpoint.

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;

use super::error::Error;
use crate::call::{Answer, Service};
use crate::catalogue::{Catalogue, Grant};
use crate::serve::settings::endpoints::{find, secret_variable};
use crate::text::printable;
use crate::tools::Toolbox;
use crate::upstream::Caller;

#[derive(clap::Args)]
pub(super) struct Test {
    /// The endpoint's name
    name: String,
    /// Its arguments, as a JSON object
    #[arg(long, value_name = "JSON", default_value = "{}")]
    args: String,
}

impl Test {
    pub async fn run(self, service: &Arc<Service>, tools: &Toolbox, mut caller: Caller) -> Result<ExitCode, Error> {
        let operation = find(service.api, &self.name)?;
        let mut arguments = super::tools::object("--args", &self.args)?;
        println!("input     {}", printable(&Value::from(arguments.clone()).to_string()));
        let mut fields = operation.bodies.iter().flat_map(|body| body.closed_fields.unwrap_or_default());
        if operation.writes() && !fields.any(|field| *field == "idempotency_key") {
            // A replay would prove nothing about the endpoint.
            arguments.entry("idempotency_key").or_insert_with(|| format!("test {}", chrono::Utc::now()).into());
        }
        let grant = Grant { inactive: true, ..caller.catalogue.grant.clone() };
        caller.catalogue = Catalogue::new(service.api, grant).into();
        let started = Instant::now();
        let answer = tools.run(service, &Arc::new(caller), operation.id, arguments).await;
        let answer =
            answer.map(Answer::delivered).ok_or(Error::NotGranted { id: operation.id, area: operation.area })?;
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
