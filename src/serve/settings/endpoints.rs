//! The secrets and addresses of outside endpoints.

use std::collections::HashMap;

use url::Url;

use super::error::Error;
use crate::catalogue::{Catalogue, Grant};
use crate::table::{Api, Operation};
use crate::text::listed;
use crate::upstream::{Assistant, Caller, Credential, Secret, Token, is_loopback, parse_base_url};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unknown {
    #[error("the config has no outside endpoint")]
    NoneConfigured,
    #[error("`{name}` is no outside endpoint. The config has: {known}")]
    Name { name: String, known: String },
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
            Caller {
                key: String::new(),
                name,
                credential,
                catalogue: Catalogue::new(api, Grant::default()).into(),
                assistant: Assistant::default(),
            },
        )
    };
    all(api).map(sender).collect()
}

/// The origins that `--endpoint-origin` puts in place of the config's, by position.
pub(super) fn origins(api: &Api, given: &[(String, String)]) -> Result<HashMap<usize, Url>, Error> {
    const OPTION: &str = "--endpoint-origin";
    let origin = |(name, url): &(String, String)| {
        let url = parse_base_url(url).map_err(Error::in_option(OPTION))?;
        match (url.scheme() == "https" || url.host().is_some_and(|host| is_loopback(&host))) && url.path() == "/" {
            true => Ok((find(api, name).map_err(Error::in_option(OPTION))?.position, url)),
            false => Err(Error::EndpointOrigin),
        }
    };
    given.iter().map(origin).collect()
}

fn all(api: &Api) -> impl Iterator<Item = &'static Operation> {
    // They follow the API's own, so start-up does not read the whole table.
    api.operations.iter().rev().take_while(|operation| operation.outside.is_some())
}

pub(crate) fn find(api: &Api, name: &str) -> Result<&'static Operation, Unknown> {
    all(api).find(|operation| operation.id == name).ok_or_else(|| {
        match listed(all(api).map(|operation| operation.id)) {
            known if known.is_empty() => Unknown::NoneConfigured,
            known => Unknown::Name { name: name.into(), known },
        }
    })
}

pub(crate) fn secret_variable(api: &Api, operation: &Operation) -> String {
    api.variable(&format!("{}_SECRET", operation.id.to_ascii_uppercase()))
}
