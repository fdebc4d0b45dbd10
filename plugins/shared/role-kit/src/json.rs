//! Finds a JSON object inside prose or a code fence.

use std::ops::Range;

use serde_json::{Map, Value};

use crate::text::unescape;

pub type Object = Map<String, Value>;

/// Bounds on the work that one reply can cause.
const OBJECT_BYTES: usize = 1 << 20;
const SCANNED_BYTES: usize = 12 << 20;
const DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    Absent,
    CutOff,
    Invalid,
}

impl Missing {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Absent => "the reply holds no JSON object of the form asked for",
            Self::CutOff => "the JSON in the reply is cut off",
            Self::Invalid => "the JSON in the reply is not valid",
        }
    }
}

/// Every object in `reply` that has `key` (in any case), in order. Keys at its top are lower-cased.
///
/// Nothing is ever filled in. If the last try at such an object is broken, that is the result: an earlier one is
/// likely to be the example, said back.
pub fn objects_with(reply: &str, key: &str) -> Result<Vec<Object>, Missing> {
    Ok(located_objects_with(reply, key)?.into_iter().map(|(_, object)| object).collect())
}

/// As [`objects_with`], and where in `reply` each stands.
pub fn located_objects_with(reply: &str, key: &str) -> Result<Vec<(Range<usize>, Object)>, Missing> {
    let mut found = Vec::new();
    let mut fault = None;
    let (mut from, mut scanned) = (0, 0);
    while let Some(start) = reply[from..].find('{').map(|offset| from + offset) {
        from = start + 1;
        scanned += 16;
        if scanned > SCANNED_BYTES {
            return Err(Missing::Invalid);
        }
        if !opens_object(&reply[from..]) {
            continue;
        }
        let window = crate::text::head(&reply[start..], OBJECT_BYTES);
        let closed = closed_length(window);
        let candidate = &window[..closed.unwrap_or(window.len())];
        scanned += candidate.len() * 4;
        if !candidate.to_ascii_lowercase().contains(key) {
            continue;
        }
        match closed.and_then(|_| parse(candidate)) {
            Some(object) if object.contains_key(key) => {
                found.push((start..start + candidate.len(), object));
                fault = None;
                from = start + candidate.len();
            }
            // It may be wrapped in another object.
            Some(_) => {}
            None if closed.is_some() => {
                fault = Some(Missing::Invalid);
                from = start + candidate.len();
            }
            None => fault = Some(Missing::CutOff),
        }
    }
    match fault {
        None if found.is_empty() => Err(Missing::Absent),
        None => Ok(found),
        Some(fault) => Err(fault),
    }
}

/// The first of `keys` that holds text or a number, as text.
pub fn text_at(object: &Object, keys: &[&str]) -> Option<String> {
    keys.iter().find_map(|wanted| match object.iter().find(|(key, _)| key.eq_ignore_ascii_case(wanted))?.1 {
        Value::String(text) if !text.trim().is_empty() => Some(text.trim().to_owned()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    })
}

/// Tells `{"key":` and `{key:` from the braces of code and prose.
fn opens_object(rest: &str) -> bool {
    let rest = crate::text::head(rest, 200).trim_start();
    let after_word = rest.trim_start_matches(|letter: char| letter.is_ascii_alphabetic() || letter == '_');
    rest.starts_with(['"', '\'', '“']) || rest.starts_with("//") || after_word.starts_with(':')
}

/// The length of the object that `text` starts with, if it ends.
fn closed_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let mut in_string = false;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' if in_string => {
                // Markdown doubles the backslash of an escaped quote.
                let doubled_quote = text[at..].starts_with(r#"\\""#) && !ends_value(&text[at + 3..]);
                bytes.nth(usize::from(doubled_quote));
            }
            b'"' => in_string = !in_string,
            b'{' if !in_string => depth += 1,
            b'}' if !in_string && depth == 1 => return Some(at + 1),
            b'}' if !in_string => depth -= 1,
            _ => {}
        }
        if depth > DEPTH {
            return None;
        }
    }
    None
}

fn ends_value(rest: &str) -> bool {
    rest.trim_start().starts_with([',', '}', ']', ':'])
}

fn parse(candidate: &str) -> Option<Object> {
    let read = |text: &str| jsonc_parser::parse_to_serde_value::<Object>(text, &Default::default()).ok();
    let object = read(candidate).or_else(|| {
        let plain = unescape(candidate).replace('\u{a0}', " ");
        read(&plain).or_else(|| read(&plain.replace(['“', '”'], "\"")))
    })?;
    Some(object.into_iter().map(|(key, value)| (key.to_lowercase(), value)).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn last(reply: &str) -> Result<Value, Missing> {
        objects_with(reply, "items").map(|mut objects| objects.pop().unwrap()["items"].take())
    }

    #[test]
    fn untidy_json_is_found() {
        let replies = [
            r#"{"items": ["a_b"]}"#,
            "Sure! In `fn f() { g() }`:\n```json\n{\"items\": [\"a_b\",],}\n```\nAnything else?",
            r#"Result: {"items": \["a\_b"\]} Done."#,
            "{  \n\u{a0}\u{a0}\"Items\": \\[\"a_b\"\\]  \n}",
            "{“items”: [“a_b”]}",
            "{ // mine\n items: ['a_b'] }",
            r#"{"review": {"items": ["a_b"]}}"#,
            r#"{"items": ["a_ ... let me start again: {"items": ["a_b"]}"#,
        ];
        for reply in replies {
            assert_eq!(last(reply), Ok(json!(["a_b"])), "{reply}");
        }
    }

    #[test]
    fn braces_and_quotes_in_strings_are_text() {
        assert_eq!(last(r#"{"items": ["} \" {", "c:\\"]}"#), Ok(json!(["} \" {", "c:\\"])));
        assert_eq!(last(r#"{"items": \["say \\"a}b\\" now"\]}"#), Ok(json!(["say \"a}b\" now"])));
    }

    #[test]
    fn a_broken_reply_is_named_and_never_mended() {
        assert_eq!(last("No JSON here {at all}."), Err(Missing::Absent));
        assert_eq!(last(r#"{"items": [{"a": 1}, {"a": "#), Err(Missing::CutOff));
        assert_eq!(last(r#"You want {"items": []}. Here: {"items": [{"a": 1}"#), Err(Missing::CutOff));
        assert_eq!(last(r#"{"items": [1, : 2]}"#), Err(Missing::Invalid));
    }

    #[test]
    fn endless_nesting_is_refused() {
        assert!(last(&r#"{"items":"#.repeat(100_000)).is_err());
        assert!(last(&format!(r#"{{"items": {}}}"#, "[".repeat(100_000))).is_err());
    }
}
