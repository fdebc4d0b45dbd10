//! What a caller gives for one prompt, and what it gets back.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::Findings;
use super::tabs::Visit;
use crate::model::{Source, TierWish};
use crate::plugin::Registry;

pub struct Exchange {
    pub registry: Registry,
    pub provider: String,
    pub prompt: String,
    pub attachments: Vec<PathBuf>,
    pub tier: Option<TierWish>,
    pub place: Place,
    /// Whether a new chat may go on where the page shows that nobody is signed in.
    pub allow_guest: bool,
    pub heal: bool,
    /// Also work out selectors for what healing finds.
    pub study: bool,
    pub wait_for_fix: Option<Duration>,
    pub upload_timeout: Option<Duration>,
    pub deadline: Instant,
    /// Presses the site's own stop control, and keeps the partial text.
    pub cancel: CancellationToken,
    pub observer: Arc<dyn Observer>,
}

#[derive(Clone, Debug)]
pub enum Place {
    NewChat,
    /// A follow-up in the chat of that answer.
    Continue(Bookmark),
    /// Reads the answer to a prompt that may have gone. It never sends.
    Recover(Bookmark),
}

/// How to find one prompt and its answer again, also from a later host.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookmark {
    /// The lasting address of the chat, once the site has given one.
    pub url: Option<String>,
    /// The site is known to replace a chat's first address, and had not yet done so.
    pub(super) provisional: bool,
    pub(super) visit: Option<Visit>,
    /// Made and read by the page script.
    pub(super) mark: Value,
    /// There is proof that the site got the prompt.
    pub(super) arrived: bool,
    pub(super) turn_seen: bool,
    /// Why the answer is not whole, though the page may show it as finished.
    pub(super) spoiled: Option<String>,
}

pub trait Observer: Send + Sync {
    /// Must record the bookmark durably. On an error nothing is sent.
    fn before_send(&self, bookmark: &Bookmark) -> Result<(), String>;
    /// There is proof that the prompt went. Called again whenever the bookmark changes.
    fn sent(&self, bookmark: &Bookmark);
    /// `passing` news is soon outdated, such as a count of characters.
    fn progress(&self, text: String, passing: bool);
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub markdown: String,
    pub reasoning: Option<String>,
    pub sources: Vec<Source>,
    pub model: Option<String>,
    pub bookmark: Bookmark,
    pub healed: bool,
    /// Empty unless the exchange was a study.
    pub findings: Findings,
    /// Ended only by its text ceasing to change.
    pub settled: bool,
    pub notes: Vec<String>,
    /// The stamp of the provider that read it.
    pub plugin: String,
    /// Milliseconds by phase: `connect`, `load`, `entry`, `answer`, `end_detection`, `extraction`.
    pub timings: BTreeMap<String, u64>,
}
