//! JSON as sites send it.

use serde_json::Value;

/// Parses the JSON messages of a stream, in order.
///
/// A server that counts in UTF-16 units can end one message with half of an emoji, and begin the next with the other
/// half. The whole character is then given in the second.
#[derive(Default)]
pub struct JsonReader {
    /// The escape of a first half that waits for its second.
    high_surrogate: String,
    has_gap: bool,
}

impl JsonReader {
    /// Null if `text` is not JSON.
    pub fn parse(&mut self, text: &str) -> Value {
        let parsed =
            serde_json::from_str(text).or_else(|_| serde_json::from_str(&self.pair_surrogates(text)));
        parsed.unwrap_or_else(|_| {
            self.has_gap |= text.starts_with('{') || text.starts_with("[[");
            Value::Null
        })
    }

    /// Whether a message that began like JSON could not be read. Some of the text may have been in it.
    pub fn has_gap(&self) -> bool {
        self.has_gap
    }

    fn pair_surrogates(&mut self, mut text: &str) -> String {
        let mut paired = String::with_capacity(text.len());
        while let Some(at) = text.find('\\') {
            paired.push_str(&text[..at]);
            text = &text[at..];
            let digits = text.strip_prefix("\\u").and_then(|rest| rest.get(..4));
            let length = match digits.and_then(|digits| u16::from_str_radix(digits, 16).ok()) {
                Some(0xD800..0xDC00) => {
                    text[..6].clone_into(&mut self.high_surrogate);
                    6
                }
                Some(0xDC00..0xE000) => {
                    paired.extend([std::mem::take(&mut self.high_surrogate).as_str(), &text[..6]]);
                    6
                }
                _ => {
                    let length = text.ceil_char_boundary(2);
                    paired.push_str(&text[..length]);
                    length
                }
            };
            text = &text[length..];
        }
        paired + text
    }
}

/// Reads a JSON value that may be missing, or of another type.
pub trait ValueExt {
    /// The string, or an empty one.
    fn text(&self) -> &str;

    /// The items of the array, or none.
    fn items(&self) -> &[Value];

    /// The first of these members that is a string and is not empty, or an empty string.
    fn first_text(&self, names: &[&str]) -> &str;

    /// A time in milliseconds since 1970, from seconds, milliseconds or an RFC 3339 string.
    fn time_ms(&self) -> Option<u64>;
}

impl ValueExt for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn first_text(&self, names: &[&str]) -> &str {
        names.iter().map(|name| self[name].text()).find(|text| !text.is_empty()).unwrap_or_default()
    }

    fn time_ms(&self) -> Option<u64> {
        /// As seconds this is in the year 5138, and as milliseconds in 1973.
        const LEAST_MS: f64 = 1e11;
        match self.as_f64() {
            Some(number) if number <= 0.0 => None,
            Some(seconds) if seconds < LEAST_MS => Some((seconds * 1000.0) as u64),
            Some(ms) => Some(ms as u64),
            None => rfc3339_seconds(self.as_str()?).and_then(|seconds| u64::try_from(seconds * 1000).ok()),
        }
    }
}

/// A date library would be a large part of each plugin. A time with no offset is taken as UTC.
fn rfc3339_seconds(text: &str) -> Option<i64> {
    let number = |text: &str, at: usize, length: usize| text.get(at..at + length)?.parse::<i64>().ok();
    let (year, month, day) = (number(text, 0, 4)?, number(text, 5, 2)?, number(text, 8, 2)?);
    let time = number(text, 11, 2)? * 3600 + number(text, 14, 2)? * 60 + number(text, 17, 2)?;
    let zone = text.get(19..)?.trim_start_matches(|c: char| c == '.' || c.is_ascii_digit());
    let offset = match zone.get(..1) {
        Some("+") => number(zone, 1, 2)? * 3600 + number(zone, 4, 2)? * 60,
        Some("-") => -(number(zone, 1, 2)? * 3600 + number(zone, 4, 2)? * 60),
        _ => 0,
    };
    // Years are counted from March, so that a leap day is the last of its year.
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469;
    Some(days * 86_400 + time - offset)
}
