//! What stays refused under `--unchecked`, for an operation whose document is wrong.

use url::form_urlencoded;

use crate::table::{Encoding, Location, Operation, Parameter, Placement, Style, Types};

/// How a parameter is taken that the document does not declare.
pub(super) static UNDECLARED: Parameter = Parameter {
    key: "",
    name: "",
    location: Location::Query,
    multi_segment: false,
    encoding: Encoding { style: Style::Form, explode: true, allow_reserved: false },
    types: Types::ANY,
    closed_fields: None,
    required: false,
    sensitive: false,
};

/// The last line of a refusal that only the document calls for.
pub(super) fn hint(operation: &Operation) -> String {
    format!("If the API's document is wrong here, the server's owner can start it with `--unchecked {}`.", operation.id)
}

/// Whether an undeclared name in the query could change where a request leads, or is not for a call to set.
pub(super) fn is_reserved(operation: &Operation, name: &str) -> bool {
    // Frameworks read `name[]` as `name`, and some ignore case and spaces.
    let name = name.split('[').next().unwrap_or_default().trim();
    let is_it = |other: &str| other.eq_ignore_ascii_case(name);
    let mut secrets = operation.credential.iter().chain(operation.companions);
    name.is_empty()
        || overrides_method(name)
        || operation.parameters.iter().any(|parameter| is_it(parameter.name) && parameter.location != Location::Header)
        || operation.internal_parameters.iter().any(|internal| is_it(internal))
        || form_urlencoded::parse(operation.fixed_query.as_bytes()).any(|(fixed, _)| is_it(&fixed))
        || secrets.any(|place| matches!(place, Placement::Query(secret) if is_it(secret)))
}

/// Whether some framework takes the request's method from a parameter or a field of this name.
pub(super) fn overrides_method(name: &str) -> bool {
    let letters = name.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let is_override =
        ["httpmethod", "xhttpmethod", "xhttpmethodoverride", "xmethodoverride"].contains(&letters.as_str());
    is_override || letters == "method" && !name.eq_ignore_ascii_case("method")
}
