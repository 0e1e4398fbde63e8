//! Carries a call's arguments through rmcp's types unaltered.
//!
//! A transport passes each message through [`reserved::escape`], and [`take`] undoes that.

use std::borrow::Cow;

use rmcp::model::{CallToolRequestParams, JsonObject};

use crate::json::{self, reserved};

/// A call's arguments, as its client wrote them.
pub(super) fn take(call: &mut CallToolRequestParams) -> JsonObject {
    let mut arguments = call.arguments.take().unwrap_or_default();
    reserved::unescape_members(&mut arguments);
    arguments
}

/// A message for rmcp, which refuses the `"arguments": null` that some clients write for none.
pub(crate) fn without_null(message: &[u8]) -> Cow<'_, [u8]> {
    match str::from_utf8(message).ok().and_then(|text| json::at(text, "/params/arguments")) {
        Some(null @ "null") => {
            let start = null.as_ptr().addr() - message.as_ptr().addr();
            [&message[..start], b"{}", &message[start + null.len()..]].concat().into()
        }
        _ => message.into(),
    }
}
