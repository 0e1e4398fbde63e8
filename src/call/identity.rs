//! Whose a credential is, as the API's own identity operation tells it.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value};

use super::Service;
use crate::guard::secrets;
use crate::table::{Api, IdentitySource, ProfileFields, WorkspaceList};
use crate::text::{excerpt, listed};
use crate::upstream::{Caller, Content, Reply};

/// Slack's codes for a token that will never work again. They come with the status 200.
const DEAD_TOKEN: [&str; 5] = ["account_inactive", "invalid_auth", "not_authed", "token_expired", "token_revoked"];

/// A person, and the workspaces that they belong to.
pub(crate) struct Identity {
    source: &'static IdentitySource,
    pub person: Profile,
    pub workspaces: Vec<Profile>,
    /// The id of the workspace that the credential's requests go to, where that is known.
    current: Option<String>,
}

/// A person or a workspace.
#[derive(Serialize)]
pub(crate) struct Profile {
    pub id: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(skip)]
    scopes: Option<BTreeSet<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vertical: Option<String>,
}

/// A person in one workspace. What the workspace says of them comes before what they have anywhere.
pub(crate) struct Member<'a> {
    source: &'static IdentitySource,
    pub person: &'a Profile,
    pub workspace: Option<&'a Profile>,
}

/// Why someone is not let in. The reason holds no secret.
#[derive(Debug, Clone)]
pub(crate) enum Refusal {
    /// What they showed is no good, and they may try something else.
    Invalid(String),
    /// They are known, and not allowed.
    Forbidden(String),
    /// Nobody can tell at present.
    Unavailable(String),
}

/// Asks the API who holds the caller's credential. The caller's catalogue plays no part.
pub(crate) async fn identify(
    service: &Service,
    source: &'static IdentitySource,
    caller: &Caller,
) -> Result<Identity, Refusal> {
    let Service { api, upstream, .. } = service;
    let operation = &api.operations[source.operation];
    let request =
        crate::request::build(api, operation, upstream.presets(caller, operation), &mut Map::new(), &mut None)
            .map_err(|faults| Refusal::Unavailable(faults.join("; ")))?;
    let reply = secrets::fetch(upstream, caller, operation, &request, None).await;
    let reply = reply.map_err(|failure| Refusal::Unavailable(failure.message))?;

    let answered = |what: &str| format!("{} answered {}{what}", operation.route(), reply.status);
    // A guessed mark of failure cannot tell the API's own faults from its refusals.
    let is_outage = reply.may_have_acted && !api.failure.as_ref().is_some_and(|mark| mark.guessed);
    match (reply.failed, reply.status, &reply.content) {
        (false, _, Content::Text(text)) => {
            let response = crate::json::parse(text).unwrap_or_default();
            Identity::read(source, &response, chosen_workspace(source, caller))
                .ok_or_else(|| Refusal::Unavailable(answered(&format!(", with no id at {}", source.person.id))))
        }
        (true, 401, _) => Err(Refusal::Invalid(answered(""))),
        (true, 200..300 | 403, Content::Text(text)) if has_dead_token(api, text) => {
            Err(Refusal::Invalid(answered(", calling the credential invalid")))
        }
        (true, 200..300 | 403, _) if is_rate_limit(&reply) => {
            Err(Refusal::Unavailable(answered(", at its rate limit")))
        }
        (true, 200..300 | 403, _) if !is_outage => Err(Refusal::Forbidden(answered(", refusing the credential"))),
        _ => Err(Refusal::Unavailable(answered(""))),
    }
}

fn has_dead_token(api: &Api, body: &str) -> bool {
    let code = api.failure.as_ref().and_then(|mark| crate::json::at(body, mark.error?));
    code.is_some_and(|code| DEAD_TOKEN.contains(&code.trim_matches('"')))
}

/// GitHub answers 403 at a limit. It marks the hourly one by a header, and the others in words.
fn is_rate_limit(reply: &Reply) -> bool {
    let says_wait = |(name, value): &(String, String)| {
        name == "retry-after" || name.ends_with("ratelimit-remaining") && value == "0"
    };
    let names_limit = |text: &str| text.to_lowercase().replace([' ', '_', '-'], "").contains("ratelimit");
    reply.headers.iter().any(says_wait) || matches!(&reply.content, Content::Text(text) if names_limit(text))
}

/// The workspace that a caller's requests name.
fn chosen_workspace(source: &IdentitySource, caller: &Caller) -> Option<String> {
    let WorkspaceList { header, variable, .. } = source.workspaces.as_ref()?;
    let credential = &caller.credential;
    let in_header = credential.headers.iter().find(|(name, _)| Some(name.as_str()) == *header);
    let in_variable = credential.variables.iter().find(|(name, _)| Some(name.as_str()) == *variable);
    let in_header = in_header.map(|(_, id)| String::from_utf8_lossy(id.as_bytes()).into_owned());
    in_header.or_else(|| in_variable.map(|(_, id)| id.clone()))
}

