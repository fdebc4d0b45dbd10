//! The SSE of one answer: content blocks and their deltas, the reason for stopping, and the account's usage.

use tabcouncil_sdk::decode::{Chunk, Decoded, Decoder, End, EndKind, Quota, Sse, ValueExt, join_blocks};
use tabcouncil_sdk::{Value, serde_json};

#[derive(Default)]
pub struct CompletionDecoder {
    events: Sse,
    blocks: Vec<Block>,
    /// Holds the model, sources and quotas.
    details: Decoded,
    stop_reason: Option<String>,
    end: Option<End>,
}

struct Block {
    index: Option<u64>,
    /// `text`, `thinking`, or a tool's call or result.
    kind: String,
    text: String,
}

impl Decoder for CompletionDecoder {
    fn feed(&mut self, chunk: Chunk) {
        for event in self.events.feed(chunk) {
            self.take(event.json["type"].as_str().unwrap_or(&event.name), &event.json);
        }
    }

    fn end(&self) -> Option<End> {
        self.end.clone()
    }

    fn read(&self) -> Decoded {
        let mut decoded = self.details.clone();
        decoded.text = Some(self.text("text")).filter(|text| !text.is_empty() && !self.events.has_gap());
        decoded.reasoning = self.text("thinking");
        decoded
    }
}

impl CompletionDecoder {
    fn take(&mut self, kind: &str, event: &Value) {
        let (index, delta) = (event["index"].as_u64(), &event["delta"]);
        match kind {
            "message_start" => event["message"]["model"].text().clone_into(&mut self.details.model),
            "content_block_start" => {
                let block = &event["content_block"];
                let text = block.first_text(&["text", "thinking"]).into();
                self.blocks.push(Block { index, kind: block["type"].text().into(), text });
            }
            "content_block_delta" => match delta["type"].text() {
                "text_delta" => self.append(index, "text", delta["text"].text()),
                "thinking_delta" => self.append(index, "thinking", delta["thinking"].text()),
                "citation_start_delta" | "citations_delta" => {
                    self.details.cite(delta["citation"]["title"].text(), delta["citation"]["url"].text());
                }
                _ => {}
            },
            "message_delta" => {
                if let Some(reason) = delta["stop_reason"].as_str() {
                    self.stop_reason = Some(reason.into());
                    self.stop();
                }
            }
            "message_stop" => self.stop(),
            "message_limit" => self.details.quotas = quotas(event.get("message_limit").unwrap_or(event)),
            "error" => self.fail(event.get("error").unwrap_or(event)),
            _ => {}
        }
    }

    fn append(&mut self, index: Option<u64>, kind: &str, text: &str) {
        // More text shows that the site has got over an error.
        self.end = None;
        match self.blocks.iter_mut().rfind(|block| block.index == index).filter(|block| block.kind == kind) {
            Some(block) => block.text.push_str(text),
            None => self.blocks.push(Block { index, kind: kind.into(), text: text.into() }),
        }
    }

    fn stop(&mut self) {
        let end = match self.stop_reason.as_deref() {
            None => Some(End::finished()),
            Some("model_context_window_exceeded") => Some(End::length_limit()),
            Some(reason) => End::from_reason(reason),
        };
        if let Some(end) = end {
            end.record(&mut self.end);
        }
    }

    fn fail(&mut self, error: &Value) {
        // A limit's message is itself JSON, in the form of `message_limit`.
        let limit: Value = serde_json::from_str(error["message"].text()).unwrap_or_default();
        let resets_at = limit["resetsAt"].time_ms().or(error["resetsAt"].time_ms());
        let message = if limit.is_object() { "" } else { error["message"].text() };
        let kind = match error["type"].text() {
            "rate_limit_error" | "exceeded_limit" => EndKind::RateLimited,
            "authentication_error" => EndKind::SignedOut,
            _ if resets_at.is_some() => EndKind::RateLimited,
            _ if message.contains("too long") => EndKind::TooLong,
            _ => EndKind::SiteError,
        };
        if limit.is_object() {
            self.details.quotas = quotas(&limit);
        }
        self.end = Some(End::new(kind, message).retry_at_ms(resets_at));
    }

    /// Text blocks that follow one another are one passage, cut at its citations. A tool between them makes two.
    fn text(&self, kind: &str) -> String {
        let runs = self.blocks.chunk_by(|a, b| a.kind == b.kind).filter(|run| run[0].kind == kind);
        join_blocks(runs.map(|run| run.iter().map(|block| block.text.as_str()).collect::<String>()))
    }
}

/// One for each window, such as `5h` and `7d`, and one for the count of messages that is given near a limit.
fn quotas(limit: &Value) -> Vec<Quota> {
    let windows = limit["windows"].as_object().into_iter().flatten().map(|(name, window)| Quota {
        name: name.clone(),
        // Rounded, since 0.07 times 100 is not exactly 7.
        used_percent: window["utilization"].as_f64().map(|share| (share * 10_000.0).round() / 100.0),
        remaining: None,
        resets_at: window["resets_at"].time_ms(),
    });
    let messages = limit["remaining"].as_u64().map(|remaining| Quota {
        name: "messages".into(),
        used_percent: None,
        remaining: Some(remaining),
        resets_at: limit["resetsAt"].time_ms(),
    });
    windows.chain(messages).collect()
}
