//! A reply as the assistant reads it. A short one is passed on without being parsed or stored.

mod fields;
mod outline;
mod pieces;

use std::io::Write;

use serde_json::{Map, Value, json};

pub(crate) use fields::MOST_FIELDS;

use crate::call::Answer;
use crate::request::Call;
use crate::store::Store;
use crate::table::Operation;
use crate::text::excerpt;
use crate::upstream::Caller;
use crate::upstream::{Content, Reply};

/// Turns the reply to one call into its answer.
pub(super) struct Presenter<'a> {
    pub store: &'a Store,
    /// The most bytes of one answer, its notice included.
    pub longest_answer: usize,
    pub caller: &'a Caller,
    pub operation: &'static Operation,
    pub call: &'a Call,
}

impl Presenter<'_> {
    pub async fn answer(&self, reply: Reply) -> Answer {
        let Reply { status, failed, headers, mut content, mut notice, .. } = reply;
        let image = match &mut content {
            Content::File { image, .. } => image.take().filter(|_| self.call.view).map(Box::new),
            Content::Text(_) => None,
        };
        let mut text = match content {
            // An error is never narrowed: its cause is seldom among the fields.
            Content::Text(text) if failed => text,
            Content::Text(text) => match self.saved(self.narrowed(text, &mut notice)) {
                Ok(text) => text,
                Err(error) => {
                    let route = self.operation.route();
                    return Answer::error(format!("{route} was answered, but the answer was not saved: {error}"));
                }
            },
            Content::File { content_type, size_bytes, note, .. } => json!({
                "operation_id": self.operation.id,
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
            notice.insert("headers".into(), headers.into_iter().collect());
        }
        let opening = if failed { format!("{} answered {status}: ", self.operation.route()) } else { String::new() };
        if !self.call.whole && text.len() > self.room_beside(opening.len() + notice_size(&notice)) {
            text = Box::pin(self.first_piece(&opening, &text, &mut notice)).await;
        }
        text.insert_str(0, &opening);
        Answer { text, image, notice, is_error: failed, status: Some(status), ..Answer::default() }
    }

    /// The call's `fields` of `text`.
    fn narrowed(&self, text: String, notice: &mut Map<String, Value>) -> String {
        if self.call.fields.is_empty() || text.is_empty() {
            return text;
        }
        let Some(selection) = fields::select(&text, &self.call.fields) else {
            let remark = "The answer is not a whole JSON object or array, so `fields` was not applied.";
            notice.insert("fields_ignored".into(), remark.into());
            return text;
        };
        if !selection.unmatched.is_empty() {
            let paths: Vec<_> = selection.unmatched.into_iter().map(excerpt).collect();
            let unmatched = json!({
                "paths": paths,
                "note": "These matched nothing. The outline is of the whole answer.",
                "outline": outline::of(&text),
            });
            notice.insert("unmatched_fields".into(), unmatched);
        }
        selection.text
    }

    /// `text`, or where it went if the call asks for it to be saved.
    fn saved(&self, text: String) -> std::io::Result<String> {
        let Some(output) = &self.call.output else {
            return Ok(text);
        };
        output.open()?.write_all(text.as_bytes())?;
        output.keep();
        Ok(format!("Saved {} bytes to {}.", text.len(), output.path.display()))
    }
}

/// The bytes of a notice's block.
fn notice_size(notice: &Map<String, Value>) -> usize {
    if notice.is_empty() { 0 } else { serde_json::to_vec(notice).expect("a value is JSON").len() }
}
