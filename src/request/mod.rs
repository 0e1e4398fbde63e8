//! From a call's arguments to a request, through the operation's generated arm.

mod arguments;
mod body;
mod call;
mod coerce;
mod draft;
mod file;
mod filters;
mod folder;
mod media;
mod multipart;
mod path;
mod style;
mod typed;
mod unchecked;

use bytes::Bytes;
use reqwest::header::{HeaderName, HeaderValue};
use serde_json::{Map, Value};

pub use arguments::Arguments;
pub(crate) use body::with_field;
pub(crate) use call::{Call, InScript};
pub use coerce::Fit;
pub use draft::Draft;
pub(crate) use file::File;
pub(crate) use filters::is_in_query;
pub(crate) use folder::{FileError, Folder, MOST_UPLOADED, Output};
pub(crate) use media::named as named_media;
use style::Field;
pub(crate) use style::escape;
pub use typed::{Choice, FromValue, Sink, ToValue, TypedCall};

use crate::table::{Api, BodyKind, Operation};

/// A compiled API: what `include_api!` defines and [`run`](crate::run) serves.
pub struct Compiled {
    #[doc(hidden)]
    pub table: Api,
    /// The match arms: checks the arguments of the operation at a position, and drafts its request
    /// if its struct can hold them.
    #[doc(hidden)]
    pub dispatch: fn(usize, &mut Arguments) -> Option<Draft>,
}

impl std::ops::Deref for Compiled {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.table
    }
}
/// The most that the HTTP library can send.
pub(crate) const LONGEST_URL: usize = 65_000;

/// The headers that the server sets, such as the one that names a workspace.
pub(crate) type Presets = [(HeaderName, HeaderValue)];

/// A request that has passed every check. It holds no credential and no host.
#[derive(Debug, Clone, Default)]
pub(crate) struct Request {
    /// Encoded, and relative to the base URL.
    pub path: String,
    /// Encoded, without its `?`.
    pub query: String,
    /// Names and values that are valid in a header.
    pub headers: Vec<(&'static str, String)>,
    pub body: Option<Payload>,
}

/// A body's bytes.
#[derive(Debug, Clone)]
pub(crate) struct Payload {
    pub kind: BodyKind,
    pub content_type: String,
    pub bytes: Bytes,
}

/// The request for a call, or every fault of its arguments.
///
/// `params` and `body` are left as they are sent: `"5"` has become `5`, and null is gone.
pub(crate) fn build(
    api: &Compiled,
    operation: &'static Operation,
    presets: &Presets,
    params: &mut Map<String, Value>,
    body: &mut Option<Value>,
) -> Result<Request, Vec<String>> {
    Arguments::new(operation, presets, params, body, false).into_request(api)
}

/// [`build`] for an operation whose document is wrong: no schema is checked, and what it does not declare passes.
pub(crate) fn build_unchecked(
    api: &Compiled,
    operation: &'static Operation,
    presets: &Presets,
    params: &mut Map<String, Value>,
    body: &mut Option<Value>,
) -> Result<Request, Vec<String>> {
    Arguments::new(operation, presets, params, body, true).into_request(api)
}

/// Sets a value, or makes a list of the values that share a name.
pub(crate) fn add_value(slot: &mut Value, value: Value) {
    match slot {
        Value::Null => *slot = value,
        Value::Array(values) => values.push(value),
        _ => *slot = vec![slot.take(), value].into(),
    }
}
