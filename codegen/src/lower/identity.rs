//! `[identity]`: finds the operation, and checks that it can be called as it stands.

use super::{media, rules, source};
use crate::config::{self, Located};
use crate::diagnostics::Diagnostics;
use crate::ir::{Api, Effect, Identity, Profile, Workspaces};

const REMEDY: &str = "Correct the [identity] section.";
/// Seconds for which an answer is trusted, unless config says otherwise.
const REFRESH: f64 = 60.0;

pub fn lower(settings: &config::Identity, api: &Api, diagnostics: &mut Diagnostics) -> Option<Identity> {
    let config::Identity { id, name, role, scopes, vertical, .. } = settings;
    let person = profile(id, [name, role, scopes, vertical]);
    let workspaces = (settings.workspaces.as_ref()).map(|settings| workspaces(settings, api, diagnostics));
    if let Some(roles) = &settings.roles
        && !knows_roles(settings)
    {
        diagnostics.error(roles.place(), "`roles` needs `role`, the field that holds a person's", REMEDY);
    }
    let roles = settings
        .roles
        .as_ref()
        .map(|roles| roles.iter().map(|(role, scopes)| (role.clone(), scopes.to_vec())).collect());
    let operation = position(&settings.operation, api)
        .map_err(|fault| diagnostics.error(settings.operation.place(), fault, REMEDY))
        .ok()?;
    let refresh = settings.refresh.map_or(REFRESH, |seconds| seconds.0);
    Some(Identity { operation, person, workspaces, roles, refresh })
}

pub fn knows_roles(settings: &config::Identity) -> bool {
    settings.role.is_some() || (settings.workspaces.iter()).any(|workspaces| workspaces.role.is_some())
}

fn position(name: &String, api: &Api) -> Result<usize, String> {
    let mut operations = api.operations.iter().enumerate();
    let Some((position, operation)) = operations.find(|(_, known)| known.id == *name || known.aliases.contains(name))
    else {
        let hint = rules::nearest(name, api.operations.iter().map(|known| &known.id));
        return Err(format!("no operation `{name}` is compiled in{hint}"));
    };
    if operation.effect != Effect::Read {
        Err(format!("`{name}` is a write, and the identity operation must only read"))
    } else if operation.body_required || operation.parameters.iter().any(|parameter| parameter.required) {
        Err(format!("`{name}` needs arguments, and the identity operation gets none"))
    } else {
        Ok(position)
    }
}

fn workspaces(settings: &Located<config::Workspaces>, api: &Api, diagnostics: &mut Diagnostics) -> Workspaces {
    let config::Workspaces { list, current, id, name, role, scopes, vertical, header, variable } = &**settings;
    if let Some(header) = header.as_ref().filter(|header| !media::is_token(header)) {
        diagnostics.error(header.place(), format!("`{}` is not a header's name", **header), REMEDY);
    }
    let own_servers = api.operations.iter().filter_map(|operation| operation.server.as_ref());
    let mut variables = own_servers.chain([&api.server]).flat_map(|server| &server.variables);
    if let Some(variable) = variable.as_ref().filter(|variable| !variables.any(|(name, _)| *name == ***variable)) {
        let fault = format!("no server of the document has a variable `{}`", **variable);
        diagnostics.error(variable.place(), fault, REMEDY);
    }
    Workspaces {
        list: source::pointer(list),
        current: current.as_deref().map(source::pointer),
        entry: profile(id, [name, role, scopes, vertical]),
        header: header.as_ref().map(|header| header.to_ascii_lowercase()),
        variable: variable.as_deref().cloned(),
    }
}

fn profile(id: &str, others: [&Option<String>; 4]) -> Profile {
    let [name, role, scopes, vertical] = others.map(|path| path.as_deref().map(source::pointer));
    Profile { id: source::pointer(id), name, role, scopes, vertical }
}
