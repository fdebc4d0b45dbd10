//! Kimi's Connect frames of JSON, which set and append to the blocks of a message.

use tabcouncil_sdk::Value;
use tabcouncil_sdk::decode::{
    Chunk, Connect, Decoded, Decoder, End, EndKind, Frame, JsonReader, LatestResponse, ValueExt, join_blocks,
    replace_markers,
};

pub const REQUESTS: [&str; 1] = [r"kimi\.gateway\.chat\.v1\.ChatService/Chat(\?|$)"];

#[derive(Default)]
pub struct KimiDecoder {
    frames: Connect,
    json: JsonReader,
    /// The stream repeats the person's message, and says that it is complete.
    prompt_ids: Vec<String>,
    blocks: Vec<Block>,
    /// What `[^N^]` cites, by its `id`.
    search_results: Vec<Value>,
    end: Option<End>,
}

struct Block {
    id: Value,
    is_reasoning: bool,
    text: String,
}

impl Decoder for KimiDecoder {
    fn feed(&mut self, chunk: Chunk) {
        for Frame::Message(bytes) | Frame::Trailer(bytes) in self.frames.feed(chunk) {
            let frame = self.json.parse(&String::from_utf8_lossy(&bytes));
            self.take_message(&frame["message"]);
            self.take_block(&frame["block"], frame["op"] == "append");
            let exception = &frame["block"]["exception"];
            let errors = [&frame["error"], exception.get("error").unwrap_or(exception)];
            if let Some(error) = errors.into_iter().find_map(error) {
                self.end = Some(error);
            } else if frame["done"].is_object() || frame["done"] == true && !self.blocks.is_empty() {
                End::finished().record(&mut self.end);
            }
        }
    }

    fn end(&self) -> Option<End> {
        self.end.clone()
    }

    fn read(&self) -> Decoded {
        let mut decoded = Decoded::default();
        let text = replace_markers(&self.text(false), "[^", |marker| {
            let id = marker[2..].split(|c: char| !c.is_ascii_digit()).next().filter(|id| !id.is_empty())?;
            marker[2 + id.len()..].starts_with("^]").then(|| {
                for result in self.search_results.iter().filter(|result| result["id"] == id) {
                    decoded.cite(result["base"]["title"].text(), result["base"]["url"].text());
                }
                (id.len() + 4, String::new())
            })
        });
        let is_readable = !self.frames.has_gap() && !self.json.has_gap() && !has_private_marker(&text);
        decoded.text = (is_readable && !text.is_empty()).then_some(text);
        decoded.reasoning = self.text(true);
        decoded
    }
}

impl KimiDecoder {
    fn is_prompt(&self, id: &Value) -> bool {
        self.prompt_ids.iter().any(|known| id == known)
    }

    fn take_message(&mut self, message: &Value) {
        if matches!(message["role"].text(), "user" | "system") {
            self.prompt_ids.push(message["id"].text().into());
            return;
        }
        if self.is_prompt(&message["id"]) {
            return;
        }
        for list in ["searchChunks", "usedSearchChunks"] {
            self.search_results.extend_from_slice(message["refs"][list].items());
        }
        let end = match message["status"].text() {
            "MESSAGE_STATUS_COMPLETED" => End::finished(),
            "MESSAGE_STATUS_CANCELLED" => End::stopped(),
            "MESSAGE_STATUS_TRUNCATED" => End::length_limit(),
            "MESSAGE_STATUS_ERROR" => End::new(EndKind::SiteError, ""),
            _ => return,
        };
        end.record(&mut self.end);
    }

    fn take_block(&mut self, block: &Value, appends: bool) {
        let (text, is_reasoning) =
            match (block["think"]["content"].as_str(), block["text"]["content"].as_str()) {
                _ if self.is_prompt(&block["messageId"]) => return,
                (Some(text), _) => (text, true),
                (None, Some(text)) => (text, block["text"]["flags"] == "thinking"),
                (None, None) => return,
            };
        let id = &block["id"];
        let is_same = |known: &&mut Block| {
            known.is_reasoning == is_reasoning && if id.is_null() { appends } else { known.id == *id }
        };
        match self.blocks.iter_mut().rfind(is_same) {
            Some(known) if appends => known.text.push_str(text),
            Some(known) => text.clone_into(&mut known.text),
            None => self.blocks.push(Block { id: id.clone(), is_reasoning, text: text.into() }),
        }
    }

