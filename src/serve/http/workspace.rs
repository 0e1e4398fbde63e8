//! Telling the API which workspace a caller acts in.

use axum::http::{HeaderName, HeaderValue};

use super::error::Error;
use crate::call::identity::Refusal;
use crate::table::{Api, Placement, WorkspaceList};
use crate::text::excerpt;
use crate::upstream::{Credential, Upstream};

/// Refuses a server whose callers would pick a workspace that never reaches the API.
pub(super) fn check(upstream: &Upstream, own_workspace: Option<&str>) -> Result<(), Error> {
    let Upstream { api, address, .. } = upstream;
    let Some(list) = configured(api) else {
        return own_workspace.map_or(Ok(()), |_| Err(Error::NoWorkspaces));
    };
    let Some(name) = list.variable.filter(|_| address.base_url.is_some()) else {
        return Ok(());
    };
    let url_of = |id: &str| address.of(&api.server, &[(name.into(), id.into())]).map_err(Error::address);
    match url_of("one")? == url_of("other")? {
        true => Err(Error::WorkspaceNotInUrl(name)),
        false => Ok(()),
    }
}

/// Makes a credential's requests name a workspace, in the ways that config gives.
pub(super) fn enter(api: &Api, credential: &mut Credential, workspace: Option<&str>) -> Result<(), Refusal> {
    let Some(id) = workspace else {
        return Ok(());
    };
    // Each made-up one would be a new caller, with no replays, approvals or calls counted yet.
    let list = configured(api).ok_or_else(|| Refusal::Forbidden("this server knows of no workspaces".into()))?;
    let unfit = || Refusal::Forbidden(format!("`{}` cannot name a workspace to the API", excerpt(id)));
    if let Some(name) = list.header {
        // Whatever else sets this header would be sent in its place.
        credential.others.retain(|(place, _)| *place != Placement::Header(name, "").variable_name());
        credential.secret_headers.retain(|(known, _)| known != name);
        credential.headers.retain(|(known, _)| known != name);
        credential
            .headers
            .push((HeaderName::from_static(name), HeaderValue::from_bytes(id.as_bytes()).map_err(|_| unfit())?));
    }
    if let Some(name) = list.variable {
        // It may stand in the host's name, where a dot or a slash would lead elsewhere.
        let plain = id.chars().all(|c| c.is_alphabetic() || c.is_ascii_digit() || matches!(c, '-' | '_'));
        credential.variables = vec![(name.into(), plain.then(|| id.into()).ok_or_else(unfit)?)];
    }
    Ok(())
}

/// Whether a person can switch the workspace that their requests go to, with nothing in them to say otherwise.
pub(super) fn can_drift(api: &Api) -> bool {
    configured(api).is_some_and(|list| list.current.is_some() && !list.can_be_told())
}

fn configured(api: &Api) -> Option<&WorkspaceList> {
    api.identity.as_ref()?.workspaces.as_ref()
}
