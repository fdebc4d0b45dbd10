//! DeepSeek's SSE: a snapshot of the response, which is a list of fragments, and then patches to it.

use tabcouncil_sdk::Value;
use tabcouncil_sdk::decode::{
    Chunk, Decoded, Decoder, End, EndKind, Event, PatchReader, Sse, ValueExt, join_blocks, replace_markers,
};

pub const REQUESTS: [&str; 1] = [r"/api/v0/chat/(completion|continue|resume_stream)(\?|$)"];

#[derive(Default)]
pub struct DeepSeekDecoder {
    events: Sse,
    patches: PatchReader,
    document: Value,
    /// A patch to the fragments did not fit.
    has_gap: bool,
    model: String,
    error: Option<End>,
}

impl Decoder for DeepSeekDecoder {
    fn feed(&mut self, chunk: Chunk) {
        let goes_on = chunk.url.contains("/chat/continue");
        for Event { name, json, .. } in self.events.feed(chunk) {
            if name == "ready" {
                self.begin_response(&json);
            } else if json["type"] == "error" {
                self.error = Some(hint_error(&json));
            } else if json["v"]["response"].is_object() && json["p"].text().is_empty() {
                self.take_snapshot(json, goes_on);
            } else {
                for patch in self.patches.read(json) {
                    let holds_text = patch.path.ends_with("content") || patch.path.ends_with("fragments");
                    self.has_gap |= !patch.apply(&mut self.document) && holds_text;
                }
            }
        }
    }

    /// `quasi_status` is no end: an answer can be withdrawn after that says `FINISHED`.
    fn end(&self) -> Option<End> {
        if self.error.is_some() {
            return self.error.clone();
        }
        match self.document["response"]["status"].text() {
            "FINISHED" => Some(End::finished()),
            "INCOMPLETE" => Some(End::stopped()),
            "CONTENT_FILTER" => Some(End::new(EndKind::Refused, &self.contents("TEMPLATE_RESPONSE"))),
            _ => None,
        }
    }

    fn read(&self) -> Decoded {
        let mut decoded = Decoded::default();
        let mut blocks = Vec::new();
        // Fragments that follow one another are one text. Reasoning or a tool between them makes separate blocks.
        for run in self.fragments().chunk_by(|a, b| is_answer(a) == is_answer(b)) {
            if is_answer(&run[0]) {
                blocks.push(self.without_citations(run, &mut decoded));
            }
        }
        let text = join_blocks(blocks);
        decoded.text = (!text.is_empty() && !self.has_gap && !self.events.has_gap()).then_some(text);
        decoded.reasoning = self.contents("THINK");
        decoded.model = match self.document["response"]["model"].text() {
            "" => self.model.clone(),
            model => model.into(),
        };
        decoded
    }
}

impl DeepSeekDecoder {
    fn begin_response(&mut self, ready: &Value) {
        if let Some(model) = ready["model_type"].as_str() {
            model.clone_into(&mut self.model);
        }
        self.error = None;
        if let Some(status) = self.document.pointer_mut("/response/status") {
            status.take();
        }
    }

    /// The snapshot that answers Continue repeats the answer so far. Should it not, that answer is kept before it.
    fn take_snapshot(&mut self, mut event: Value, goes_on: bool) {
        let earlier_text = answer_source(self.fragments());
        let earlier = self.document.pointer_mut("/response/fragments").map(Value::take);
        (self.document, self.patches, self.error) = (event["v"].take(), PatchReader::default(), None);
        if goes_on
            && !answer_source(self.fragments()).starts_with(&earlier_text)
            && let Some(Value::Array(mut fragments)) = earlier
        {
            fragments.retain(|fragment| fragment["type"] != "TIP");
            fragments.extend_from_slice(self.fragments());
            self.document["response"]["fragments"] = fragments.into();
        }
    }

    fn fragments(&self) -> &[Value] {
        self.document["response"]["fragments"].items()
    }

    fn contents(&self, kind: &str) -> String {
        let fragments = self.fragments().iter().filter(|fragment| fragment["type"] == kind);
        join_blocks(fragments.map(|fragment| fragment["content"].text()))
    }

    /// `[reference:N]` counts the fragment's `references`. The older `[citation:N]` names a result's `cite_index`.
    fn without_citations(&self, run: &[Value], decoded: &mut Decoded) -> String {
        let results = || self.fragments().iter().flat_map(pages);
        let references = || run.iter().flat_map(|fragment| fragment["references"].items());
        let text = answer_source(run);
        if results().next().is_none() && references().next().is_none() {
            return text;
        }
        let mut cite = |page: &Value| decoded.cite(page["title"].text(), page["url"].text());
        let text = replace_markers(&text, "[reference:", |marker| {
            let (number, length) = numbered(marker)?;
            let id = references().nth(number).map(|reference| &reference["id"]);
            let tools = self.fragments().iter().filter(|fragment| Some(&fragment["id"]) == id);
            tools.flat_map(pages).for_each(&mut cite);
            Some((length, String::new()))
        });
        replace_markers(&text, "[citation:", |marker| {
            let (number, length) = numbered(marker)?;
            results().filter(|page| page["cite_index"] == number).for_each(&mut cite);
            Some((length, String::new()))
        })
    }
}

/// A template is the site's own words in place of an answer that it has withdrawn.
fn is_answer(fragment: &Value) -> bool {
    matches!(fragment["type"].text(), "RESPONSE" | "TEMPLATE_RESPONSE")
}

fn answer_source(fragments: &[Value]) -> String {
    fragments
        .iter()
        .filter(|fragment| is_answer(fragment))
        .map(|fragment| fragment["content"].text())
        .collect()
}

/// What a search found, or the page that a tool opened.
fn pages(fragment: &Value) -> impl Iterator<Item = &Value> {
    fragment["results"].items().iter().chain(fragment.get("result").filter(|page| page.is_object()))
}

/// The number in `[name:N]`, and that marker's length.
fn numbered(marker: &str) -> Option<(usize, usize)> {
    let (name, rest) = marker.split_once(':')?;
    let (digits, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    rest.starts_with(']').then_some((digits.parse().ok()?, name.len() + digits.len() + 2))
}

fn hint_error(hint: &Value) -> End {
    let kind = match hint["finish_reason"].text() {
        "rate_limit_reached" => EndKind::RateLimited,
        "input_exceeds_limit" => EndKind::TooLong,
        _ => EndKind::SiteError,
    };
    End::new(kind, hint["content"].text())
}

tabcouncil_sdk::decoder!(DeepSeekDecoder);

#[cfg(test)]
mod tests;
