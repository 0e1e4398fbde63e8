//! From an access token to its caller, by way of the stored API credential, renewed when it is due.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Issuer;
use super::grants::{Connection, Terms};
use super::provider::ApiCredential;
use crate::serve::http::Refusal;
use crate::serve::http::callers::Applicant;
use crate::upstream::Caller;

/// Longer than a request to the provider can take.
const RENEWAL_LEASE: Duration = Duration::from_secs(15);

impl Issuer {
    /// The caller that an access token stands for.
    pub(in crate::serve::http) async fn authenticate(
        self: &Arc<Self>,
        access_token: &str,
    ) -> Result<Arc<Caller>, Refusal> {
        self.caller(self.connection(access_token).await?).await
    }

    /// The caller of a grant. A grant whose credential is dead ends here, or its client would go on
    /// refreshing tokens that lead nowhere, and never ask the person to connect again.
    pub(in crate::serve::http) async fn caller(
        self: &Arc<Self>,
        connection: Connection,
    ) -> Result<Arc<Caller>, Refusal> {
        let outcome = self.admit_renewing(&connection).await;
        if let Err(Refusal::Invalid(_)) = outcome {
            self.grants.revoke(&connection.id).await?;
        }
        Ok(Arc::new(connection.speaking_for(Arc::unwrap_or_clone(outcome?))))
    }

    async fn admit_renewing(self: &Arc<Self>, connection: &Connection) -> Result<Arc<Caller>, Refusal> {
        let credential = self.open_credential(connection)?;
        if !credential.is_due() {
            match self.admit(connection, &credential).await {
                // The provider may end a token before the time that it announced.
                Err(Refusal::Invalid(_)) if credential.refresh_token.is_some() => {}
                outcome => return outcome,
            }
        }
        // The provider may accept a refresh token only once, so a client that hangs up must not
        // stop the next one from being stored.
        let renewal = tokio::spawn(self.clone().renewed(connection.id.clone(), connection.credential.clone()));
        match renewal.await.map_err(|error| Refusal::Unavailable(error.to_string()))? {
            Ok(renewed) => self.admit(connection, &renewed).await,
            // Should the API refuse the old one after all, the grant must outlast the outage.
            Err(outage @ Refusal::Unavailable(_)) if credential.is_in_margin() => {
                self.admit(connection, &credential).await.map_err(|_| outage)
            }
            Err(refusal) => Err(refusal),
        }
    }

    async fn admit(&self, connection: &Connection, credential: &ApiCredential) -> Result<Arc<Caller>, Refusal> {
        let Terms { person, workspace, areas, .. } = &connection.terms;
        let applicant =
            Applicant::Person { id: person, secret: &credential.secret, workspace: workspace.as_deref(), areas };
        self.host.callers.admit(applicant).await
    }

    /// The credential that follows `stale`. One replica asks the provider, and the others wait.
    async fn renewed(self: Arc<Self>, grant: String, stale: String) -> Result<ApiCredential, Refusal> {
        let deadline = Instant::now() + RENEWAL_LEASE;
        while Instant::now() < deadline {
            let connection = self.grants.find(&grant).await?;
            let connection = connection.ok_or_else(|| Refusal::Invalid("access has been revoked".into()))?;
            let credential = self.open_credential(&connection)?;
            if connection.credential != stale {
                return Ok(credential);
            }
            let (Some(provider), Some(refresh_token)) = (&self.provider, &credential.refresh_token) else {
                return Err(Refusal::Invalid("the API's credential has expired".into()));
            };
            if self.grants.start_renewal(&connection, RENEWAL_LEASE).await? {
                let _shutdown_waits = self.host.service.in_flight.read().await;
                let outcome = provider.renew(refresh_token).await;
                let sealed =
                    outcome.as_ref().map_or(stale, |next| self.seal_credential(&grant, &connection.terms, next));
                self.grants.end_renewal(&grant, &sealed).await?;
                return outcome;
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Err(Refusal::Unavailable("the API's credential is being renewed".into()))
    }

    pub(super) fn seal_credential(&self, grant: &str, terms: &Terms, credential: &ApiCredential) -> String {
        self.key.seal(&self.credential_purpose(grant, terms), credential)
    }

    fn open_credential(&self, connection: &Connection) -> Result<ApiCredential, Refusal> {
        let credential =
            self.key.open(&self.credential_purpose(&connection.id, &connection.terms), &connection.credential);
        // A replica with the wrong address must not end the grants that the others serve.
        credential.ok_or_else(|| Refusal::Forbidden("access was granted for another API address; connect again".into()))
    }

    /// The caller's key covers the API's address, so a credential never goes to another.
    fn credential_purpose(&self, grant: &str, terms: &Terms) -> String {
        let caller = self.host.callers.person_key(&terms.person, terms.workspace.as_deref());
        format!("credential {grant} {caller}")
    }
}
