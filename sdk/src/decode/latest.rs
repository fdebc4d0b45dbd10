//! For a site that carries each try at an answer in one response.

use super::{Chunk, Decoded, Decoder, End};

/// Starts a default `D` for each response, and passes over the older ones. When a page tries again after an error, only
/// the last try then counts.
#[derive(Default)]
pub struct LatestResponse<D> {
    response: u32,
    decoder: D,
}

impl<D: Decoder> Decoder for LatestResponse<D> {
    fn feed(&mut self, chunk: Chunk) {
        if chunk.response > self.response && !chunk.bytes.is_empty() {
            *self = Self { response: chunk.response, decoder: D::default() };
        }
        if chunk.response == self.response {
            self.decoder.feed(chunk);
        }
    }

    fn end(&self) -> Option<End> {
        self.decoder.end()
    }

    fn read(&self) -> Decoded {
        self.decoder.read()
    }
}
