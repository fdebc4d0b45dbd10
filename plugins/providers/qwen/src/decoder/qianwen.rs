//! Qianwen: each event holds the whole message so far. A placeholder such as `[(deep_think)]` stands in its text for
//! each part that the page draws apart.

use tabcouncil_sdk::Value;
use tabcouncil_sdk::decode::{Decoded, End, EndKind, ValueExt, replace_markers};

const REASONING: &str = "deep_think";
/// A second form of the reasoning, which is used only where the first is absent.
const OTHER_REASONING: &str = "multimodal_chat_think";

#[derive(Default)]
pub struct QianwenReply {
    text: String,
    /// A plain message can come beside one with parts, and is then not the answer.
    is_from_rich_message: bool,
    /// The start of each placeholder's name.
    placeholders: Vec<String>,
    reasoning: String,
    pub end: Option<End>,
}

impl QianwenReply {
    pub fn recognises(event: &Value) -> bool {
        messages(event).iter().any(|message| message["mime_type"].is_string()) || error_code(event).is_some()
    }

    pub fn take(&mut self, event: &Value) {
        for message in messages(event) {
            self.take_parts(message["meta_data"]["multi_load"].items());
            let is_rich = match message["mime_type"].text() {
                "multi_load/iframe" => true,
                "text/plain" if !self.is_from_rich_message => false,
                _ => continue,
            };
            let text = message["content"].text();
            let has_text = !self.without_leading_placeholders(text).is_empty();
            if has_text {
                text.clone_into(&mut self.text);
                self.is_from_rich_message = is_rich;
                self.end.take_if(|end| !end.is_failure());
            }
            let is_the_answer = has_text || (text.is_empty() && is_rich == self.is_from_rich_message);
            if is_the_answer
                && !self.text.is_empty()
                && matches!(message["status"].text(), "complete" | "finished")
            {
                End::finished().record(&mut self.end);
            }
        }
        if error_code(event).is_some() {
            self.end = Some(End::new(EndKind::SiteError, event["error_msg"].text()));
        }
    }

    fn take_parts(&mut self, parts: &[Value]) {
        for name in parts.iter().flat_map(|part| [part["type"].text(), part["source_seq"].text()]) {
            if !name.is_empty() && !self.placeholders.iter().any(|known| known == name) {
                self.placeholders.push(name.into());
            }
        }
        let of_kind =
            |kind: &str| parts.iter().find(|part| part["type"] == kind).map(|part| &part["content"]);
        if let Some(content) = of_kind(REASONING).or_else(|| of_kind(OTHER_REASONING)) {
            let text = content.as_str().unwrap_or(content.first_text(&["think_content", "content"]));
            if !text.is_empty() {
                text.clone_into(&mut self.reasoning);
            }
        }
    }

    fn placeholder_length(&self, text: &str) -> Option<usize> {
        let rest = text.strip_prefix("[(")?;
        let after = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let mut names = self.placeholders.iter().map(String::as_str).chain([REASONING, OTHER_REASONING]);
        names.any(|name| rest.starts_with(name)).then_some(text.len() - after.strip_prefix(")]")?.len())
    }

    fn without_leading_placeholders<'a>(&self, mut text: &'a str) -> &'a str {
        while let Some(length) = self.placeholder_length(text) {
            text = text[length..].trim_start_matches('\n');
        }
        text
    }

    pub fn read(&self) -> Decoded {
        let text = self.without_leading_placeholders(&self.text);
        let text = replace_markers(text, "[(", |rest| Some((self.placeholder_length(rest)?, String::new())));
        let mut decoded = Decoded::new(Some(text));
        decoded.reasoning.clone_from(&self.reasoning);
        decoded
    }
}

fn messages(event: &Value) -> &[Value] {
    event.get("data").unwrap_or(event)["messages"].items()
}

fn error_code(event: &Value) -> Option<i64> {
    event["error_code"].as_i64().filter(|code| *code != 0)
}
