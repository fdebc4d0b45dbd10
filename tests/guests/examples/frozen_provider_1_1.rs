//! The source of `tests/fixtures/plugins/provider-1.1.0.wasm`. It uses every function that 1.1.0 adds for a provider.

use tabcouncil_sdk::decode::{Chunk, Decoded, Decoder, End, EndKind, Lines, Quota};
use tabcouncil_sdk::{Choice, Mode, Page, Picker, Provider, Result, Site};

struct Frozen;

impl Provider for Frozen {
    fn site() -> Site {
        test_guests::plain_site("frozen_1_1", "fetch.chat.test")
            .decoded_requests(["/talk$"])
            .modes([Mode::new("search").switch("button.search").slow()])
    }

    fn pickers() -> Vec<Box<dyn Picker>> {
        vec![Box::new(Rows)]
    }
}

struct Rows;

impl Picker for Rows {
    fn name(&self) -> &str {
        "model"
    }

    fn purposes(&self) -> Vec<&str> {
        vec!["fast"]
    }

    fn read(&self, page: &Page) -> Result<Vec<Choice>> {
        let names = page.query(".row")?.into_iter().map(|row| row.label());
        Ok(names
            .map(|name| Choice::new(&name, name != "Fast", true).serving("fast", name == "Fast"))
            .collect())
    }

    fn choose(&self, page: &Page, name: &str) -> Result {
        page.click(&page.find_text(".row", &[name])?)
    }
}

/// Each line of a body is a word, a space and a value.
#[derive(Default)]
struct LineDecoder {
    lines: Lines,
    decoded: Decoded,
    end: Option<End>,
}

impl Decoder for LineDecoder {
    fn new(prompt: &str) -> Self {
        let mut decoder = Self::default();
        decoder.decoded.reasoning = prompt.into();
        decoder
    }

    fn feed(&mut self, chunk: Chunk) {
        for line in self.lines.feed(chunk) {
            let (word, value) = line.split_once(' ').unwrap_or((&line, ""));
            let (limit, number) = (End::new(EndKind::RateLimited, ""), value.parse().ok());
            match word {
                "text" => self.decoded.text.get_or_insert_default().push_str(value),
                "model" => self.decoded.model = value.into(),
                "cite" => self.decoded.cite(value, chunk.url),
                "quota" => self.decoded.quotas.push(Quota {
                    name: "daily".into(),
                    used_percent: Some(12.5),
                    remaining: number,
                    resets_at: Some(1_800_000_000_000),
                }),
                "done" => self.end = Some(End::finished()),
                "stopped" => self.end = Some(End::stopped()),
                "continued" => self.end = None,
                "retry_after" => self.end = Some(limit.retry_after_ms(number)),
                "retry_at" => self.end = Some(limit.retry_at_ms(number)),
                _ => {}
            }
        }
    }

    fn end(&self) -> Option<End> {
        self.end.clone()
    }

    fn read(&self) -> Decoded {
        self.decoded.clone()
    }
}

tabcouncil_sdk::provider!(Frozen);
tabcouncil_sdk::decoder!(LineDecoder);
