//! Gemini's `StreamGenerate`: chunks of JSON, each after its length in UTF-16 units. A chunk holds the whole reply so
//! far, as JSON in a string.

use tabcouncil_sdk::Value;
use tabcouncil_sdk::decode::{
    Chunk, Decoded, Decoder, End, EndKind, JsonReader, LatestResponse, Lines, ValueExt, replace_markers,
};

pub const REQUESTS: [&str; 1] = ["BardFrontendService/StreamGenerate"];

/// A chunk's length also counts the line ends before and after it.
const LINE_ENDS: usize = 2;
/// Stands where the page draws an image, a card or a Canvas chip, as in `…/image_generation_content/0`.
const PLACEHOLDER: &str = "http://googleusercontent.com/";
/// At `[8][0]` of a candidate, until it is complete.
const IN_PROGRESS: u64 = 1;

#[derive(Default)]
pub struct GeminiDecoder {
    lines: Lines,
    json: JsonReader,
    /// The lines of a chunk that is not yet whole.
    open_chunk: String,
    missing_units: usize,
    /// The latest form of the first draft, which is the one that the page shows first.
    candidate: Value,
    end: Option<End>,
}

impl Decoder for GeminiDecoder {
    fn feed(&mut self, chunk: Chunk) {
        for line in self.lines.feed(chunk) {
            self.take_line(&line);
        }
        if chunk.is_last {
            self.take_chunk();
            let is_whole = self.candidate[8][0] != IN_PROGRESS && !self.json.has_gap();
            if is_whole && !self.candidate[1][0].text().is_empty() {
                End::finished().record(&mut self.end);
            }
        }
    }

    fn end(&self) -> Option<End> {
        self.end.clone()
    }

    fn read(&self) -> Decoded {
        let text = match (self.candidate[1][0].text(), self.candidate[22][0].as_str()) {
            (text, Some(card)) if text.starts_with(PLACEHOLDER) && text.contains("/card_content/") => card,
            (text, _) => text,
        };
        let text = replace_markers(text, "[cite", |rest| Some((citation_length(rest)?, String::new())));
        let text =
            replace_markers(&text, PLACEHOLDER, |rest| Some((placeholder_length(rest)?, String::new())));
        let mut decoded = Decoded::new((!self.json.has_gap()).then_some(text));
        decoded.reasoning = self.candidate[37][0][0].text().into();
        decoded
    }
}

impl GeminiDecoder {
    /// A chunk also ends at the next length, so a length that is counted another way loses nothing.
    fn take_line(&mut self, line: &str) {
        let json = line.trim_end_matches(|c: char| c.is_ascii_digit());
        let next_length = line[json.len()..].parse().ok().filter(|_| json.is_empty() || json.ends_with(']'));
        let json = if next_length.is_some() { json } else { line };
        if json.starts_with('[') || !self.open_chunk.is_empty() {
            self.open_chunk.push_str(json);
            self.missing_units = self.missing_units.saturating_sub(json.encode_utf16().count());
            if self.missing_units <= LINE_ENDS || next_length.is_some() {
                self.take_chunk();
            }
            self.missing_units = self.missing_units.saturating_sub(1);
        }
        self.missing_units = next_length.unwrap_or(self.missing_units);
    }

    fn take_chunk(&mut self) {
        let records = self.json.parse(&std::mem::take(&mut self.open_chunk));
        for record in records.items().iter().filter(|record| record[0] == "wrb.fr") {
            if let Some(code) = record[5][2][0][1][0].as_u64() {
                self.end = Some(error(code));
            }
            // A reader of its own, since half an emoji that ends this text comes again in the next.
            let mut reply = JsonReader::default().parse(record[2].text());
            let Some(Value::Array(drafts)) = reply.get_mut(4).map(Value::take) else { continue };
            let is_ours = |draft: &Value| self.candidate.is_null() || draft[0] == self.candidate[0];
            if let Some(draft) = drafts.into_iter().find(is_ours)
                && (!draft[1][0].text().is_empty() || self.candidate[1][0].text().is_empty())
            {
                self.candidate = draft;
            }
        }
    }
}

fn error(code: u64) -> End {
    let (kind, meaning) = match code {
        1037 => (EndKind::RateLimited, "the account has reached its usage limit"),
        1060 => (EndKind::RateLimited, "this network address is blocked for a while"),
        1050 | 1052 => (EndKind::ModelUnavailable, "the model cannot be used"),
        1013 => (EndKind::SiteError, "the site had a temporary error"),
        _ => (EndKind::SiteError, "the site reported an error"),
    };
    End::new(kind, &format!("{meaning} (code {code})"))
}

