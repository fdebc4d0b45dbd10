//! MiMo's SSE of named events. UltraSpeed has an address of its own, and puts its reasoning in the text.

use tabcouncil_sdk::decode::{Chunk, Decoded, Decoder, End, EndKind, LatestResponse, Sse, ValueExt};

pub const REQUESTS: [&str; 1] = [r"/open-apis/(react|bot)/chat(\?|$)"];

/// UltraSpeed can send this as its text, and then end as usual.
const BUSY: &str = "服务器繁忙";
/// A text that begins with that and is longer than a sentence or two is an answer.
const BUSY_BYTES: usize = 120;

#[derive(Default)]
pub struct MiMoDecoder {
    events: Sse,
    is_ultra_speed: bool,
    text: String,
    reasoning: String,
    end: Option<End>,
}

impl Decoder for MiMoDecoder {
    fn feed(&mut self, chunk: Chunk) {
        self.is_ultra_speed = chunk.url.contains("/bot/chat");
        for event in self.events.feed(chunk) {
            match event.name.as_str() {
                "message" if matches!(event.json["type"].text(), "text" | "") => {
                    self.text.push_str(event.json["content"].text());
                    self.reasoning.push_str(event.json["reasoningContent"].text());
                }
                "finish" if !self.may_be_busy_notice() => End::finished().record(&mut self.end),
                "error" => {
                    let message = event.json.first_text(&["content", "message", "msg"]);
                    let message = if event.json.is_null() { &event.data } else { message };
                    self.end = Some(End::new(EndKind::SiteError, message));
                }
                _ => {}
            }
        }
    }

    fn end(&self) -> Option<End> {
        self.end.clone()
    }

    fn read(&self) -> Decoded {
        let (reasoning, text) = match self.is_ultra_speed {
            true => split_reasoning(&self.text),
            false => (String::new(), self.text.clone()),
        };
        let mut decoded = Decoded::new((!self.events.has_gap()).then_some(text));
        decoded.reasoning = self.reasoning.clone() + &reasoning;
        decoded
    }
}

impl MiMoDecoder {
    fn may_be_busy_notice(&self) -> bool {
        self.is_ultra_speed
            && self.text.len() < BUSY_BYTES
            && self.text.trim_start_matches('\0').starts_with(BUSY)
    }
}

/// Only a `<think>` that opens the text counts. A NUL follows the real closing tag, but not one that the model quotes.
fn split_reasoning(text: &str) -> (String, String) {
    let (reasoning, answer) = match text.trim_start_matches('\0').strip_prefix("<think>") {
        Some(rest) => {
            rest.split_once("</think>\0").or_else(|| rest.split_once("</think>")).unwrap_or((rest, ""))
        }
        None => ("", text),
    };
    (reasoning.replace('\0', ""), answer.replace('\0', ""))
}

tabcouncil_sdk::decoder!(LatestResponse<MiMoDecoder>);

#[cfg(test)]
mod tests {
    use tabcouncil_sdk::decode::Recording;
    use tabcouncil_sdk::json;

    use super::*;

    const REACT: &str = "https://aistudio.xiaomimimo.com/open-apis/react/chat";
    const ULTRA_SPEED: &str = "https://aistudio.xiaomimimo.com/fastchat/open-apis/bot/chat";

    fn event(name: &str, field: &str, text: &str) -> String {
        format!("event:{name}\ndata:{}\n\n", json!({ field: text }))
    }

    fn decode(url: &str, events: &[String]) -> (Option<String>, String, Option<End>) {
        let body =
            event("dialogId", "content", "7") + &events.concat() + &event("finish", "content", "[DONE]");
        let (decoded, end) = Recording::new().response(url, body).decode::<MiMoDecoder>();
        (decoded.text, decoded.reasoning, end)
    }

    #[test]
    fn reasoning_has_a_field_of_its_own_and_tags_are_text() {
        let events =
            [event("message", "reasoningContent", "Hmm."), event("message", "content", "<think>a</think>")];
        assert_eq!(
            decode(REACT, &events),
            (Some("<think>a</think>".into()), "Hmm.".into(), Some(End::finished()))
        );
    }

    #[test]
    fn ultra_speed_puts_its_reasoning_in_tags() {
        let pieces = ["<thi", "nk>\0Is </think> a tag?</th", "ink>\0Yes, `<think>`."];
        let (text, reasoning, _) =
            decode(ULTRA_SPEED, &pieces.map(|piece| event("message", "content", piece)));
        assert_eq!((text.as_deref(), reasoning.as_str()), (Some("Yes, `<think>`."), "Is </think> a tag?"));
        assert_eq!(decode(ULTRA_SPEED, &[event("message", "content", "服务器繁忙，请稍后再试")]).2, None);
    }

    #[test]
    fn an_error_outlasts_the_finish() {
        let (.., end) = decode(REACT, &[event("error", "content", "Reload.")]);
        assert_eq!(end, Some(End::new(EndKind::SiteError, "Reload.")));
    }

    #[test]
    fn another_format_gives_nothing() {
        let body = "data: {\"content\":\"Hi\"}\n\ndata: [DONE]\n\n";
        assert_eq!(Recording::of(body).decode::<MiMoDecoder>(), (Decoded::default(), None));
    }
}
