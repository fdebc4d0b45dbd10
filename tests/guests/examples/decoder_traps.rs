//! A decoder that panics when it is started with the prompt `start`, or else on the bytes `trap`.

use tabcouncil_sdk::decode::{Chunk, Decoded, Decoder, End};

#[derive(Default)]
struct Traps;

impl Decoder for Traps {
    fn new(prompt: &str) -> Self {
        assert!(prompt != "start");
        Self
    }

    fn feed(&mut self, chunk: Chunk) {
        assert!(chunk.bytes != b"trap", "lost the thread");
    }

    fn end(&self) -> Option<End> {
        None
    }

    fn read(&self) -> Decoded {
        Decoded::default()
    }
}

test_guests::with_decoder!("decoder_traps", Traps);
