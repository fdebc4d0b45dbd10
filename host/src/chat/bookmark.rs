//! How to find a prompt and its answer again. Bookmarks are stored with the run, so their JSON form must not change.

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::controls::setup::ChatSetup;
use super::inspection::Inspection;
use super::page::view::PageView;
use crate::browser::TabId;
use crate::model::Quota;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookmark {
    /// The chat's address, once the site has given it one.
    pub url: Option<String>,
    /// The site is known to replace a chat's first address, and had not yet done so.
    pub(super) provisional: bool,
    pub(super) visit: Option<TabVisit>,
    /// What identifies our turn on the page. Only the page script reads it.
    pub(super) mark: Value,
    /// There is proof that the site got the prompt.
    pub(super) arrived: bool,
    /// The page has shown our prompt or its answer.
    pub(super) turn_seen: bool,
    /// Why the answer is not whole, though the page may show it as finished.
    #[serde(rename = "spoiled")]
    pub(super) cut_short: Option<String>,
    #[serde(skip_serializing_if = "ChatSetup::is_empty")]
    pub setup: ChatSetup,
}

/// Adds to `mark` how the page shows our turn, by which it is known after a reload. True if that is news.
pub(super) fn keep_sighting(mark: &mut Value, view: &PageView) -> bool {
    let (Some(fields), Some(seen)) = (mark.as_object_mut(), &view.seen) else { return false };
    fields.insert("seen".into(), seen.clone()).as_ref() != Some(seen)
}

/// One use of one tab. The number tells it from later uses of the same tab.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TabVisit {
    pub(super) tab: TabId,
    pub(super) number: u64,
}

/// Stores the bookmark of an exchange as it changes, and passes on its progress.
pub trait Observer: Send + Sync {
    /// Must record the bookmark durably. On an error nothing is sent.
    fn before_send(&self, bookmark: &Bookmark) -> Result<(), String>;
    /// There is proof that the prompt went. Called again whenever the bookmark changes.
    fn sent(&self, bookmark: &Bookmark);
    /// `passing` text is soon outdated, such as a count of characters.
    fn progress(&self, text: String, passing: bool);
    /// What the response has said of the account's allowances. It may come whether or not there is an answer.
    fn quotas(&self, _quotas: &[Quota]) {}
    /// Resolves once somebody is looking at the answer. Until then its text is not read.
    fn viewed(&self) -> BoxFuture<'_, ()> {
        Box::pin(std::future::pending())
    }
    /// All of the answer that the page shows so far.
    fn text_so_far(&self, _markdown: &str) {}
    /// Whether to inspect the page once the exchange is over, and give the result to [`Observer::inspected`].
    fn wants_inspection(&self) -> bool {
        false
    }
    fn inspected(&self, _inspection: Inspection) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_bookmark_keeps_its_form() {
        let stored = serde_json::json!({
            "url": "https://a.test/c/1", "provisional": true, "visit": { "tab": "A1", "number": 7 },
            "mark": { "questions": 0 }, "arrived": true, "turn_seen": true, "spoiled": "it was stopped",
        });
        let bookmark: Bookmark = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(serde_json::to_value(bookmark).unwrap(), stored);
    }
}
