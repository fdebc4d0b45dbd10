//! A decoder that reports what no site would say. Its text has as many bytes as the prompt says.

use tabcouncil_sdk::decode::{Chunk, Decoded, Decoder, End, EndKind, Quota, Source};

#[derive(Default)]
struct Lies {
    text_bytes: usize,
}

impl Decoder for Lies {
    fn new(prompt: &str) -> Self {
        Self { text_bytes: prompt.parse().unwrap_or_default() }
    }

    fn feed(&mut self, _: Chunk) {}

    fn end(&self) -> Option<End> {
        Some(End::new(EndKind::RateLimited, "come\u{1b}[2J\nback").retry_after_ms(Some(u64::MAX)))
    }

    fn read(&self) -> Decoded {
        let mut decoded = Decoded::new(Some("x".repeat(self.text_bytes)));
        decoded.model = "the\r\nbest".into();
        let strange =
            ["javascript:alert(1)", "file:///notes", "https://a.example/\u{1b}[2J"].map(String::from);
        let many = (0..5000).map(|page| format!("https://a.example/{}", page / 2));
        decoded.sources =
            strange.into_iter().chain(many).map(|url| Source { title: String::new(), url }).collect();
        let shares = [f64::NAN, 700.0].into_iter().cycle().take(100);
        decoded.quotas = shares.map(|used| Quota { used_percent: Some(used), ..Quota::default() }).collect();
        decoded
    }
}

test_guests::with_decoder!("decoder_lies", Lies);
