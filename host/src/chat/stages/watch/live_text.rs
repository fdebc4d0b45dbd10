//! Reads the growing answer as Markdown while somebody is looking. It works beside the wait for the end of the turn,
//! and decides nothing.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;

use crate::browser::Tab;
use crate::chat::bookmark::Observer;
use crate::chat::markdown;
use crate::chat::page::state::PageState;
use crate::chat::timer::ms;

/// The pause after a read is this many times what it cost, so reading takes at most 5% of the time.
const PAUSE_FACTOR: u32 = 20;
/// Twenty updates a second look continuous.
const SHORTEST_PAUSE: Duration = ms(50);
/// Reading more than this of a turn that seems over would hold up the reading of the answer itself.
const QUICK_BYTES: usize = 20_000;

/// The answer is the first `kept` of the parts that were read before, and then `added`, which are HTML.
#[derive(Deserialize)]
struct ChangedParts {
    kept: usize,
    added: Vec<String>,
    /// How long the page took to copy them.
    ms: u64,
}

pub struct LiveTextReader {
    is_due: Arc<Notify>,
    text_changed_at: Option<Instant>,
    _reading: AbortOnDropHandle<()>,
}

impl LiveTextReader {
    pub fn start(tab: Tab, observer: Arc<dyn Observer>) -> Self {
        let is_due = Arc::new(Notify::new());
        let reading = tokio::spawn(read_changes(tab, observer, is_due.clone()));
        Self { is_due, text_changed_at: None, _reading: AbortOnDropHandle::new(reading) }
    }

    pub fn follow(&mut self, state: &PageState) {
        let seems_over = state.finish.is_some_and(|finish| !finish.text_came_later);
        if state.text_changed_at != self.text_changed_at && !(seems_over && state.text.len() > QUICK_BYTES) {
            self.text_changed_at = state.text_changed_at;
            self.is_due.notify_one();
        }
    }
}

async fn read_changes(tab: Tab, observer: Arc<dyn Observer>, is_due: Arc<Notify>) {
    let mut parts: Vec<String> = Vec::new();
    loop {
        is_due.notified().await;
        observer.viewed().await;
        let changed = tab.call_if_present("readLiveText", json!({ "known": parts.len() })).await;
        let Some(ChangedParts { kept, added, ms: page_ms }) = changed else {
            // The page may count on our having got its reply.
            parts.clear();
            continue;
        };
        let converting = tokio::task::spawn_blocking(move || {
            let started = Instant::now();
            (Vec::from_iter(added.iter().map(|html| markdown::from_html(html))), started.elapsed())
        });
        let Ok((added, converted_in)) = converting.await else { return };
        // The first read takes in all the text so far, which says nothing of what the next will cost.
        let cost = if parts.is_empty() { Duration::ZERO } else { ms(page_ms) + converted_in };
        parts.truncate(kept);
        parts.extend(added);
        let written = parts.iter().map(String::as_str).filter(|part| !part.is_empty());
        observer.text_so_far(&Vec::from_iter(written).join("\n\n"));
        sleep(SHORTEST_PAUSE.max(cost * PAUSE_FACTOR)).await;
    }
}
