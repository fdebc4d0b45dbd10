//! What one exchange has shown of a site, in the form of a provider's `.toml`.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::chat::page::ChatPage;
use crate::chat::page::view::ActionBar;
use crate::chat::timer::ms;
use crate::model::{Failure, Part};
use crate::plugin::SiteFile;

/// A short probe may show no pause at all, though a real answer has pauses of a second or two.
const LEAST_SETTLING: Duration = ms(3000);
/// A real answer pauses for longer than a short probe does.
const PAUSE_MARGIN: u32 = 4;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// For each part that the provider's own selectors missed. `None` if no selector picks it out.
    pub selectors: BTreeMap<Part, Option<String>>,
    /// A pattern for the request that the send started, if the provider's own matched none.
    send_request: Option<String>,
    request_spans_answer: bool,
    pub settle_ms: Option<u32>,
}

impl Findings {
    /// Puts them before what `file` already has.
    pub fn add_to(&self, file: &mut SiteFile) {
        for (part, selector) in &self.selectors {
            let Some(selector) = selector else {
                // Healing finds these each time. With a stale selector left in place, that would count as a fault.
                if matches!(part, Part::Stop | Part::UserTurn) && !file.replace.contains(&part.to_string()) {
                    file.replace.push(part.to_string());
                }
                continue;
            };
            let selectors = file.selectors.entry(*part).or_default();
            selectors.retain(|earlier| earlier != selector);
            selectors.insert(0, selector.clone());
        }
        if let Some(pattern) = &self.send_request {
            file.send_requests = vec![pattern.clone()];
            file.request_spans_answer = Some(self.request_spans_answer);
        }
        file.settle_ms = self.settle_ms.or(file.settle_ms);
    }
}

/// To be asked once the turn has ended.
pub async fn gather_findings(page: &mut ChatPage, settled: bool) -> Result<Findings, Failure> {
    let mut selectors: BTreeMap<Part, Option<String>> = page.call("findings", Value::Null).await?;
    let (state, network) = (&page.state, &page.state.network);
    // A bar that came with the first text could end a slower answer early, unless a stop control holds it back.
    let came_after = state.view.as_ref().is_some_and(|view| view.action_bar == ActionBar::AfterText);
    if !came_after && state.worked_at.is_none() && !state.has_selector(Part::Finished) {
        selectors.remove(&Part::Finished);
    }
    let url = network.answer_url().or(network.prompt_url()).filter(|_| network.send().is_none());
    let settling = LEAST_SETTLING.max(network.longest_pause * PAUSE_MARGIN);
    Ok(Findings {
        selectors,
        send_request: url.and_then(request_pattern),
        request_spans_answer: network.answer_url().is_some(),
        settle_ms: settled.then(|| u32::try_from(settling.as_secs() * 1000).unwrap_or(u32::MAX)),
    })
}

/// The path, with whatever could be the id of an account or a chat left open.
fn request_pattern(url: &str) -> Option<String> {
    let is_id = |segment: &str| {
        let digits = segment.bytes().filter(u8::is_ascii_digit).count();
        segment.contains(['@', '%'])
            || (digits > 0 && (digits == segment.len() || (segment.len() >= 8 && digits > 1)))
            || (segment.len() >= 20 && !segment.contains('.'))
    };
    let url = Url::parse(url).ok()?;
    let segments = url.path_segments()?;
    let path: Vec<_> = segments
        .map(|segment| if is_id(segment) { "[^/]+".into() } else { regex_lite::escape(segment) })
        .collect();
    Some(format!(r"//[^/]+/{}(\?|$)", path.join("/")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_fits_the_next_chat_and_names_no_account() {
        let pattern =
            request_pattern("https://a.test/api/v1/org/4711/chat/0b0e7c1e-0000/send?key=secret").unwrap();
        assert_eq!(pattern, r"//[^/]+/api/v1/org/[^/]+/chat/[^/]+/send(\?|$)");
        let pattern = regex_lite::Regex::new(&pattern).unwrap();
        assert!(pattern.is_match("https://a.test/api/v1/org/4711/chat/ffe1/send"));
        assert!(!pattern.is_match("https://a.test/api/v1/org/4711/chat/ffe1/send/prepare"));
    }
}
