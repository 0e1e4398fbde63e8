//! The ways to sign in: the document's OAuth flows or `[oauth]`, and `[login]`.

use serde_json::Value;

use super::endpoint::Endpoint;
use super::ids::Name;
use super::source::{self, Lenient, Source};
use super::{media, rules, server};
use crate::config::{Config, Located, Login};
use crate::diagnostics::Diagnostics;
use crate::ir::{OauthFlows, PasswordLogin, Proof};

/// The config's provider, else that of the first scheme through which a person can sign in.
pub fn oauth(source: &Source, config: &Config) -> Option<OauthFlows> {
    if let Some(provider) = &config.oauth {
        return Some(OauthFlows {
            authorize_url: provider.authorize_url.to_string(),
            device_url: provider.device_url.as_deref().cloned().unwrap_or_default(),
            token_url: provider.token_url.to_string(),
            discovery_url: String::new(),
        });
    }
    let schemes = source.root["components"]["securitySchemes"].members();
    schemes.filter_map(|(_, scheme)| source.resolve(scheme)).map(flows).find(|flows| *flows != OauthFlows::default())
}

fn flows(scheme: &Value) -> OauthFlows {
    let url = |value: &Value| value.as_str().unwrap_or_default().trim().to_owned();
    let (code, device) = (&scheme["flows"]["authorizationCode"], &scheme["flows"]["deviceAuthorization"]);
    OauthFlows {
        authorize_url: url(&code["authorizationUrl"]),
        device_url: url(&device["deviceAuthorizationUrl"]),
        token_url: url(code.get("tokenUrl").unwrap_or(&device["tokenUrl"])),
        discovery_url: url(&scheme["openIdConnectUrl"]),
    }
}

/// Whether `[login]` names this operation.
pub fn is_login(config: &Config, name: &Name) -> bool {
    let wanted = config.login.as_ref().and_then(|login| login.operation.as_ref());
    wanted.is_some_and(|wanted| is_named(name, wanted))
}

fn is_named(name: &Name, wanted: &String) -> bool {
    name.id == *wanted || name.aliases.contains(wanted)
}

pub fn password<'a>(
    source: &Source<'a>,
    settings: &Located<Login>,
    endpoints: &[Endpoint<'a>],
    names: &[Name],
    diagnostics: &mut Diagnostics,
) -> Option<PasswordLogin> {
    let login = proof(settings).and_then(|proof| {
        let form = |path: &str| PasswordLogin {
            server: None,
            path: path.into(),
            is_json: false,
            username: settings.username.clone().unwrap_or_else(|| "username".into()),
            password: settings.password.clone().unwrap_or_else(|| "password".into()),
            fixed: Vec::from_iter(settings.fixed.clone()),
            proof,
        };
        match (&settings.operation, &settings.form) {
            (Some(wanted), None) => {
                let endpoint = find(endpoints, names, wanted)?;
                let mut levels = endpoint.levels.iter().copied().chain([source.root]);
                let server = levels.find_map(|level| server::first(source, &level["servers"]));
                let is_json = takes_json(source, endpoint)?;
                Ok(PasswordLogin { server: Some(server.unwrap_or_default()), is_json, ..form(&endpoint.template.path) })
            }
            (None, Some(path)) if path.starts_with('/') && !path.contains(['?', '#']) => Ok(form(path)),
            (None, Some(path)) => Err(format!("`{path}` is not a path that starts with `/` and has no query")),
            _ => Err("it needs exactly one of `operation` and `form`".into()),
        }
    });
    login.map_err(|fault| diagnostics.error(settings.place(), fault, "Correct the [login] section.")).ok()
}

fn proof(settings: &Login) -> Result<Proof, String> {
    let csrf = match (&settings.csrf_cookie, &settings.csrf_header) {
        (None, None) => None,
        (Some(cookie), Some(header)) if media::is_token(header) => Some((cookie.clone(), header.clone())),
        _ => return Err("`csrf_cookie` and `csrf_header` go together, and the second is a header's name".into()),
    };
    match (&settings.token, &settings.cookie, csrf) {
        (Some(path), None, None) => Ok(Proof::Token(source::pointer(path))),
        (Some(_), None, Some(_)) => Err("a CSRF token goes with `cookie`, and not with `token`".into()),
        (None, Some(cookie), csrf) => Ok(Proof::Session { cookie: cookie.clone(), csrf }),
        _ => Err("it needs exactly one of `token` and `cookie`, to say what the answer hands out".into()),
    }
}

fn find<'e, 'a>(endpoints: &'e [Endpoint<'a>], names: &[Name], wanted: &String) -> Result<&'e Endpoint<'a>, String> {
    let Some(position) = names.iter().position(|name| is_named(name, wanted)) else {
        let hint = rules::nearest(wanted, names.iter().map(|name| &name.id));
        return Err(format!("the document has no operation `{wanted}`{hint}"));
    };
    let endpoint = Some(&endpoints[position]).filter(|it| it.method == "POST" && !it.template.path.contains('{'));
    endpoint.ok_or_else(|| format!("`{wanted}` is not a POST without variables in its path"))
}

/// JSON is assumed where the document does not say.
fn takes_json<'a>(source: &Source<'a>, endpoint: &Endpoint<'a>) -> Result<bool, String> {
    let body = source.resolve(endpoint.own("requestBody"));
    let offered = Vec::from_iter(body.iter().flat_map(|body| body["content"].members()).map(|(name, _)| name));
    if offered.is_empty() || offered.iter().any(|name| media::is_json(name)) {
        Ok(true)
    } else if offered.iter().any(|name| media::is_form(name)) {
        Ok(false)
    } else {
        Err(format!("{} takes neither JSON nor a form", endpoint.route()))
    }
}
