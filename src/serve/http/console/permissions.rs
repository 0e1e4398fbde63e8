//! What a viewer may do now. A role can change within a session, so the API is asked again, with the
//! credential of one of the person's assistants. Without an assistant, nothing of theirs can be held.

use super::Console;
use super::session::Visit;
use crate::call::identity;
use crate::serve::http::Refusal;
use crate::serve::http::pages::Trouble;
use crate::table::Permission;

/// The keys of some callers. `None` stands for all of them.
pub(super) struct Reach<'a>(pub Vec<Option<&'a str>>);

impl Reach<'_> {
    pub fn includes(&self, caller: &str) -> bool {
        self.0.iter().any(|own| own.is_none_or(|own| own == caller))
    }
}

impl Console {
    /// The callers on whom the viewer has a permission, of which a page needs at least one. While the API
    /// is away, a person may still look.
    pub(super) async fn reach<'a>(&self, visit: &'a Visit, permission: Permission) -> Result<Reach<'a>, Trouble> {
        let mut callers = Vec::new();
        for caller in visit.viewer.callers(permission) {
            if self.still_has(caller, permission).await.unwrap_or(true) {
                callers.push(caller);
            }
        }
        if callers.is_empty() { Err(Trouble::Forbidden) } else { Ok(Reach(callers)) }
    }

    /// Whether the person behind `caller` has kept a permission. The operator, who is `None`, has.
    pub(super) async fn still_has(&self, caller: Option<&str>, permission: Permission) -> Result<bool, Refusal> {
        let service = &self.host.service;
        let (Some(key), Some(issuer), Some(source)) = (caller, &self.issuer, &service.api.identity) else {
            return Ok(true);
        };
        for connection in issuer.grants.of(key).await? {
            let workspace = connection.terms.workspace.clone();
            let permissions = async {
                let identity = identity::identify(service, source, &*issuer.caller(connection).await?).await?;
                Ok::<_, Refusal>(service.api.hosting.permissions_of(identity.member(workspace.as_deref())?.role()))
            };
            match Box::pin(permissions).await {
                Ok(permissions) => return Ok(permissions.contains(&permission)),
                Err(Refusal::Forbidden(_)) => return Ok(false),
                // This credential is dead, and another may not be.
                Err(Refusal::Invalid(_)) => {}
                Err(outage) => return Err(outage),
            }
        }
        Ok(true)
    }
}
