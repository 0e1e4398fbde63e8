//! Puts the content of local files and of base64 fields into a body, before it is checked.
//!
//! From then on a call holds no path. So a repeat is known by its content, and a held call sends what was approved.

use std::path::Path;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE};
use serde_json::{Map, Value};

use crate::json;
use crate::request::{Call, File, FileError, Folder, MOST_UPLOADED, named_media};
use crate::table::{Base64Field, Body, BodyKind, Operation};
use crate::text::excerpt;
use crate::upstream::Credential;

const LONGEST_PATH: usize = 1024;

struct Uploads<'a> {
    folder: Option<&'a Folder>,
    credential: &'a Credential,
    /// How many more bytes may be read.
    room: u64,
    faults: Vec<String>,
    /// False for a media type that a body goes as only if it has a file for it.
    is_preferred: bool,
}

/// Gives a fault for each file that cannot be had.
pub(super) fn fill_in(
    folder: Option<&Folder>,
    credential: &Credential,
    operation: &Operation,
    call: &mut Call,
) -> Result<(), Vec<String>> {
    let Some(body) = &mut call.body else { return Ok(()) };
    let named = named_media(operation, &call.params);
    let offered =
        operation.bodies.iter().filter(|it| named.is_none_or(|named| it.media_type.eq_ignore_ascii_case(named)));
    let mut uploads = Uploads { folder, credential, room: MOST_UPLOADED, faults: Vec::new(), is_preferred: true };
    for media in offered {
        match media.kind {
            BodyKind::Binary if uploads.is_preferred => {
                parse_text(body, names_file);
                uploads.refuse_bare_path(body, "body", is_plainly_a_path);
                uploads.file(body, "body", false);
            }
            BodyKind::Multipart if uploads.is_preferred || body.is_object() => {
                parse_text(body, Value::is_object);
                for (name, value) in body.as_object_mut().into_iter().flatten() {
                    uploads.part(value, name, media);
                }
            }
            BodyKind::Json if uploads.is_preferred && !operation.base64_fields.is_empty() => {
                parse_text(body, |parsed| parsed.is_object() || parsed.is_array());
                for field in operation.base64_fields {
                    uploads.base64_fields(body, field, field.path, "body");
                }
            }
            _ => {}
        }
        uploads.is_preferred = false;
    }
    if uploads.faults.is_empty() { Ok(()) } else { Err(uploads.faults) }
}