impl Identity {
    fn read(source: &'static IdentitySource, response: &Value, chosen: Option<String>) -> Option<Identity> {
        let (mut workspaces, mut current) = (Vec::new(), chosen);
        if let Some(fields) = &source.workspaces {
            let entries = match response.pointer(fields.list) {
                Some(Value::Array(entries)) => entries.iter().collect(),
                only => Vec::from_iter(only),
            };
            workspaces.extend(entries.into_iter().filter_map(|entry| Profile::read(&fields.entry, entry)));
            current = current.or_else(|| text_at(response, fields.current));
        }
        Some(Identity { source, person: Profile::read(&source.person, response)?, workspaces, current })
    }

    /// Whether the person has several workspaces, and the API can be told which one is meant.
    pub fn has_choice(&self) -> bool {
        self.workspaces.len() > 1 && self.api_can_be_told()
    }

    /// The person in each workspace that they can pick, or in the only one that they can act in.
    pub fn members(&self) -> Vec<Member<'_>> {
        match self.has_choice() {
            true => self.workspaces.iter().filter_map(|workspace| self.member(Some(&workspace.id)).ok()).collect(),
            false => Vec::from_iter(self.member(None)),
        }
    }

    fn api_can_be_told(&self) -> bool {
        self.source.workspaces.as_ref().is_some_and(WorkspaceList::can_be_told)
    }

    /// Whether requests that name no workspace go to this one.
    fn is_default(&self, workspace: &Profile) -> bool {
        self.current.as_ref().map_or(self.workspaces.len() == 1, |current| *current == workspace.id)
    }

    /// The person in the `chosen` workspace, else in the one that their requests go to.
    pub fn member(&self, chosen: Option<&str>) -> Result<Member<'_>, Refusal> {
        let name = excerpt(&self.person.name);
        let ids = || listed(self.workspaces.iter().map(|workspace| &workspace.id));
        let workspace = match (chosen.or(self.current.as_deref()), &self.workspaces[..]) {
            (Some(id), known) => Some(known.iter().find(|workspace| workspace.id == id).ok_or_else(|| {
                Refusal::Forbidden(format!("{name} is not in the workspace {}, only in: {}", excerpt(id), ids()))
            })?),
            (None, [only]) => Some(only),
            (None, _) if self.has_choice() => {
                return Err(Refusal::Forbidden(format!("{name} must choose a workspace: {}", ids())));
            }
            (None, _) => None,
        };
        if let Some(other) = workspace.filter(|workspace| !self.api_can_be_told() && !self.is_default(workspace)) {
            let id = excerpt(&other.id);
            return Err(Refusal::Forbidden(format!(
                "the API acts only in the current workspace of {name}, not in {id}"
            )));
        }
        Ok(Member { source: self.source, person: &self.person, workspace })
    }
}

impl Profile {
    fn read(fields: &ProfileFields, value: &Value) -> Option<Profile> {
        let id = text_at(value, Some(fields.id))?;
        Some(Profile {
            name: text_at(value, fields.name).unwrap_or_else(|| id.clone()),
            role: text_at(value, fields.role),
            // A field that is named and missing grants nothing.
            scopes: fields.scopes.map(|at| value.pointer(at).into_iter().flat_map(words).collect()),
            vertical: text_at(value, fields.vertical),
            id,
        })
    }
}

impl<'a> Member<'a> {
    pub fn role(&self) -> Option<&'a str> {
        self.nearest(|profile| profile.role.as_deref())
    }

    pub fn vertical(&self) -> Option<&'a str> {
        self.nearest(|profile| profile.vertical.as_deref())
    }

    /// The credential's scopes, as far as the role reaches. `None` where config knows of neither.
    pub fn scopes(&self) -> Option<BTreeSet<String>> {
        let of_role = self.source.roles.map(|roles| {
            let own = roles.iter().filter(|(role, _)| Some(*role) == self.role());
            own.flat_map(|(_, scopes)| *scopes).map(|&scope| scope.into()).collect()
        });
        common_scopes(self.nearest(|profile| profile.scopes.clone()), of_role)
    }

    fn nearest<T>(&self, fact: impl Fn(&'a Profile) -> Option<T>) -> Option<T> {
        self.workspace.and_then(&fact).or_else(|| fact(self.person))
    }
}

/// The scopes that two limits both allow. `None` is no limit.
pub(crate) fn common_scopes(
    one: Option<BTreeSet<String>>,
    other: Option<BTreeSet<String>>,
) -> Option<BTreeSet<String>> {
    [one, other].into_iter().flatten().reduce(|one, other| &one & &other)
}

/// The entries of a list, or the words of a string.
pub(crate) fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        Value::String(text) => text.split([' ', ',']).filter(|word| !word.is_empty()).map(str::to_owned).collect(),
        _ => Vec::new(),
    }
}

fn text_at(value: &Value, pointer: Option<&str>) -> Option<String> {
    match value.pointer(pointer?)? {
        Value::String(text) => Some(text.clone()).filter(|text| !text.is_empty()),
        scalar @ (Value::Number(_) | Value::Bool(_)) => Some(scalar.to_string()),
        _ => None,
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Refusal::Invalid(reason) | Refusal::Forbidden(reason) | Refusal::Unavailable(reason)) = self;
        f.write_str(reason)
    }
}
