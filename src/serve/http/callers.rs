//! From what someone has proved to what they may do. The server's own options are the ceiling.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tokio::sync::OnceCell;

use super::cache::Cache;
use super::{Refusal, areas, secrets, workspace};
use crate::call::Service;
use crate::call::identity::{self, Identity, Member, common_scopes};
use crate::catalogue::{Catalogue, Grant};
use crate::table::{IdentitySource, Operation, Permission, Placement};
use crate::text::excerpt;
use crate::upstream::Caller;
use crate::upstream::{Assistant, Credential, Secret, Token};

const MOST_KEPT: usize = 4096;
/// How long a caller is kept where there is no identity to refresh.
const LIFETIME: Duration = Duration::from_secs(60);
/// How long a refusal stands, so that a client in a loop does not reach the API each time.
const REFUSAL_LIFETIME: Duration = Duration::from_secs(1);

/// Someone who has shown what the server's mode asks for.
#[derive(Clone, Copy, Serialize)]
pub(super) enum Applicant<'a> {
    /// Acts as the server itself.
    Server,
    /// Acts under the server's credential, with replays and approvals of their own.
    Subject(&'a Subject),
    /// Brings a key, which only the API can judge.
    Key { secret: &'a str, workspace: Option<&'a str> },
    /// Has signed in, and ticked these areas.
    Person { id: &'a str, secret: &'a str, workspace: Option<&'a str>, areas: &'a [String] },
}

/// Whom an outside issuer's token speaks for.
#[derive(Serialize)]
pub(super) struct Subject {
    pub issuer: String,
    pub id: String,
    pub name: String,
    pub scopes: Vec<String>,
}

type Admission = Result<Arc<Caller>, Refusal>;

pub(super) struct Callers {
    service: Arc<Service>,
    /// The caller that the server's options make.
    server: Arc<Caller>,
    /// The workspace that the server's own credential acts in.
    workspace: Option<String>,
    /// By a hash of the applicant. Requests that come together share one look-up.
    admitted: Cache<Arc<OnceCell<Admission>>>,
    /// By their key.
    recent: Cache<Arc<Caller>>,
}

impl Callers {
    pub fn new(service: &Arc<Service>, server: Caller, workspace: Option<String>) -> Callers {
        let (admitted, recent) = (Cache::new(MOST_KEPT), Cache::new(MOST_KEPT));
        Callers { service: service.clone(), server: Arc::new(server), workspace, admitted, recent }
    }

    /// The caller of a server that holds no credential and asks for none.
    pub fn anonymous(&self) -> Arc<Caller> {
        self.server.clone()
    }

    /// The caller that an applicant is, as of the last refresh of their identity.
    pub async fn admit(&self, applicant: Applicant<'_>) -> Admission {
        let lifetime = self.lifetime();
        let name = secrets::hash(&serde_json::to_string(&applicant).expect("plain data serialises"));
        let outcome = self.admitted.get_or_default(&name, lifetime);
        let look_up = async || {
            let caller = Box::pin(self.look_up(applicant)).await.map(Arc::new);
            match &caller {
                Ok(caller) => self.recent.put(&caller.key, caller.clone(), lifetime),
                Err(_) => self.admitted.put(&name, outcome.clone(), REFUSAL_LIFETIME),
            }
            caller
        };
        let caller = outcome.get_or_init(look_up).await.clone()?;
        // Without a token, each call says why.
        Ok(self.service.current(&caller).await.unwrap_or(caller))
    }

    /// The caller of this key, if they were admitted too lately to need a refresh.
    pub fn recent(&self, key: &str) -> Option<Arc<Caller>> {
        self.recent.get(key)
    }

    /// What the record of calls can say of an applicant whom the API could not vouch for.
    pub fn unproved(&self, applicant: Applicant<'_>) -> Caller {
        let key = self.key(applicant, self.workspace.as_deref());
        let name = match applicant {
            Applicant::Server => self.server.name.clone(),
            Applicant::Subject(subject) => excerpt(&subject.name).into(),
            _ => format!("key {}", &key[..8]),
        };
        Caller { key, name, ..Caller::clone(&self.server) }
    }

