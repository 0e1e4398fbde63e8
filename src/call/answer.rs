//! What a tool answers.

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Map, Value};

use super::Receipt;
use crate::guard::Stop;
use crate::upstream::Image;

/// A tool's answer: the API's words first, and anything of ours apart from them.
#[derive(Default)]
pub(crate) struct Answer {
    pub text: String,
    /// Shown before the text, which then describes it.
    pub image: Option<Box<Image>>,
    /// Shown as a second block unless it is empty.
    pub notice: Map<String, Value>,
    pub is_error: bool,
    /// The status that the API answered with, if it did.
    pub status: Option<u16>,
    /// The names that lead to the items of a body that is a list or holds one. Only a script is told.
    pub list: Option<Vec<String>>,
    pub receipt: Receipt,
    /// Why the API has no part in it.
    pub stop: Option<Box<Stop>>,
}

impl Answer {
    pub fn success(text: impl Into<String>) -> Self {
        Answer { text: text.into(), ..Answer::default() }
    }

    pub fn error(text: impl Into<String>) -> Self {
        Answer { is_error: true, ..Answer::success(text) }
    }

    /// A refusal of the arguments given to `subject`, with a line for each fault.
    pub fn refusal(subject: &str, faults: &[String]) -> Self {
        Stop::Invalid { subject: subject.into(), faults: faults.into() }.into()
    }

    /// The answer, for a caller who is certain to get it.
    pub fn delivered(mut self) -> Self {
        std::mem::take(&mut self.receipt).confirm();
        self
    }
}

impl From<Stop> for Answer {
    fn from(stop: Stop) -> Self {
        let answer = Answer::error(stop.to_string());
        Answer { stop: Some(stop.into()), ..answer }
    }
}

impl From<Answer> for CallToolResult {
    fn from(answer: Answer) -> Self {
        let notice = (!answer.notice.is_empty()).then(|| Value::Object(answer.notice).to_string());
        // Some model APIs refuse a conversation that holds an empty block.
        let text = Some(answer.text).filter(|text| !text.is_empty());
        let image = answer.image.map(|image| ContentBlock::image(image.base64, image.media_type));
        let blocks = image.into_iter().chain([text, notice].into_iter().flatten().map(ContentBlock::text)).collect();
        match answer.is_error {
            true => CallToolResult::error(blocks),
            false => CallToolResult::success(blocks),
        }
    }
}
