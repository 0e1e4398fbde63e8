//! Where requests go: the document's servers, and the hosts that the config lets a read reach.

use serde_json::Value;

use super::source::{Lenient, Source};
use crate::config::Config;
use crate::diagnostics::Diagnostics;
use crate::ir::Server;

/// The first server of a list, over HTTPS where the list also offers that.
pub fn first(source: &Source, servers: &Value) -> Option<Server> {
    let url_of = |server: &Value| server["url"].as_str().map(normalise);
    let mut listed = (servers.items().iter()).filter_map(|server| Some((server, url_of(server)?)));
    let (node, mut url) = listed.next()?;
    if let Some(secure) = url.strip_prefix("http:").map(|rest| format!("https:{rest}"))
        && listed.any(|(_, other)| other == secure)
    {
        url = secure;
    }

    let mut variables = Vec::new();
    for name in url.split(['{', '}']).skip(1).step_by(2) {
        let variable = &node["variables"][name];
        let default = variable["default"].text().or(variable["enum"][0].text());
        let default = default.unwrap_or_else(|| {
            source.warn(
                node,
                format!("the server's variable `{name}` has no default"),
                "Give the variable a default, or start the server with --server-var.",
            );
            format!("{{{name}}}")
        });
        if !variables.iter().any(|(known, _)| known == name) {
            variables.push((name.to_owned(), default));
        }
    }
    Some(Server { url, variables })
}

/// An operation's own server. A relative one is on the host of the document's server, if that names one.
pub fn at_origin_of(document: &Server, own: Server) -> Server {
    let is_relative = own.url.is_empty() || own.url.starts_with('/');
    let Some((scheme, rest)) = document.url.split_once("://").filter(|_| is_relative) else {
        return own;
    };
    let url = format!("{scheme}://{}{}", rest.split('/').next().unwrap_or_default(), own.url);
    let inherited = document.variables.iter().filter(|(name, _)| {
        url.contains(&format!("{{{name}}}")) && !own.variables.iter().any(|(other, _)| other == name)
    });
    let variables = inherited.chain(&own.variables).cloned().collect();
    Server { url, variables }
}

/// A URL without query, fragment or final slash. A host without a scheme gets `https`.
fn normalise(url: &str) -> String {
    let url = url.split(['?', '#']).next().unwrap_or_default();
    let url = url.trim().trim_start_matches('.').trim_end_matches('/');
    let first_segment = url.split('/').next().unwrap_or_default();
    if url.ends_with(':') {
        // A scheme alone: the address is only known at run time.
        String::new()
    } else if url.is_empty() || url.contains("://") || url.starts_with('{') {
        url.into()
    } else if url.starts_with("//") {
        format!("https:{url}")
    } else if url.starts_with('/') {
        url.into()
    } else if (first_segment.rsplit_once('.')).is_some_and(|(_, top)| is_top_level_domain(top)) {
        format!("https://{url}")
    } else {
        format!("/{url}")
    }
}

fn is_top_level_domain(label: &str) -> bool {
    label.len() > 1 && label.chars().all(|c| c.is_ascii_alphabetic())
}

/// The config's `redirect_hosts`, as a URL would spell them.
pub fn redirect_hosts(config: &Config, diagnostics: &mut Diagnostics) -> Vec<String> {
    let mut hosts = Vec::new();
    for host in &config.redirect_hosts {
        let (wildcard, name) = host.strip_prefix("*.").map_or(("", host.as_str()), |domain| ("*.", domain));
        let is_domain =
            |parsed: &url::Host| matches!(parsed, url::Host::Domain(name) if name.trim_matches('.').contains('.'));
        match url::Host::parse(name) {
            Ok(parsed) if !name.contains('*') && (wildcard.is_empty() || is_domain(&parsed)) => {
                hosts.push(format!("{wildcard}{parsed}"));
            }
            _ => diagnostics.error(
                host.place(),
                format!("`{}` is not a host", **host),
                "Write a host without scheme, port or path, or `*.example.com` for all hosts under a domain.",
            ),
        }
    }
    hosts
}
