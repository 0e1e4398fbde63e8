//! The operations whose point is to return or mint a secret: they are named for one, and their answer has it.

use super::fields::{may_hold_one, records};
use super::names::{Name, among};
use crate::ir::{Operation, SchemaId, Schemas};

/// Verbs that make a new secret.
const MINTING: &str = "create exchange generate issue new obtain refresh regenerate renew reset rotate";
const FETCHING: &str = "fetch get read retrieve return reveal show";
/// Verbs that take a secret, and say something about it.
const CHECKING: &str = "check validate verify";
/// What is named for one of these may answer with a secret, though it is none itself.
const SIGN_INS: &str = "auth authenticate authentication login oauth session signin";
/// Words that end the object of a summary: "Create a token for a runner".
const PREPOSITIONS: &str = "at by for from given in of on that to using via with without";

/// How many fields deep an answer's secret may lie, as in `{data: {attributes: {token}}}`.
const DEPTH: usize = 2;
/// A session with more fields than this is more than a secret and its particulars, as a checkout is.
const FEW_FIELDS: usize = 8;

/// What an operation is about: the end of its path, and the object of its summary.
pub struct Topic {
    names: [Name; 2],
    /// The words in which its verb is.
    action: Name,
}

impl Topic {
    pub fn of(operation: &Operation) -> Topic {
        let literal = Vec::from_iter(operation.route.path.split(['{', '}']).step_by(2)).join("/");
        let path = Name::of(&format!("{literal} {}", operation.selector));
        let mut summary = Name::of(&operation.summary);
        summary.0.truncate(summary.0.iter().position(|word| among(PREPOSITIONS, word)).unwrap_or(usize::MAX));
        let action = Name([path.tail(2).0, summary.0.clone()].concat());
        let object = |name: Name| {
            let name = name.without_last(MINTING).without_last(FETCHING).tail(3);
            if name.ends_in("string") { name } else { name.without_carriers() }
        };
        Topic { names: [object(path), object(summary)], action }
    }

    pub fn is_secret(&self) -> bool {
        self.secret().is_some()
    }

    /// Why `operation` is taken to hand out a secret, if it is.
    pub fn hands_out(&self, operation: &Operation, schemas: &Schemas) -> Option<String> {
        let reads = match operation.route.method.as_str() {
            "GET" => true,
            "POST" => false,
            "PUT" | "PATCH" if self.action.has(MINTING) && !self.action.has("update") => false,
            _ => return None,
        };
        if self.secret().is_some_and(|name| name.has(CHECKING)) {
            return None;
        }
        let is_named = self.is_secret() || self.ends_in("token key");
        let is_sign_in = !reads && self.ends_in(SIGN_INS);
        let answered = secrets_in(schemas, operation.success_schemas(), if is_named || is_sign_in { DEPTH } else { 0 });
        if answered.is_empty() && !self.is_secret() && !is_sign_in {
            return None;
        }
        let mut taken = secrets_in(schemas, operation.bodies.iter().map(|body| body.schema), DEPTH);
        let parameters = operation.parameters.iter().map(|parameter| parameter.name.as_str());
        taken.extend(parameters.filter(|name| !reads && Name::of(name).is_secret()));

        // The API makes tokens and keys, even where one schema serves for request and answer.
        let is_minted = !reads && self.ends_in("token key");
        let Some(field) = answered.iter().find(|field| is_minted || !taken.contains(field)) else {
            return self.by_name_alone(operation, schemas, &taken).filter(|_| answered.is_empty());
        };
        let top = records(schemas, operation.success_schemas(), 0);
        let size: usize = top.iter().map(|&id| schemas[id].properties.len()).sum();
        let is_little_else = 2 * secrets_in(schemas, top.into_iter(), 0).len() >= size;
        (is_named || is_little_else || is_sign_in && (size <= FEW_FIELDS || !self.ends_in("session")))
            .then(|| format!("its answer holds `{field}`"))
    }

    /// Where the document shows no secret in the answer, the name must be a secret's, and the verb must give it.
    fn by_name_alone(&self, operation: &Operation, schemas: &Schemas, taken: &[&str]) -> Option<String> {
        let statuses = || operation.responses.iter().filter(|response| response.status.starts_with('2'));
        let is_empty = statuses().next().is_some() && statuses().all(|response| response.status == "204");
        let top = records(schemas, operation.success_schemas(), 0);
        let mut fields = top.iter().flat_map(|&id| &schemas[id].properties);
        let is_opaque = top.is_empty()
            || fields.any(|(key, &id)| (Name::of(key).is_carrier() || key == "object") && may_hold_one(schemas, id));
        let name = self.secret().or(self.names.iter().find(|name| name.ends_in("login")))?;
        let takes = |kind: &str| taken.iter().any(|field| Name::of(field).ends_in(kind));
        let gives = match operation.route.method.as_str() {
            "GET" => is_opaque && !self.action.has("list") && !name.ends_in("login") && !self.is_about_something_else(),
            _ if name.ends_in("login") => is_opaque && !taken.is_empty(),
            _ if name.ends_in("token key") => {
                self.action.has(MINTING) && (is_opaque || !takes("token key cvc"))
                    || (self.action.has(FETCHING) || self.action.has("request")) && is_opaque
            }
            // A password is reset by mail, and a secret that is created is one that was given.
            _ => is_opaque && taken.is_empty() && self.action.has("generate regenerate rotate get read retrieve"),
        };
        (gives && !is_empty).then(|| format!("it is named for a secret: `{name}`"))
    }

    /// Whether the summary has an object, and another verb than one that gives: "Validate a token".
    fn is_about_something_else(&self) -> bool {
        self.names[1].is_secret() && !self.action.has(FETCHING) && !self.action.has(MINTING) && self.action.0.len() > 4
    }

    fn secret(&self) -> Option<&Name> {
        self.names.iter().find(|name| name.is_secret() && !name.ends_in("authorization"))
    }

    fn ends_in(&self, list: &str) -> bool {
        self.names.iter().any(|name| name.ends_in(list))
    }
}

/// The names of the secret fields of some values.
fn secrets_in(schemas: &Schemas, roots: impl Iterator<Item = SchemaId>, depth: usize) -> Vec<&str> {
    let fields = records(schemas, roots, depth).into_iter().flat_map(|id| &schemas[id].properties);
    fields.filter(|(_, id)| schemas[**id].secret).map(|(key, _)| key.as_str()).collect()
}
