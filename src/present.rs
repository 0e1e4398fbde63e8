//! A reply as the assistant reads it.

use serde_json::{Map, Value, json};

use crate::answer::Answer;
use crate::table::Operation;
use crate::upstream::{Content, Reply};

pub(crate) fn answer(operation: &Operation, reply: Reply) -> Answer {
    let Reply {
        status,
        failed,
        headers,
        content,
        mut notice,
    } = reply;
    let text = match content {
        Content::Text(text) => text,
        Content::File {
            content_type,
            size_bytes,
            note,
        } => json!({
            "operation_id": operation.id,
            "status": status,
            "content_type": content_type,
            "size_bytes": size_bytes,
            "note": note,
        })
        .to_string(),
    };
    // Any other success needs no remark, but "accepted" is not "done" and "partial" is not whole.
    if !failed && (text.is_empty() || !matches!(status, 200 | 201)) {
        notice.insert("status".into(), status.into());
    }
    if !headers.is_empty() {
        let headers: Map<_, _> = headers
            .into_iter()
            .map(|(name, value)| (name, value.into()))
            .collect();
        notice.insert("headers".into(), Value::Object(headers));
    }
    let text = if failed {
        format!("{} answered {status}: {text}", operation.route())
    } else {
        text
    };
    Answer {
        text,
        notice,
        is_error: failed,
    }
}
