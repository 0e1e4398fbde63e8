//! The config's Markdown resources.

mod markdown;

use std::sync::Arc;

use crate::call::{Answer, Service};
use crate::catalogue::Catalogue;
use crate::request::Call;
use crate::table::{Resource, Section};
use crate::upstream::Caller;

pub(crate) const MEDIA_TYPE: &str = "text/markdown";

/// The resources whose every operation the credential has.
pub(crate) fn offered(catalogue: &Catalogue) -> impl Iterator<Item = &'static Resource> {
    let is_open = |section: &Section| match section {
        Section::Text(_) => true,
        Section::Read { operation, .. } => catalogue.offers(&catalogue.api.operations[*operation]),
    };
    catalogue.api.resources.iter().filter(move |resource| resource.sections.iter().all(is_open))
}

/// A resource's text, or the answer of the first read that failed.
pub(crate) async fn read(service: &Arc<Service>, caller: &Arc<Caller>, resource: &Resource) -> Result<String, Answer> {
    let mut texts = Vec::new();
    for section in resource.sections {
        texts.push(match *section {
            Section::Text(text) => text.to_owned(),
            Section::Read { heading, operation, params, fields } => {
                let call = Call {
                    operation_id: service.api.operations[operation].id.into(),
                    params: serde_json::from_str(params).expect("the build writes an object"),
                    fields: fields.iter().map(|field| field.to_string()).collect(),
                    whole: true,
                    ..Call::default()
                };
                match service.call(caller, call).await.unwrap_or_else(Answer::from) {
                    answer if answer.is_error => return Err(answer),
                    answer => markdown::section(heading, &answer),
                }
            }
        });
    }
    Ok(texts.join("\n"))
}
