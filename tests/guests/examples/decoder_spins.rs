//! A decoder that keeps busy for as many milliseconds as each chunk says, or for ever.

use std::time::Instant;

use tabcouncil_sdk::decode::{Chunk, Decoded, Decoder, End};

#[derive(Default)]
struct Spins;

impl Decoder for Spins {
    fn feed(&mut self, chunk: Chunk) {
        let ms = String::from_utf8_lossy(chunk.bytes).parse().unwrap_or(u128::MAX);
        let started = Instant::now();
        while started.elapsed().as_millis() < ms {}
    }

    fn end(&self) -> Option<End> {
        None
    }

    fn read(&self) -> Decoded {
        Decoded::default()
    }
}

test_guests::with_decoder!("decoder_spins", Spins);
