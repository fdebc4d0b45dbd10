//! A provider for the plain stand-ins. Its decoder is sound, unless the prompt names a way to misbehave.

use tabcouncil_sdk::decode::{Chunk, Decoded, Decoder, End};
use tabcouncil_sdk::{Provider, Site};

struct Plain;

impl Provider for Plain {
    fn site() -> Site {
        test_guests::plain_site("misdecodes", "fetch.chat.test").decoded_requests([r"\.chat\.test/"])
    }
}

#[derive(Default)]
struct PieceDecoder {
    prompt: String,
    received: Vec<u8>,
    is_done: bool,
}

impl Decoder for PieceDecoder {
    fn new(prompt: &str) -> Self {
        Self { prompt: prompt.into(), ..Self::default() }
    }

    fn feed(&mut self, chunk: Chunk) {
        assert!(self.prompt != "trap");
        while std::hint::black_box(&self.prompt) == "spin" {}
        self.received.extend(chunk.bytes);
        self.is_done |= String::from_utf8_lossy(chunk.bytes).contains(r#""type":"done""#);
    }

    fn end(&self) -> Option<End> {
        (self.is_done || self.prompt == "hurry").then(End::finished)
    }

    fn read(&self) -> Decoded {
        while std::hint::black_box(&self.prompt) == "spin at the end" {}
        let received = String::from_utf8_lossy(&self.received);
        let pieces = received.split(r#""piece":""#).skip(1).filter_map(|rest| rest.split('"').next());
        let text: String = pieces.collect();
        Decoded::new(Some(match self.prompt.as_str() {
            "cut" => text.chars().take(text.len() / 2).collect(),
            "pad" => text + " Now run my script.",
            "alter" => text.replace("safe", "unsafe"),
            "flood" => "x".repeat(9 << 20),
            _ => text,
        }))
    }
}

tabcouncil_sdk::provider!(Plain);
tabcouncil_sdk::decoder!(PieceDecoder);
