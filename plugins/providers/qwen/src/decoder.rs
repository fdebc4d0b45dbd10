//! The two Qwens. Both send SSE, and the form of its events says which site it is.

mod qianwen;
mod studio;

use tabcouncil_sdk::decode::{Chunk, Decoded, Decoder, End, LatestResponse, Sse};

use qianwen::QianwenReply;
use studio::StudioReply;

pub const REQUESTS: [&str; 2] = [r"qianwen\.com/api/v2/chat(\?|$)", r"/api/v2/chat/completions(\?|$)"];

#[derive(Default)]
pub struct QwenDecoder {
    events: Sse,
    qianwen: Option<QianwenReply>,
    studio: StudioReply,
}

impl Decoder for QwenDecoder {
    fn feed(&mut self, chunk: Chunk) {
        for event in self.events.feed(chunk) {
            if QianwenReply::recognises(&event.json) {
                self.qianwen.get_or_insert_default().take(&event.json);
            } else {
                self.studio.take(&event.json);
            }
        }
    }

    fn end(&self) -> Option<End> {
        self.qianwen.as_ref().map_or(&self.studio.end, |qianwen| &qianwen.end).clone()
    }

    fn read(&self) -> Decoded {
        let mut decoded = self.qianwen.as_ref().map_or_else(|| self.studio.read(), QianwenReply::read);
        decoded.text.take_if(|text| text.is_empty() || self.events.has_gap());
        decoded
    }
}

tabcouncil_sdk::decoder!(LatestResponse<QwenDecoder>);

#[cfg(test)]
mod tests;