impl Uploads<'_> {
    /// `name` is a part's, as in `user[photo]` or `users[][photo]`.
    fn part(&mut self, value: &mut Value, name: &str, media: &Body) {
        let declared = media.fields.iter().find(|field| field.name == name);
        let is_within = |own: &str| own.strip_prefix(name).is_some_and(|rest| rest.starts_with('['));
        let holds_files = media.fields.iter().any(|field| field.file && is_within(field.name));
        let place = format!("body.{}", excerpt(name));
        match (value, declared.filter(|field| field.file)) {
            (Value::Array(items), None) if holds_files => {
                items.iter_mut().for_each(|item| self.part(item, &format!("{name}[]"), media));
            }
            (Value::Object(members), None) if holds_files => {
                members.iter_mut().for_each(|(key, member)| self.part(member, &format!("{name}[{key}]"), media));
            }
            (Value::Array(items), _) => items.iter_mut().for_each(|item| self.part(item, name, media)),
            (value, Some(field)) => {
                // A field that also takes plain text may take a file's name or key.
                let is_local = |text: &str| text.starts_with(['/', '.', '~']) && is_plainly_a_path(text);
                if self.is_preferred {
                    self.refuse_bare_path(value, &place, if field.or_plain { is_local } else { is_plainly_a_path });
                }
                self.file(value, &place, true);
            }
            // Many documents give a file no type, or leave its field out.
            (value, None) if self.is_preferred && declared.is_none_or(|it| !it.object) && names_file(value) => {
                self.file(value, &place, true);
            }
            _ => {}
        }
    }

    /// Turns `{"path": …}` into `{"base64": …}`. A part of a form also gets the file's name.
    fn file(&mut self, value: &mut Value, place: &str, is_part: bool) {
        let Some(members) = value.as_object_mut().filter(|members| members.contains_key("path")) else { return };
        if let Some((name, bytes)) = self.read(members, place) {
            members.insert("base64".into(), BASE64_STANDARD.encode(bytes).into());
            if let Some(filename) = Path::new(&name).file_name().filter(|_| is_part) {
                members.entry("filename").or_insert(filename.to_string_lossy().into());
            }
        }
    }

    /// Encodes the files among the values that `path` leads to.
    fn base64_fields(&mut self, value: &mut Value, field: &Base64Field, path: &[&str], place: &str) {
        let Some((&name, rest)) = path.split_first() else { return self.base64(value, field, place) };
        match value {
            Value::Array(items) if name == "*" => {
                for (at, item) in items.iter_mut().enumerate() {
                    self.base64_fields(item, field, rest, &format!("{place}[{at}]"));
                }
            }
            Value::Object(members) => {
                for (own, member) in members.iter_mut().filter(|(own, _)| name == "*" || *own == name) {
                    self.base64_fields(member, field, rest, &format!("{place}.{}", excerpt(own)));
                }
            }
            _ => {}
        }
    }

    fn base64(&mut self, value: &mut Value, field: &Base64Field, place: &str) {
        // Base64 may start with a slash, but has no dot.
        self.refuse_bare_path(value, place, |text| text.contains('.') && is_plainly_a_path(text));
        let bytes = match value {
            Value::Object(members) if members.contains_key("path") => self.read(members, place).map(|(_, bytes)| bytes),
            Value::Object(_) => File::read(value)
                .map(|file| file.bytes)
                .map_err(|fault| self.faults.push(format!("{place}{fault}")))
                .ok(),
            _ => None,
        };
        if let Some(bytes) = bytes {
            *value = if field.url_safe { BASE64_URL_SAFE } else { BASE64_STANDARD }.encode(bytes).into();
        }
    }

    /// Takes `path` out of a file's object, and gives it with the content.
    fn read(&mut self, members: &mut Map<String, Value>, place: &str) -> Option<(String, Vec<u8>)> {
        let (Some(Value::String(name)), true) = (members.shift_remove("path"), only_describe(members)) else {
            self.faults
                .push(format!(r#"{place}.path: must be a string, beside at most "filename" and "content_type""#));
            return None;
        };
        let bytes = self.folder.ok_or(FileError::NotGranted).and_then(|folder| folder.read(&name, self.room));
        let bytes = bytes.and_then(|bytes| match self.credential.scrub(&mut String::from_utf8_lossy(&bytes).into()) {
            true => Err(FileError::HoldsCredential),
            false => Ok(bytes),
        });
        let bytes =
            bytes.map_err(|fault| self.faults.push(format!("{place}.path: `{}` {fault}", excerpt(&name)))).ok()?;
        self.room -= bytes.len() as u64;
        Some((name, bytes))
    }

    /// A path given as a file's content would upload its own text.
    fn refuse_bare_path(&mut self, value: &Value, place: &str, is_path: fn(&str) -> bool) {
        let exists = |text: &str| text.contains('.') && self.folder.is_some_and(|folder| folder.has_file(text));
        if value.as_str().is_some_and(|text| text.len() <= LONGEST_PATH && (is_path(text) || exists(text))) {
            let needs = if self.folder.is_some() { "" } else { ", which needs a server with `--files DIR`" };
            self.faults.push(format!(
                r#"{place}: looks like a path, and a string here is the content itself. For a local file give {{"path": …}}{needs}. For this very text give {{"text": …, "filename": …}}"#
            ));
        }
    }
}

/// Some clients turn every `body` into text.
fn parse_text(body: &mut Value, is_meant: fn(&Value) -> bool) {
    if let Some(parsed) = body.as_str().and_then(|text| json::parse(text).ok()).filter(is_meant) {
        *body = parsed;
    }
}

fn names_file(value: &Value) -> bool {
    let is_known = |key: &String| matches!(key.as_str(), "path" | "filename" | "content_type");
    value.as_object().is_some_and(|members| members.contains_key("path") && members.keys().all(is_known))
}

fn only_describe(members: &Map<String, Value>) -> bool {
    members.keys().all(|key| matches!(key.as_str(), "filename" | "content_type"))
}

/// A path starts at a root or ends in a known extension. With spaces in it, it must do both.
fn is_plainly_a_path(text: &str) -> bool {
    let text = text.strip_prefix('@').unwrap_or(text);
    let text = text.strip_prefix("file://").unwrap_or(text);
    let has_drive = matches!(text.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic());
    let is_rooted = has_drive || ["/", "./", "../", "~/", ".\\"].iter().any(|root| text.starts_with(root));
    let has_extension = text.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.starts_with(char::is_alphabetic) && !mime_guess::from_ext(extension).is_empty()
    });
    let is_other_text = text.contains("://") || text.contains(|c: char| c.is_control() || "<>|\"*?{};=@".contains(c));
    !is_other_text && if text.contains(' ') { is_rooted && has_extension } else { is_rooted || has_extension }
}
