//! Server-sent events.

use serde_json::Value;

use super::buffers::PerResponse;
use super::{Chunk, JsonReader, Lines};

/// Splits bodies into server-sent events.
#[derive(Default)]
pub struct Sse {
    lines: Lines,
    open: PerResponse<OpenEvent>,
    json: JsonReader,
}

/// One server-sent event.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// Empty if it has none.
    pub name: String,
    /// Its data lines, joined with LF.
    pub data: String,
    /// The data as JSON, or null.
    pub json: Value,
}

#[derive(Default)]
struct OpenEvent {
    name: String,
    /// Each line is followed by LF.
    data: String,
    /// `None` until the first line that is not blank.
    is_plain_json: Option<bool>,
}

impl Sse {
    /// The events that this chunk completes.
    ///
    /// Sites refuse a request with one JSON object in place of the stream. That comes as an event named `body`.
    pub fn feed(&mut self, chunk: Chunk) -> Vec<Event> {
        let lines = self.lines.feed(chunk);
        self.open.with(chunk, |open| {
            let mut events = Vec::new();
            for line in lines {
                if open.add(&line) {
                    events.extend(open.take(&mut self.json));
                }
            }
            if chunk.is_last {
                events.extend(open.take(&mut self.json));
            }
            events
        })
    }

    /// Whether an event that began like JSON could not be read. Some of the text may have been in it.
    pub fn has_gap(&self) -> bool {
        self.json.has_gap()
    }
}

impl OpenEvent {
    /// Returns whether the line ends the event.
    fn add(&mut self, line: &str) -> bool {
        if line.is_empty() {
            return self.is_plain_json != Some(true);
        }
        if *self.is_plain_json.get_or_insert_with(|| line.starts_with('{')) {
            self.name.replace_range(.., "body");
            self.data.extend([line, "\n"]);
            return false;
        }
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match field {
            "event" => value.clone_into(&mut self.name),
            "data" => self.data.extend([value, "\n"]),
            _ => {}
        }
        false
    }

    fn take(&mut self, reader: &mut JsonReader) -> Option<Event> {
        let (name, mut data) = (std::mem::take(&mut self.name), std::mem::take(&mut self.data));
        data.pop()?;
        Some(Event { name, json: reader.parse(&data), data })
    }
}
