//! Which base URL a call goes to.

use std::borrow::Cow;
use std::collections::HashMap;

use url::{Host, Url};

use super::error::{BadAddress, Unsendable};
use crate::table::{Api, Operation, Server};

/// What the server's options say about the API's address.
#[derive(Debug, Default)]
pub(crate) struct Address {
    /// Replaces every server of the document.
    pub base_url: Option<Url>,
    /// Replaces the scheme, host and port of every server of the document.
    pub origin: Option<Url>,
    /// Values for the document's server variables.
    pub variables: Vec<(String, String)>,
    /// Replace the origins of outside endpoints, by position.
    pub origins: HashMap<usize, Url>,
}

impl Address {
    /// The URL that an operation's path goes on from.
    pub fn of_operation(
        &self,
        api: &Api,
        operation: &Operation,
        chosen: &[(String, String)],
    ) -> Result<Cow<'_, Url>, Unsendable> {
        let server = operation.server.unwrap_or(&api.server);
        match self.origins.get(&operation.position) {
            Some(origin) => Ok(Cow::Borrowed(origin)),
            None if operation.outside.is_some() => Ok(Cow::Owned(parse_base_url(server.url)?)),
            None => self.of(server, chosen),
        }
    }

    /// The URL that stands for one of the document's servers, where `chosen` variables come first.
    pub fn of(&self, server: &Server, chosen: &[(String, String)]) -> Result<Cow<'_, Url>, Unsendable> {
        let has_variable = |url: &Url| url.as_str().contains('{') || url.path().contains("%7B");
        if let Some(url) = self.base_url.as_ref().filter(|url| !has_variable(url)) {
            return Ok(Cow::Borrowed(url));
        }
        let template = self.base_url.as_ref().map_or(server.url, Url::as_str);
        let given = chosen.iter().chain(&self.variables).map(|(name, value)| (name.as_str(), value.as_str()));
        let fill = |url: String, (name, value): (&str, &str)| {
            // Parsing a `--base-url` has escaped the braces in its path.
            url.replace(&format!("{{{name}}}"), value).replace(&format!("%7B{name}%7D"), value)
        };
        let url = given.chain(server.variables.iter().copied()).fold(template.to_owned(), fill);
        let url = match &self.origin {
            Some(origin) => [&origin.origin().ascii_serialization(), prefix_of(&url)].concat(),
            None => url,
        };
        match parse_base_url(&url) {
            Ok(parsed) if !url.contains('{') => Ok(Cow::Owned(parsed)),
            _ => Err(Unsendable::NoAddress(url)),
        }
    }

    /// An operation's path template, after that of its server, even a relative one.
    pub fn whole_path(&self, api: &Api, operation: &Operation, chosen: &[(String, String)]) -> String {
        let (url, server) = (self.of_operation(api, operation, chosen), operation.server.unwrap_or(&api.server));
        let relative = Some(server.url).filter(|url| url.starts_with('/') && !url.starts_with("//"));
        let path = url.as_ref().map_or(relative.unwrap_or_default(), |url| url.path());
        [prefix(path, operation), operation.path].concat()
    }
}

/// What comes before an operation's own path, under a base URL with this path.
pub(super) fn prefix<'a>(base: &'a str, operation: &Operation) -> &'a str {
    let parent = |path: &'a str, _| path.rsplit_once('/').map_or("", |(parent, _)| parent);
    (0..operation.above_base).fold(base.trim_end_matches('/'), parent)
}

/// The path of a server's URL, which may be relative or have variables for its host.
pub(crate) fn prefix_of(url: &str) -> &str {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    rest.find('/').map_or("", |start| &rest[start..])
}

pub(crate) fn parse_base_url(text: &str) -> Result<Url, BadAddress> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or(BadAddress::NotHttp)?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(BadAddress::HasCredential);
    } else if url.query().is_some() || url.fragment().is_some() {
        return Err(BadAddress::HasQuery);
    }
    Ok(url)
}

pub(crate) fn is_loopback(host: &Host<impl AsRef<str>>) -> bool {
    match host {
        Host::Domain(name) => name.as_ref() == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    }
}
