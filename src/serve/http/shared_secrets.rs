//! Which of the server's own secrets go with whose calls. A server that would lend one to a stranger,
//! or leave one out without a word, does not start.

use axum::http::header::{AUTHORIZATION, COOKIE, HeaderName};

use super::options::{CHOOSE_A_MODE, Mode};
use crate::table::{Api, Placement};
use crate::upstream::{Credential, Secret, Upstream};

/// `--header` is for plain values, but one in the place of a credential is a secret all the same.
pub(super) fn recognise_secret_headers(api: &Api, credential: &mut Credential) {
    let secret = credential.headers.extract_if(.., |(name, _)| carries_credential(api, name));
    let secret = secret.map(|(name, value)| (name, Secret::new(&String::from_utf8_lossy(value.as_bytes()))));
    credential.secret_headers.extend(secret);
}

pub(super) fn check(mode: Option<Mode>, upstream: &Upstream, held: &Credential) -> Result<(), String> {
    // Even callers with a credential of their own use these.
    let shares_secrets = upstream.clients.have_identity()
        || upstream.senders.values().any(|sender| sender.credential.is_held())
        || !held.others.is_empty();
    match mode {
        None if held.is_held() || shares_secrets => {
            Err(format!("this server holds a credential, and would lend it to anyone. {CHOOSE_A_MODE}"))
        }
        Some(Mode::Key) if shares_secrets && upstream.api.identity.is_none() => Err(
            "--auth key would lend a client certificate or another secret of the server's to any key. Add an [identity] section to wholeapi.toml, which proves keys, and build again".into(),
        ),
        Some(Mode::Key | Mode::Oauth) => match rival_of_own_keys(upstream.api, held) {
            Some(source) => Err(format!(
                "with --auth key or oauth the API gets each caller's own credential, and {source} could let a stranger in as the server. Leave it out, or use --auth token or jwt"
            )),
            None => Ok(()),
        },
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
