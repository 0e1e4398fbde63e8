//! `wholeapi check`: everything but compiling.

use std::process::ExitCode;

use serde_json::{Value, json};
use wholeapi_codegen::diagnostics::Severity;
use wholeapi_codegen::ir::Api;
use wholeapi_codegen::{Report, guesses, summary};

use super::document::Document;
use super::{Error, output};

/// Checks a document and its config, and says what a server would offer.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wholeapi check openapi.yaml\n  wholeapi check openapi.json --config read-only.toml --json"
)]
pub struct Arguments {
    /// Prints the result as one JSON object, with every warning.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    document: Document,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, Error> {
    match arguments.document.lower().map(|(_, lowered)| lowered) {
        Ok(lowered) if arguments.json => output::print(as_json(&lowered.api, Some(&lowered.warnings)))?,
        Ok(lowered) => {
            output::report(&lowered.warnings);
            output::print(summary(&lowered.api))?;
            guesses::rule_to_paste(&lowered.api).map(output::print).transpose()?;
        }
        Err(error) => {
            if arguments.json {
                let faults = error.downcast_ref::<Report>();
                let mut result = as_json(&Api::default(), faults);
                result["errors"] = faults.map_or(vec![error.to_string()], |it| it.lines(Severity::Error)).into();
                output::print(result)?;
            }
            return Err(error);
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn as_json(api: &Api, report: Option<&Report>) -> Value {
    let skipped =
        api.skipped.iter().map(|skipped| json!({ "operation": skipped.route.to_string(), "reason": skipped.reason }));
    json!({
        "operations": api.operations.len(),
        "hidden": api.hidden.len(),
        "guesses": guesses::as_json(api),
        "skipped": skipped.collect::<Value>(),
        "markers": api.markers,
        "secrets": secrets(api),
        "warnings": report.map_or(Vec::new(), |report| report.lines(Severity::Warning)),
    })
}

fn secrets(api: &Api) -> Value {
    let operations = api.operations.iter().filter_map(|it| {
        Some(json!({"operation_id": it.id, "operation": it.route.to_string(), "reason": it.withheld_for()?}))
    });
    let fields = api.secret_fields.iter().map(|(schema, name)| match schema.as_str() {
        "" => name.clone(),
        _ => format!("{schema}.{name}"),
    });
    json!({"operations": Value::from_iter(operations), "fields": Value::from_iter(fields)})
}
