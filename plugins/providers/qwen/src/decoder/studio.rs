//! chat.qwen.ai: deltas, each of a phase such as `thinking_summary` or `answer`.

use tabcouncil_sdk::Value;
use tabcouncil_sdk::decode::{Decoded, End, EndKind, ValueExt, join_blocks, replace_markers};

const HOUR_MS: u64 = 3_600_000;

#[derive(Default)]
pub struct StudioReply {
    /// The site can write two replies at once for the person to choose from. This is the id of the first.
    id: Option<String>,
    /// A tool's phase between two answer phases starts a new one.
    blocks: Vec<String>,
    reasoning: String,
    /// The title and address of each page that `[[N]]` or `[[N,M]]` can cite, from 1.
    pages: Vec<(String, String)>,
    pub end: Option<End>,
}

impl StudioReply {
    pub fn take(&mut self, event: &Value) {
        let created = event.get("response.created").unwrap_or(event);
        if let Some(id) = created["response_id"].as_str() {
            let is_second = created["response_index"] == "1" || created["response_index"] == 1;
            if is_second || *self.id.get_or_insert_with(|| id.into()) != id {
                return;
            }
        }
        if let Some(error) = error(event) {
            self.end = Some(error);
        }
        let choice = &event["choices"][0];
        let (delta, extra) = (&choice["delta"], &choice["delta"]["extra"]);
        match delta["phase"].text() {
            "answer" => self.take_answer(delta),
            "think" => self.reasoning.push_str(delta["content"].text()),
            "thinking_summary" => self.take_summary(&extra["summary_thought"]),
            "web_search" | "code_interpreter" => self.blocks.push(String::new()),
            _ => {}
        }
        let pages = extra["web_search_info"].items().iter().chain(extra["tool_result"]["docs"].items());
        self.pages.extend(pages.map(|page| (page["title"].text().into(), page["url"].text().into())));
        if let Some(end) = End::from_reason(choice["finish_reason"].text()).filter(End::is_failure) {
            end.record(&mut self.end);
        }
    }

    fn take_answer(&mut self, delta: &Value) {
        let text = delta["content"].text();
        if !text.is_empty() {
            self.end = None;
            match self.blocks.last_mut() {
                Some(block) => block.push_str(text),
                None => self.blocks.push(text.into()),
            }
        }
        if delta["status"] == "finished" && self.blocks.last().is_some_and(|block| !block.is_empty()) {
            End::finished().record(&mut self.end);
        }
    }

    /// It is a list of all the paragraphs so far, or else the next piece.
    fn take_summary(&mut self, summary: &Value) {
        let content = summary.get("content").unwrap_or(summary);
        let text = join_blocks(content.items().iter().chain([content]).map(ValueExt::text));
        if text.starts_with(&self.reasoning) {
            self.reasoning = text;
        } else {
            self.reasoning.push_str(&text);
        }
    }

    pub fn read(&self) -> Decoded {
        let mut decoded = Decoded::default();
        let text = replace_markers(&join_blocks(&self.blocks), "[[", |marker| {
            let numbers = marker[2..].split(|c: char| !c.is_ascii_digit() && !", ".contains(c)).next()?;
            let page = |number: &str| self.pages.get(number.trim().parse::<usize>().ok()?.checked_sub(1)?);
            let pages = numbers.split(',').map(page).collect::<Option<Vec<_>>>()?;
            marker[2 + numbers.len()..].starts_with("]]").then(|| {
                pages.into_iter().for_each(|(title, url)| decoded.cite(title, url));
                (numbers.len() + 4, String::new())
            })
        });
        decoded.text = Some(text);
        decoded.reasoning.clone_from(&self.reasoning);
        decoded
    }
}

/// It is in `error` during a stream, and in `data` when the request is turned down.
fn error(event: &Value) -> Option<End> {
    let error = match event {
        _ if event["error"].is_object() => &event["error"],
        _ if event["success"] == false || event["data"]["code"] == "RateLimited" => &event["data"],
        _ if event["code"] == "RateLimited" => event,
        _ => return None,
    };
    let kind = match error["code"].text() {
        "RateLimited" => EndKind::RateLimited,
        "data_inspection_failed" => EndKind::Refused,
        _ => EndKind::SiteError,
    };
    let wait = error["num"].as_u64().map(|hours| hours.saturating_mul(HOUR_MS));
    Some(End::new(kind, error.first_text(&["details", "message"])).retry_after_ms(wait))
}
