//! `[oauth]`, `[[consent]]` and `[console]`, checked against the API's write areas.

use std::collections::BTreeSet;

use super::{identity, rules};
use crate::config::{self, Config, List, Located, Wording};
use crate::diagnostics::Diagnostics;
use crate::ir::{Api, Consent, Effect, Hosting, Permission, Provider};

pub fn lower(title: String, config: &Config, api: &Api, diagnostics: &mut Diagnostics) -> Hosting {
    let config::Console { permissions, roles } = &config.console;
    if let Some(roles) = roles
        && !config.identity.as_ref().is_some_and(identity::knows_roles)
    {
        let remedy = "Name the field that holds the role in the [identity] section.";
        diagnostics.error(roles.place(), "nothing tells a person's role", remedy);
    }
    Hosting {
        title,
        provider: (config.oauth.as_ref()).map(|settings| provider(settings, diagnostics)),
        consent: consent(&config.consent, api, diagnostics),
        permissions: permissions.as_deref().map_or(vec![Permission::Activity, Permission::Approvals], allowed),
        role_permissions: roles
            .as_deref()
            .into_iter()
            .flatten()
            .map(|(role, own)| (role.clone(), allowed(own)))
            .collect(),
    }
}

fn allowed(permissions: &[config::Permission]) -> Vec<Permission> {
    let lower = |permission: &config::Permission| match permission {
        config::Permission::Activity => Permission::Activity,
        config::Permission::Payloads => Permission::Payloads,
        config::Permission::Approvals => Permission::Approvals,
    };
    permissions.iter().map(lower).collect()
}

fn provider(settings: &config::Provider, diagnostics: &mut Diagnostics) -> Provider {
    let mut url = |url: &Located<String>| {
        if !["/", "https://", "http://"].iter().any(|start| url.starts_with(start)) {
            let remedy = "Give a whole URL, or a path on the API's host that starts with `/`.";
            diagnostics.error(url.place(), format!("`{}` is not a URL", **url), remedy);
        }
        url.to_string()
    };
    // Only `login` uses it, and it is checked with the others.
    settings.device_url.as_ref().map(&mut url);
    Provider {
        authorize_url: url(&settings.authorize_url),
        token_url: url(&settings.token_url),
        introspection_url: settings.introspection_url.as_ref().map(url),
        scopes: entries(&settings.scopes),
        secret_in_body: settings.secret_in_body,
        paste_key: settings.paste_key,
    }
}

fn consent(boxes: &[config::Consent], api: &Api, diagnostics: &mut Diagnostics) -> Vec<Consent> {
    let writes = api.operations.iter().filter(|operation| operation.effect != Effect::Read);
    let known: BTreeSet<_> = writes.map(|operation| &operation.area).collect();
    let mut taken = BTreeSet::new();
    let mut area = |name: &String| match known.iter().find(|area| area.to_lowercase() == name.to_lowercase()) {
        Some(&area) if taken.insert(area) => Ok(area.clone()),
        Some(area) => Err(format!("`{area}` has a box already")),
        None => Err(format!("`{name}` is not a write area{}", rules::nearest(name, known.iter()))),
    };
    let lower = |settings: &config::Consent| {
        let mut report = |fault| {
            diagnostics.error(settings.areas.place(), fault, "Name each write area in at most one [[consent]].")
        };
        Consent {
            areas: settings.areas.iter().filter_map(|name| area(name).map_err(&mut report).ok()).collect(),
            label: settings.label.as_ref().map(in_each_language),
            description: settings.description.as_ref().map(in_each_language),
            scopes: entries(&settings.scopes),
        }
    };
    boxes.iter().map(lower).collect()
}

pub fn in_each_language(wording: &Wording) -> [String; 2] {
    match wording {
        Wording::Same(words) => [words.clone(), words.clone()],
        Wording::Each { en, es } => [en.clone(), es.clone()],
    }
}

fn entries(list: &Option<List>) -> Vec<String> {
    list.as_deref().unwrap_or_default().to_vec()
}
