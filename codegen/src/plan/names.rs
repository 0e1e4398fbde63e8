//! Rust's names for a document's.

use std::collections::HashSet;

use heck::{ToSnakeCase, ToUpperCamelCase};

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final \
    fn for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try \
    type typeof unsafe unsized use virtual where while yield";

/// The identifiers of one namespace.
pub struct Names(HashSet<String>);

impl Names {
    /// For types. Those that their fields use are taken.
    pub fn of_types() -> Self {
        Names(["Map", "Option", "String", "Value", "Vec"].map(String::from).into())
    }

    /// For the fields of one struct.
    pub fn of_fields(has_body: bool) -> Self {
        Names(has_body.then(|| "body".into()).into_iter().collect())
    }

    /// `wanted`, with a number where it is taken.
    pub fn claim(&mut self, wanted: String) -> String {
        let mut candidates = std::iter::once(wanted.clone()).chain((2..).map(|n| format!("{wanted}{n}")));
        candidates.find(|name| self.0.insert(name.clone())).expect("the candidates never end")
    }
}

/// The name of a field: `per_page`, `r#type`, `self_`, `n2fa`.
pub fn snake(text: &str) -> String {
    match ascii(text).to_snake_case() {
        name if KEYWORDS.split(' ').any(|keyword| keyword == name) => format!("r#{name}"),
        name if ["crate", "self", "super"].contains(&name.as_str()) => name + "_",
        name if name.starts_with(char::is_alphabetic) => name,
        name => format!("n{name}"),
    }
}

/// The name of a type or a variant: `IssuesList`, `Self_`, `N2fa`.
pub fn camel(text: &str) -> String {
    match ascii(text).to_upper_camel_case() {
        name if name == "Self" => name + "_",
        name if name.starts_with(char::is_alphabetic) => name,
        name => format!("N{name}"),
    }
}

/// A variant for each value, unless names cannot tell them apart. Numbering them would let a
/// document that reorders its values change what a program means.
pub fn variants(values: &[&str]) -> Option<Vec<String>> {
    let variant = |value: &&str| match value.split_at_checked(1) {
        Some(("-", rest)) => Some(camel(&format!("minus {rest}"))),
        Some(("+", rest)) => Some(camel(&format!("plus {rest}"))),
        _ => value.contains(|c: char| c.is_ascii_alphanumeric()).then(|| camel(value)),
    };
    let names: Vec<_> = values.iter().map(variant).collect::<Option<_>>()?;
    (HashSet::<&String>::from_iter(&names).len() == names.len()).then_some(names)
}

fn ascii(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_alphanumeric(), " ")
}
