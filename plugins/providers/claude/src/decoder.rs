//! Claude has two transports: SSE for each answer, and a newer protobuf stream for a whole chat.

mod completion;
mod timeline;

use tabcouncil_sdk::decode::{Chunk, Decoded, Decoder, End, LatestResponse};

use completion::CompletionDecoder;
use timeline::TimelineDecoder;

pub const REQUESTS: [&str; 2] =
    [r"/chat_conversations/[^/]+/(retry_)?completion2?(\?|$)", r"\.ConversationService/StreamTimeline(\?|$)"];

#[derive(Default)]
pub struct ClaudeDecoder {
    /// `None` until such a response has come.
    completion: Option<LatestResponse<CompletionDecoder>>,
    timeline: TimelineDecoder,
}

impl Decoder for ClaudeDecoder {
    fn new(prompt: &str) -> Self {
        Self { completion: None, timeline: TimelineDecoder::new(prompt) }
    }

    fn feed(&mut self, chunk: Chunk) {
        if chunk.url.contains("/StreamTimeline") {
            self.timeline.feed(chunk);
        } else {
            self.completion.get_or_insert_default().feed(chunk);
        }
    }

    fn end(&self) -> Option<End> {
        self.completion.as_ref().map_or_else(|| self.timeline.end(), Decoder::end)
    }

    fn read(&self) -> Decoded {
        self.completion.as_ref().map_or_else(|| self.timeline.read(), Decoder::read)
    }
}

tabcouncil_sdk::decoder!(ClaudeDecoder);

#[cfg(test)]
mod tests;
