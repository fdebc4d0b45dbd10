//! MiniMax's SSE: the pieces of each message, and then that message whole. A task can take several messages.

use tabcouncil_sdk::Value;
use tabcouncil_sdk::decode::{Chunk, Decoded, Decoder, End, Sse, ValueExt, join_blocks, replace_markers};

pub const REQUESTS: [&str; 1] = [r"/session/[^/]+/message(\?|$)"];

/// The tags around a list of files, which the page draws as cards.
const FILES_OPENING: &str = "<deliver-assets>";
const FILES_CLOSING: &str = "</deliver-assets>";

#[derive(Default)]
pub struct MiniMaxDecoder {
    events: Sse,
    messages: Vec<Message>,
}

#[derive(Default)]
struct Message {
    id: Value,
    text: String,
    reasoning: String,
    /// `None` until the whole message has come.
    finish_reason: Option<String>,
}

impl Message {
    /// The page shows what is said before a call to a tool among the steps of the task, and not in the answer.
    fn calls_tools(&self) -> bool {
        self.finish_reason.as_deref() == Some("tool_calls")
    }
}

impl Decoder for MiniMaxDecoder {
    fn feed(&mut self, chunk: Chunk) {
        for event in self.events.feed(chunk) {
            let (piece, whole) = (&event.json["agent_message_chunk"], &event.json["agent_message"]);
            if let Some(message) = self.message_for(piece) {
                message.text.push_str(piece["msg_content"].text());
                message.reasoning.push_str(piece["thinking_content"].text());
            }
            if let Some(message) = self.message_for(whole) {
                for (text, name) in
                    [(&mut message.text, "msg_content"), (&mut message.reasoning, "thinking_content")]
                {
                    if !whole[name].text().is_empty() {
                        whole[name].text().clone_into(text);
                    }
                }
                message.finish_reason = Some(whole["finish_reason"].text().into());
            }
        }
    }

    fn end(&self) -> Option<End> {
        End::from_reason(self.messages.last()?.finish_reason.as_deref()?)
    }

    fn read(&self) -> Decoded {
        let answers = self.messages.iter().filter(|message| !message.calls_tools());
        let text =
            replace_markers(&join_blocks(answers.map(|message| &message.text)), FILES_OPENING, |rest| {
                Some((rest.find(FILES_CLOSING)? + FILES_CLOSING.len(), String::new()))
            });
        let mut decoded = Decoded::new((!self.events.has_gap()).then_some(text));
        decoded.reasoning = join_blocks(self.messages.iter().flat_map(|message| {
            [message.reasoning.as_str(), if message.calls_tools() { &message.text } else { "" }]
        }));
        decoded
    }
}

impl MiniMaxDecoder {
    /// The message with the same id, or else the one that is being written, or else a new one.
    fn message_for(&mut self, fields: &Value) -> Option<&mut Message> {
        if !fields.is_object() || !matches!(fields["role"].text(), "assistant" | "") {
            return None;
        }
        let id = &fields["msg_id"];
        let is_same = |message: &Message| match id.is_null() || message.id.is_null() {
            true => message.finish_reason.is_none(),
            false => message.id == *id,
        };
        let index = self.messages.iter().rposition(is_same).unwrap_or_else(|| {
            self.messages.push(Message { id: id.clone(), ..Message::default() });
            self.messages.len() - 1
        });
        self.messages.get_mut(index)
    }
}

tabcouncil_sdk::decoder!(MiniMaxDecoder);

#[cfg(test)]
mod tests {
    use tabcouncil_sdk::decode::{Recording, sse_body};
    use tabcouncil_sdk::json;

    use super::*;

    fn decode(events: &[Value]) -> (Decoded, Option<End>) {
        Recording::of(sse_body(events)).decode::<MiniMaxDecoder>()
    }

    fn piece(text: &str) -> Value {
        json!({ "type": 6, "agent_message_chunk": { "msg_content": text } })
    }

    fn whole(id: &str, role: &str, text: &str, reason: &str) -> Value {
        let message = json!({ "msg_id": id, "role": role, "msg_content": text, "finish_reason": reason });
        json!({ "type": 2, "agent_message": message })
    }

    #[test]
    fn a_call_to_a_tool_neither_ends_the_task_nor_joins_its_answer() {
        let events = [
            whole("q", "user", "Why?", "stop"),
            json!({ "type": 6, "agent_message_chunk": { "thinking_content": "Hmm." } }),
            piece("I will look."),
            whole("a", "assistant", "I will look.", "tool_calls"),
            piece("It is "),
            piece("wet"),
            whole("b", "assistant", "It is wet.<deliver-assets><media/></deliver-assets>", "stop"),
        ];
        assert_eq!(decode(&events[..4]).1, None);
        let (decoded, end) = decode(&events[..6]);
        assert_eq!((decoded.text.as_deref(), end), (Some("It is wet"), None));
        let (decoded, end) = decode(&events);
        assert_eq!((decoded.text.as_deref(), end), (Some("It is wet."), Some(End::finished())));
        assert_eq!(decoded.reasoning, "Hmm.\n\nI will look.");
    }

    #[test]
    fn the_length_limit_is_named() {
        let (decoded, end) = decode(&[piece("Ha"), whole("a", "assistant", "", "length")]);
        assert_eq!((decoded.text.as_deref(), end), (Some("Ha"), Some(End::length_limit())));
    }

    #[test]
    fn another_format_gives_nothing() {
        assert_eq!(
            decode(&[json!({ "type": 2, "text": "Hi", "finish_reason": "stop" })]),
            (Decoded::default(), None)
        );
    }
}
