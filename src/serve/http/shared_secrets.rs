//! Which of the server's own secrets go with whose calls. A server that would lend one to a stranger,
//! or leave one out without a word, does not start.

use axum::http::header::{AUTHORIZATION, COOKIE, HeaderName};

use super::error::Error;
use super::settings::Mode;
use crate::table::{Api, Placement};
use crate::upstream::{Credential, Secret, Upstream};

/// `--header` is for plain values, but one in the place of a credential is a secret all the same.
pub(super) fn recognise_secret_headers(api: &Api, credential: &mut Credential) {
    let secret = credential.headers.extract_if(.., |(name, _)| carries_credential(api, name));
    let secret = secret.map(|(name, value)| (name, Secret::new(&String::from_utf8_lossy(value.as_bytes()))));
    credential.secret_headers.extend(secret);
}

pub(super) fn check(mode: Option<Mode>, upstream: &Upstream, held: &Credential) -> Result<(), Error> {
    // Even callers with a credential of their own use these.
    let shares_secrets = upstream.clients.have_identity()
        || upstream.senders.values().any(|sender| sender.credential.is_held())
        || !held.others.is_empty();
    match mode {
        None if held.is_held() || shares_secrets => Err(Error::SecretForAnyone),
        Some(Mode::Key) if shares_secrets && upstream.api.identity.is_none() => Err(Error::SecretForAnyKey),
        Some(Mode::Key | Mode::Oauth) => {
            rival_of_own_keys(upstream.api, held).map_or(Ok(()), |rival| Err(Error::SecretBesideOwnKeys(rival)))
        }
        _ => Ok(()),
    }
}

/// A secret that the API might accept by itself. Only of those that the document asks for beside the
/// credential is it known that they prove nobody.
fn rival_of_own_keys(api: &Api, held: &Credential) -> Option<String> {
    let mut headers = held.secret_headers.iter().map(|(name, _)| format!("the secret in the header {name}"));
    let taken = credential_places(api).find(|&place| held.secret_for(place).is_some());
    headers.next().or_else(|| taken.map(|place| api.variable(&format!("SECRET_{}", place.variable_name()))))
}

fn carries_credential(api: &Api, header: &HeaderName) -> bool {
    let is_in_header = |place| match place {
        Placement::Header(name, _) => header == name,
        Placement::Cookie(_) => header == COOKIE,
        _ => false,
    };
    header == AUTHORIZATION || credential_places(api).any(is_in_header)
}

fn credential_places(api: &Api) -> impl Iterator<Item = Placement> {
    let own = api.operations.iter().filter(|operation| operation.outside.is_none());
    own.flat_map(|operation| operation.credential).copied()
}