    fn text(&self, is_reasoning: bool) -> String {
        join_blocks(
            self.blocks.iter().filter(|block| block.is_reasoning == is_reasoning).map(|block| &block.text),
        )
    }
}

/// Newer citations and cards are named between characters for private use. Their form is not on record, so such an
/// answer is left to the page.
fn has_private_marker(text: &str) -> bool {
    let mut after_each = text.split(|c| ('\u{e000}'..='\u{f8ff}').contains(&c)).skip(1);
    after_each.any(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic()))
}

/// A Connect error has a `code`, and one of Kimi's own a `reason`.
fn error(error: &Value) -> Option<End> {
    if error.text().is_empty() && error.as_object().is_none_or(|members| members.is_empty()) {
        return None;
    }
    let kind = match error.first_text(&["reason", "code"]) {
        "resource_exhausted" | "REASON_COMPLETION_OVERLOADED" => EndKind::RateLimited,
        code if code.contains("RATE_LIMIT") => EndKind::RateLimited,
        "unauthenticated" => EndKind::SignedOut,
        _ => EndKind::SiteError,
    };
    let message = error.get("localizedMessage").unwrap_or(error).first_text(&["message", "detail"]);
    Some(End::new(kind, error.as_str().unwrap_or(message)))
}

tabcouncil_sdk::decoder!(LatestResponse<KimiDecoder>);

#[cfg(test)]
mod tests {
    use tabcouncil_sdk::decode::{Recording, connect_body};
    use tabcouncil_sdk::json;

    use super::*;

    fn decode(frames: &[Value]) -> (Decoded, Option<End>) {
        Recording::of(connect_body(frames.iter().map(Value::to_string))).decode::<KimiDecoder>()
    }

    fn block(op: &str, id: &str, kind: &str, text: &str) -> Value {
        json!({ "op": op, "block": { "id": id, kind: { "content": text } } })
    }

    fn status(id: &str, status: &str) -> Value {
        json!({ "op": "set", "message": { "id": id, "status": format!("MESSAGE_STATUS_{status}") } })
    }

    #[test]
    fn the_blocks_are_the_answer_and_the_end_of_the_prompt_is_not_its_end() {
        let result = json!({ "id": "7", "base": { "title": "A", "url": "https://a.example/" } });
        let frames = [
            json!({ "op": "set", "message": { "id": "q", "role": "user", "status": "MESSAGE_STATUS_COMPLETED" } }),
            status("q", "COMPLETED"),
            block("set", "1", "think", "Hm"),
            block("append", "1", "think", "m."),
            json!({ "heartbeat": {}, "error": {} }),
            block("set", "2", "text", "I will look."),
            json!({ "op": "set", "message": { "id": "a", "refs": { "searchChunks": [result] } } }),
            block("set", "4", "text", "$x_1$[^7^]"),
            block("append", "4", "text", " [^1] `[^7^]`"),
            status("a", "COMPLETED"),
        ];
        assert_eq!(decode(&frames[..9]).1, None);
        let (decoded, end) = decode(&frames);
        assert_eq!(decoded.text.unwrap(), "I will look.\n\n$x_1$ [^1] `[^7^]`");
        assert_eq!((decoded.reasoning.as_str(), decoded.sources[0].title.as_str()), ("Hmm.", "A"));
        assert_eq!(end, Some(End::finished()));
    }

    #[test]
    fn a_failure_outlasts_done() {
        let overloaded = json!({ "error": { "reason": "REASON_COMPLETION_OVERLOADED" } });
        for (frame, expected) in [
            (status("a", "CANCELLED"), End::stopped()),
            (status("a", "TRUNCATED"), End::length_limit()),
            (json!({ "block": { "exception": overloaded } }), End::new(EndKind::RateLimited, "")),
            (
                json!({ "error": { "code": "internal", "message": "Oh." } }),
                End::new(EndKind::SiteError, "Oh."),
            ),
        ] {
            let (decoded, end) = decode(&[block("set", "1", "text", "Ha"), frame, json!({ "done": {} })]);
            assert_eq!((decoded.text.as_deref(), end), (Some("Ha"), Some(expected)));
        }
    }

    #[test]
    fn another_format_gives_nothing() {
        assert_eq!(decode(&[json!({ "text": "Hi", "done": true })]), (Decoded::default(), None));
        assert_eq!(
            decode(&[block("set", "1", "text", "Hi\u{e000}cite\u{e001}")]),
            (Decoded::default(), None)
        );
        assert_eq!(Recording::of("data: Hi\n\n").decode::<KimiDecoder>(), (Decoded::default(), None));
    }
}
