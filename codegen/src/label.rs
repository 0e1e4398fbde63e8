//! What a built server says about itself to whoever reads its file, since one for another platform cannot be run.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use wholeapi_model::words::variable_key;

use crate::ir::{Api, Effect, Placement};

/// What an installer needs to know of a server.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    /// The API's name.
    pub name: String,
    /// The name as it stands in variables: `WHOLEAPI_<key>_TOKEN`.
    pub key: String,
    /// The API's own version.
    pub version: String,
    /// SHA-256 of the document.
    pub hash: String,
    /// Where calls go by default, if the document says.
    pub address: Option<String>,
    /// The areas in which writes can be granted.
    pub write_areas: BTreeSet<String>,
    /// The places of the secrets that go along with the credential, as their variables name them.
    pub other_secrets: BTreeSet<String>,
}

impl Label {
    /// What comes before the label's JSON in a server's file.
    pub const MARK: &[u8] = b"\0wholeapi label 1\0";

    pub(crate) fn of(api: &Api) -> Self {
        let fill = |url: String, (name, value): &(String, String)| url.replace(&format!("{{{name}}}"), value);
        let address = api.server.variables.iter().fold(api.server.url.clone(), fill);
        let writes = api.operations.iter().filter(|it| it.effect != Effect::Read && it.withheld_for().is_none());
        Label {
            name: api.name.clone(),
            key: variable_key(&api.name),
            version: api.version.clone(),
            hash: api.hash.clone(),
            address: Some(address).filter(|url| url.contains("://") && !url.contains('{')),
            write_areas: writes.map(|operation| operation.area.clone()).collect(),
            other_secrets: api.operations.iter().flat_map(|it| &it.companions).map(place_name).collect(),
        }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        [Self::MARK, &serde_json::to_vec(self).expect("a label is plain data")].concat()
    }

    /// The label that `bytes` start with, which follow a [`Label::MARK`].
    pub fn read(bytes: &[u8]) -> Option<Self> {
        serde_json::Deserializer::from_slice(bytes).into_iter().next()?.ok()
    }
}

fn place_name(placement: &Placement) -> String {
    wholeapi_model::words::place_key(match placement {
        Placement::Bearer | Placement::Basic => "Authorization",
        Placement::Header { name, .. }
        | Placement::Query(name)
        | Placement::Cookie(name)
        | Placement::BodyField(name) => name,
    })
}
