//! Names that the catalogue does not have.

/// The one answer for an operation that is missing, for whatever reason.
#[derive(Debug, thiserror::Error)]
#[error("Unknown operation `{name}`.{} search_operations lists what is available.", similar(.near))]
pub(crate) struct UnknownOperation {
    pub(super) name: String,
    pub(super) near: Vec<&'static str>,
}

/// A name in a grant that is neither an area nor an operation.
#[derive(Debug, thiserror::Error)]
#[error("`{name}` is neither a write area nor an operation.{} The areas are: {}", did_you_mean(.near), .areas.join(", "))]
pub(crate) struct UnknownArea {
    pub(super) name: String,
    pub(super) near: Option<&'static str>,
    pub(super) areas: Vec<&'static str>,
}

/// Why a part of a contract does not open.
#[derive(Debug, thiserror::Error)]
pub(crate) enum UnknownPart {
    #[error("This operation has no parts. Leave `part` out.")]
    NoParts,
    #[error("This operation has no part `{name}`. Did you mean `{near}`?")]
    Near { name: String, near: &'static str },
    #[error("This operation has no part `{name}`. Its parts are: {parts}.")]
    Far { name: String, parts: String },
}

fn similar(near: &[&str]) -> String {
    if near.is_empty() { String::new() } else { format!(" Similar: {}.", near.join(", ")) }
}

fn did_you_mean(near: &Option<&str>) -> String {
    near.map(|near| format!(" Did you mean `{near}`?")).unwrap_or_default()
}