    /// Asks the API whose a key or token is.
    pub async fn identify(&self, secret: &str) -> Result<Identity, Refusal> {
        let source = self.source().ok_or_else(|| Refusal::Forbidden("nobody can sign in here".into()))?;
        let places = self.service.api.operations[source.operation].credential;
        let encodes =
            |place: &Placement| matches!(place, Placement::Basic | Placement::Query(_) | Placement::BodyField(_));
        if !secret.is_ascii() && !places.iter().all(encodes) {
            return Err(Refusal::Invalid("the key has a character that no header can carry".into()));
        }
        self.identity(source, self.own_credential(secret)?).await
    }

    /// The key of a person in a workspace, which outlasts their tokens.
    pub fn person_key(&self, id: &str, workspace: Option<&str>) -> String {
        self.service.caller_key(["person", id, workspace.unwrap_or_default()])
    }

    /// All that the ceiling lets a member of the API have.
    pub fn ceiling(&self, member: Option<&Member>) -> Grant {
        let ceiling = self.server.catalogue.grant.clone();
        Grant {
            scopes: common_scopes(ceiling.scopes, member.and_then(Member::scopes)),
            vertical: member.and_then(Member::vertical).map(str::to_owned).or(ceiling.vertical),
            ..ceiling
        }
    }

