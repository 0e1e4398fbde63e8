//! The search index: everything about ranking that does not depend on the query or the caller.
//!
//! Operations become weighted terms ([`terms`]), the [`vocabulary`] links the words that people
//! type to those terms ([`lexicon`]), and the model writes both as one blob that a server reads in
//! place. No figure is averaged over the document, so that an operation which a caller lacks has
//! no bearing on what that caller finds.

mod action;
mod lexicon;
mod passages;
mod terms;
mod vocabulary;

use wholeapi_model::words;

use crate::ir;
use vocabulary::Vocabulary;

/// The share of its score that a deprecated operation keeps.
const DEPRECATED: f32 = 0.75;
/// What each path parameter costs: the plain resource comes before the ones nested in others.
const NESTING: f32 = 0.02;

/// The index of `api`'s operations. The same API always gives the same bytes.
pub fn build(api: &ir::Api) -> Vec<u8> {
    let prose = api.operations.iter();
    let prose = prose.flat_map(|operation| [&operation.summary, &operation.description]);
    let vocabulary = Vocabulary::new(prose.map(String::as_str), &api.synonyms);

    let terms =
        api.operations.iter().map(|operation| terms::weigh(&passages::of(operation, &api.schemas), &vocabulary));
    let lexicon = lexicon::build(terms, &vocabulary);
    let profiles = api.operations.iter();
    let profiles = profiles.map(|operation| (action::of(operation, &api.schemas, &vocabulary), prior(operation)));
    wholeapi_model::index::write(&lexicon, profiles, action::fit, &vocabulary.languages())
}

/// How likely an operation is to be wanted, whatever the query.
fn prior(operation: &ir::Operation) -> f32 {
    let depth = operation.route.path.matches('{').count() as f32;
    // Some documents say it only in words.
    let description = operation.description.to_lowercase();
    let is_said = operation.id.contains("deprecated")
        || description.starts_with("deprecated")
        || description.contains("deprecated:");
    let standing = if operation.deprecated || is_said { DEPRECATED } else { 1.0 };
    standing / (1.0 + NESTING * depth)
}