/// Of `[cite_start]` or `[cite: 1, 2]`.
fn citation_length(text: &str) -> Option<usize> {
    let numbers = |rest| str::trim_start_matches(rest, |c: char| c.is_ascii_digit() || " ,-".contains(c));
    let rest = text.strip_prefix("[cite_start").or_else(|| text.strip_prefix("[cite:").map(numbers))?;
    Some(text.len() - rest.strip_prefix(']')?.len())
}

/// With the line ends after it.
fn placeholder_length(text: &str) -> Option<usize> {
    let name = text.strip_prefix(PLACEHOLDER)?;
    let number = name.trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '_').strip_prefix('/')?;
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    (rest.len() < number.len()).then(|| text.len() - rest.trim_start_matches('\n').len())
}

tabcouncil_sdk::decoder!(LatestResponse<GeminiDecoder>);

#[cfg(test)]
mod tests {
    use tabcouncil_sdk::decode::Recording;
    use tabcouncil_sdk::json;

    use super::*;

    fn reply(drafts: Value) -> String {
        json!([["wrb.fr", null, json!([null, ["c_1", "r_1"], null, null, drafts]).to_string()]]).to_string()
    }

    fn body(chunks: &[String]) -> String {
        let framed = chunks.iter().map(|json| format!("{}\n{json}\n", json.encode_utf16().count() + 2));
        format!(")]}}'\n\n{}", framed.collect::<String>())
    }

    fn decode(body: &str) -> (Option<String>, Option<End>) {
        let (decoded, end) = Recording::of(body).decode::<GeminiDecoder>();
        (decoded.text, end)
    }

    #[test]
    fn the_first_draft_is_the_answer_and_the_end_of_the_body_is_its_end() {
        let mut last = vec![Value::Null; 38];
        (last[0], last[1], last[37]) = (json!("rc_a"), json!(["潮😀\t__a__\n"]), json!([["Hmm."]]));
        let body = body(&[
            reply(json!([["rc_a", ["潮😀"]], ["rc_b", ["Other"]]])),
            reply(json!([last])),
            reply(json!([["rc_b", ["Other draft"]]])),
            "[[\"e\",\n4]\n]".into(),
        ]);
        assert_eq!(decode(&body), (Some("潮😀\t__a__\n".into()), Some(End::finished())));
        let (decoded, end) = Recording::of(body).left_open().decode::<GeminiDecoder>();
        assert_eq!((decoded.reasoning.as_str(), end), ("Hmm.", None));
    }

    #[test]
    fn a_length_that_is_counted_another_way_loses_nothing() {
        let (first, second) = (reply(json!([["a", ["潮"]]])), reply(json!([["a", ["潮汐潮汐"]]])));
        for line_end in ["\n", ""] {
            let body = format!(")]}}'\n{}\n{first}{line_end}{}\n{second}", first.len() + 9, second.len());
            assert_eq!(decode(&body).0.unwrap(), "潮汐潮汐");
        }
    }

    #[test]
    fn a_body_that_ends_during_the_answer_is_no_end() {
        let unfinished = json!([["a", ["Ha"], null, null, null, null, null, null, [1]]]);
        assert_eq!(decode(&body(&[reply(unfinished)])), (Some("Ha".into()), None));
    }

    #[test]
    fn markers_go_but_stay_in_code() {
        let text =
            "[cite_start]Wet[cite: 1, 2]. [cited] `[cite: 1]`\n\nhttp://googleusercontent.com/a_b/0\n\nEnd";
        let (text, _) = decode(&body(&[reply(json!([["a", [text]]]))]));
        assert_eq!(text.unwrap(), "Wet. [cited] `[cite: 1]`\n\nEnd");
    }

    #[test]
    fn an_error_code_outlasts_the_end_of_the_body() {
        for (code, kind) in
            [(1037, EndKind::RateLimited), (1052, EndKind::ModelUnavailable), (1013, EndKind::SiteError)]
        {
            let error = json!([["wrb.fr", null, null, null, null, [8, null, [["Info", [code]]]]]]);
            let (text, end) = decode(&body(&[reply(json!([["a", ["Ha"]]])), error.to_string()]));
            assert_eq!((text.as_deref(), end.unwrap().kind), (Some("Ha"), kind));
        }
    }

    #[test]
    fn another_format_gives_nothing() {
        for body in ["{\"text\":\"Hi\"}\n", &body(&[reply(json!(null))]), "<html>"] {
            assert_eq!(decode(body), (None, None));
        }
    }
}