    /// The operations that a caller with this grant has, or has in some vertical if it names none.
    pub fn within_reach(&self, grant: &Grant) -> Vec<&'static Operation> {
        let reaches = |operation: &&Operation| {
            let any_vertical = || operation.verticals.first().map(|&vertical| vertical.into());
            let known_later = self.source().is_some() && grant.vertical.is_none();
            grant.allows(operation)
                || known_later && Grant { vertical: any_vertical(), ..grant.clone() }.allows(operation)
        };
        self.service.api.operations.iter().filter(reaches).collect()
    }

    /// The writes that someone could be granted.
    pub fn writable(&self) -> Vec<&'static Operation> {
        let mut operations = self.within_reach(&self.ceiling(None));
        operations.retain(|operation| operation.writes());
        operations
    }

    /// The caller that an applicant is, as the API tells it now.
    pub async fn look_up(&self, applicant: Applicant<'_>) -> Result<Caller, Refusal> {
        let api = self.service.api;
        let (mut credential, chosen) = match applicant {
            Applicant::Server | Applicant::Subject(_) => (self.server.credential.clone(), self.workspace.as_deref()),
            Applicant::Key { secret, workspace } | Applicant::Person { secret, workspace, .. } => {
                (self.own_credential(secret)?, workspace)
            }
        };
        workspace::enter(api, &mut credential, chosen)?;
        let identity = match self.source().filter(|_| credential.is_held()) {
            Some(source) => {
                Some(self.identity(source, credential.clone()).await.map_err(|refusal| applicant.blame(refusal))?)
            }
            None => None,
        };
        let member = identity.as_ref().map(|identity| identity.member(chosen)).transpose()?;
        // Named in every request, so that calls stay where their permissions were judged.
        let workspace = member.as_ref().and_then(Member::workspace_id).or(chosen);
        workspace::enter(api, &mut credential, workspace)?;

        let member = member.as_ref();
        let mut grant = self.ceiling(member);
        let granted = |operation: &&Operation| grant.writes.include(operation) && applicant.may_write(operation.area);
        grant.writes = api.operations.iter().filter(granted).collect();
        let key = self.key(applicant, workspace);
        // Any other caller is who they are whatever becomes of the server's token.
        credential.holder.take_if(|_| key != self.server.key);
        let name = match (applicant, member) {
            (Applicant::Person { id, .. }, _) if member.is_none_or(|member| member.person.id != id) => {
                return Err(Refusal::Invalid("the credential is now someone else's".into()));
            }
            (Applicant::Person { .. }, _) if workspace != chosen => {
                return Err(Refusal::Invalid("access was granted before there was a workspace to act in".into()));
            }
            (Applicant::Server, _) => self.server.name.clone(),
            (Applicant::Subject(subject), _) => excerpt(&subject.name).into(),
            (_, Some(member)) => member.name(),
            (_, None) => format!("key {}", &key[..8]),
        };
        let catalogue = Arc::new(Catalogue::new(api, grant));
        let must_not_ask = match (applicant, member) {
            (Applicant::Key { .. } | Applicant::Person { .. }, Some(member)) => {
                !api.hosting.permissions_of(member.role()).contains(&Permission::Approvals)
            }
            _ => false,
        };
        Ok(Caller { key, name, credential, catalogue, assistant: Assistant { must_not_ask, ..Assistant::default() } })
    }

    /// What an applicant's replays, cursors, approvals and rate limit belong to.
    fn key(&self, applicant: Applicant, workspace: Option<&str>) -> String {
        let of = |pieces: &[&str]| self.service.caller_key(pieces.iter().copied().chain(workspace));
        match applicant {
            // The same caller as on the server's command line.
            Applicant::Server if self.workspace.is_none() => self.server.key.clone(),
            Applicant::Server => of(&["server", &self.server.key]),
            Applicant::Subject(subject) => of(&["subject", &subject.issuer, &subject.id]),
            Applicant::Key { secret, .. } => of(&["key", secret]),
            Applicant::Person { id, .. } => self.person_key(id, workspace),
        }
    }

    async fn identity(&self, source: &'static IdentitySource, credential: Credential) -> Result<Identity, Refusal> {
        identity::identify(&self.service, source, &Caller { credential, ..Caller::clone(&self.server) }).await
    }

    /// Of the server's secrets, it takes along only those that the API needs beside a credential.
    fn own_credential(&self, secret: &str) -> Result<Credential, Refusal> {
        if secret.is_empty() || secret.contains(char::is_control) {
            return Err(Refusal::Invalid("a key is one line of text".into()));
        }
        Ok(Credential {
            token: Token::Fixed(Secret::new(secret)),
            others: self.server.credential.others.clone(),
            headers: self.server.credential.headers.clone(),
            ..Credential::default()
        })
    }

    /// How long an admission stands.
    fn lifetime(&self) -> Duration {
        match self.source() {
            // Until the next refresh, calls would act in one workspace with the rights of another.
            Some(_) if workspace::can_drift(self.service.api) => Duration::ZERO,
            Some(source) => Duration::from_secs_f64(source.refresh),
            None => LIFETIME,
        }
    }

    fn source(&self) -> Option<&'static IdentitySource> {
        self.service.api.identity.as_ref()
    }
}

impl Applicant<'_> {
    fn may_write(self, area: &str) -> bool {
        match self {
            Applicant::Server | Applicant::Key { .. } => true,
            Applicant::Subject(subject) => {
                let scope = areas::scope_of(area);
                subject.scopes.iter().any(|held| held.eq_ignore_ascii_case(&scope))
            }
            Applicant::Person { areas, .. } => areas.iter().any(|ticked| ticked == area),
        }
    }

    /// When the API refuses the server's own credential, the caller has done nothing wrong.
    fn blame(self, refusal: Refusal) -> Refusal {
        match self {
            Applicant::Server | Applicant::Subject(_) => Refusal::Unavailable(refusal.to_string()),
            _ => refusal,
        }
    }
}

impl Member<'_> {
    pub(super) fn workspace_id(&self) -> Option<&str> {
        self.workspace.map(|workspace| workspace.id.as_str())
    }

    /// As logs and pages show them.
    pub(super) fn name(&self) -> String {
        let person = excerpt(&self.person.name);
        self.workspace.map_or(person.to_string(), |workspace| format!("{person} ({})", excerpt(&workspace.name)))
    }
}
