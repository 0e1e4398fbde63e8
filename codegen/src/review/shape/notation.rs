//! How a value is written on the wire. Encodings that write it alike get the same words.

use crate::ir::{Body, BodyKind, Encoding, Style, Type};

/// The notation of a value of these types. Empty for a scalar that goes as plain text.
pub fn notation(encoding: Encoding, types: &[Type]) -> String {
    let Encoding { style, explode, allow_reserved } = encoding;
    let has_members = types.contains(&Type::Object);
    let is_scalar = !has_members && !types.contains(&Type::Array);
    let name = match style {
        Style::Json => "as JSON",
        Style::Label if explode && !is_scalar => "exploded label",
        Style::Label => "label",
        Style::Matrix if explode && !is_scalar => "exploded matrix",
        Style::Matrix => "matrix",
        Style::Cookie if explode || is_scalar => "as given",
        _ if is_scalar => "",
        Style::DeepObject => "bracketed",
        Style::Simple if explode && has_members => "comma-separated pairs",
        _ if explode && style != Style::Simple => "repeated",
        Style::Simple | Style::Form | Style::Cookie => "comma-separated",
        Style::SpaceDelimited => "space-separated",
        Style::PipeDelimited => "pipe-separated",
        Style::TabDelimited => "tab-separated",
    };
    joined([name, if allow_reserved { "unescaped" } else { "" }])
}

/// The notation of a top-level field of a body. Only forms have one.
pub fn field_notation(body: &Body, name: &str, types: &[Type]) -> String {
    if !matches!(body.kind, BodyKind::Form | BodyKind::Multipart) {
        return String::new();
    }
    let default = Encoding {
        style: if types.contains(&Type::Object) { Style::Json } else { Style::Form },
        explode: true,
        allow_reserved: false,
    };
    match body.fields.iter().find(|field| field.name == name) {
        None => notation(default, types),
        Some(field) => joined([
            &match field.file {
                true if field.or_plain => joined([&notation(field.encoding.unwrap_or(default), types), "or as a file"]),
                true => "as a file".into(),
                false => notation(field.encoding.unwrap_or(default), types),
            },
            field.content_type.as_deref().unwrap_or_default(),
        ]),
    }
}

fn joined(words: [&str; 2]) -> String {
    Vec::from_iter(words.into_iter().filter(|word| !word.is_empty())).join(", ")
}
