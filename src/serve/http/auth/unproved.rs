//! Puts on record the requests that are turned away because nobody can vouch for their caller just now.

use std::sync::Arc;

use axum::http::request::Parts;

use super::{Auth, Proof};
use crate::guard::activity::reason;
use crate::serve::http::callers::Applicant;
use crate::serve::http::{Refusal, authorization};
use crate::upstream::Caller;

impl Auth {
    /// A stranger's request leaves no record.
    pub async fn record(&self, request: &Parts, refusal: &Refusal) {
        if let Refusal::Unavailable(_) = refusal
            && let Some(caller) = Box::pin(self.unproved(request)).await
        {
            self.host.service.log.turned_away(&Arc::new(caller), "", reason::UNPROVED);
        }
    }

    /// The caller, as far as that is known without the API.
    async fn unproved(&self, request: &Parts) -> Option<Caller> {
        let (callers, token) = (&self.host.callers, authorization(&request.headers, "Bearer")?);
        Some(match &self.proof {
            Proof::None | Proof::Token(_) => callers.unproved(Applicant::Server),
            Proof::Key => callers.unproved(Applicant::Key { secret: token, workspace: None }),
            Proof::Jwt(verifier) => callers.unproved(Applicant::Subject(&verifier.verify(token).await.ok()?)),
            Proof::Oauth(issuer) => {
                let connection = issuer.connection(token).await.ok()?;
                let (key, name) = (connection.caller.clone(), connection.terms.caller_name.clone());
                connection.speaking_for(Caller { key, name, ..callers.unproved(Applicant::Server) })
            }
        })
    }
}
