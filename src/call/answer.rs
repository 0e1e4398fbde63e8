//! What a tool answers.

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Map, Value};

/// A tool's answer: the API's words first, and anything of ours apart from them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Answer {
    pub text: String,
    /// Shown as a second block unless it is empty.
    pub notice: Map<String, Value>,
    pub is_error: bool,
    /// The status that the API answered with, if it did.
    pub status: Option<u16>,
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
        Answer::error(format!("Nothing was sent. Fix these arguments of {subject}:\n- {}", faults.join("\n- ")))
    }
}

impl From<Answer> for CallToolResult {
    fn from(answer: Answer) -> Self {
        let notice = (!answer.notice.is_empty()).then(|| Value::Object(answer.notice).to_string());
        // Some model APIs refuse a conversation that holds an empty block.
        let text = Some(answer.text).filter(|text| !text.is_empty());
        let blocks = [text, notice].into_iter().flatten().map(ContentBlock::text).collect();
        match answer.is_error {
            true => CallToolResult::error(blocks),
            false => CallToolResult::success(blocks),
        }
    }
}
