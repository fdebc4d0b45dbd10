//! One message of a turn: the prompt, a thought, a call to a tool, its result, or the answer.

use tabcouncil_sdk::Value;
use tabcouncil_sdk::decode::{End, EndKind, ValueExt, join_blocks};

#[derive(Default)]
pub struct Message {
    /// What the patches apply to. The message is its `message` member.
    pub document: Value,
    /// The `c` by which events address it.
    pub number: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessageKind {
    Answer,
    /// Thoughts, and the progress notes between tools.
    Reasoning,
    Other,
}

impl Message {
    fn field(&self, name: &str) -> &Value {
        &self.document["message"][name]
    }

    fn is_hidden(&self) -> bool {
        self.field("metadata")["is_visually_hidden_from_conversation"] == true
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.field("id").is_string() && self.field("id") == other.field("id")
    }

    pub fn is_prompt(&self) -> bool {
        self.field("author")["role"] == "user" && !self.is_hidden()
    }

    pub fn is_unfinished(&self) -> bool {
        self.field("status") == "in_progress"
    }

    pub fn kind(&self) -> MessageKind {
        let is_for_the_person = matches!(self.field("author")["role"].text(), "assistant" | "")
            && matches!(self.field("recipient").text(), "all" | "")
            && !self.is_hidden();
        let is_note = matches!(self.field("channel").text(), "commentary" | "analysis")
            || self.field("metadata")["is_thinking_preamble_message"] == true;
        match self.field("content")["content_type"].text() {
            _ if !is_for_the_person => MessageKind::Other,
            "thoughts" | "commentary" => MessageKind::Reasoning,
            "text" | "multimodal_text" | "" if is_note => MessageKind::Reasoning,
            "text" | "multimodal_text" | "" => MessageKind::Answer,
            // Among these is `reasoning_recap`, which is only a caption such as "Thought for 2s".
            _ => MessageKind::Other,
        }
    }

    /// A part that is no string points to an image.
    pub fn text(&self) -> String {
        let content = self.field("content");
        let thoughts =
            content["thoughts"].items().iter().map(|thought| thought.first_text(&["content", "summary"]));
        join_blocks(content["parts"].items().iter().map(ValueExt::text).chain(thoughts))
    }

    pub fn references(&self) -> &[Value] {
        self.field("metadata")["content_references"].items()
    }

    pub fn model(&self) -> &str {
        self.field("metadata").first_text(&["resolved_model_slug", "model_slug"])
    }

    /// How the turn has ended, if this is its last message.
    pub fn end(&self) -> Option<End> {
        let metadata = self.field("metadata");
        if metadata["is_error"] == true {
            return Some(End::new(EndKind::SiteError, &self.text()));
        }
        let details = metadata.get("finish_details").unwrap_or(self.field("finish_details"));
        let end = match details["type"].as_str() {
            Some(reason) => End::from_reason(reason)?,
            None if self.field("end_turn") == true => End::finished(),
            None => return None,
        };
        let ends_turn = self.kind() == MessageKind::Answer
            && self.field("status") == "finished_successfully"
            && self.field("end_turn") != false;
        (end.is_failure() || ends_turn).then_some(end)
    }
}
