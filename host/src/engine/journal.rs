//! A running step's record, and the writes to it that make a send happen at most once.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::future::BoxFuture;
use parking_lot::Mutex;

use super::error::RunError;
use super::pass::Pass;
use super::record::{SendRecord, SentMessage, StepRecord};
use crate::chat::{Bookmark, Observer};
use crate::model::{Attempt, Failure, Outcome, Progress, Quota, Sent, StepState};
use crate::store::{StoreError, Survives};

pub struct Journal {
    pub pass: Arc<Pass>,
    record: Mutex<StepRecord>,
}

impl Journal {
    pub fn new(pass: Arc<Pass>, record: StepRecord) -> Self {
        Self { pass, record: Mutex::new(record) }
    }

    pub fn edit<T>(&self, change: impl FnOnce(&mut StepRecord) -> T) -> T {
        change(&mut self.record.lock())
    }

    pub fn save(&self, survives: Survives) -> Result<(), StoreError> {
        let record = self.record.lock();
        self.pass.engine.store.save_steps(
            self.pass.live.number,
            [(record.view.id.as_str(), &*record)],
            survives,
        )
    }

    pub fn tell(&self, text: String, passing: bool) {
        let (id, state) = self.edit(|record| (record.view.id.clone(), record.view.state));
        if state != StepState::Running {
            self.pass.live.answers.end(&id);
        }
        self.pass.live.tell(Progress { step: Some(id), state, text, passing });
    }

    fn step_id(&self) -> String {
        self.record.lock().view.id.clone()
    }

    pub fn note(&self, note: String) {
        let notes = &mut self.record.lock().view.notes;
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    /// An attempt as it will be recorded if it succeeds.
    pub async fn begin(&self, provider: &str) -> Attempt {
        let plugin = self.pass.scope.registry.provider(provider).await;
        Attempt {
            provider: provider.into(),
            outcome: Outcome::Answered,
            sent: Sent::Yes,
            detail: None,
            element: None,
            plugin: plugin.as_ref().map_or(provider, |plugin| plugin.stamp()).into(),
            started_at: self.pass.engine.clock.now(),
            ms: 0,
            timings: Default::default(),
            quotas: Vec::new(),
        }
    }

    pub fn log(&self, attempt: Attempt, failure: Failure) {
        self.pass.live.answers.restart(&self.step_id(), None);
        self.tell(format!("{}: {failure}", attempt.provider), false);
        let Failure { outcome, sent, detail, element, partial, .. } = failure;
        self.edit(|record| {
            record.view.attempts.push(Attempt { outcome, sent, detail: Some(detail), element, ..attempt });
            record.view.partial = partial.filter(|text| !text.is_empty()).or(record.view.partial.take());
        });
    }

    /// Records an attempt that ended before the site was reached.
    pub async fn refuse(&self, provider: &str, failure: Failure) -> Result<(), RunError> {
        let sent = self.edit(|record| record.sending(provider).map(|sending| sending.first.arrived));
        let sent = sent.map_or(Sent::No, |arrived| if arrived { Sent::Yes } else { Sent::Unknown });
        self.log(self.begin(provider).await, failure.sent(sent));
        Ok(self.save(Survives::Crash)?)
    }
}

/// Writes to the journal as `chat` reports on one message: before the send, and on proof of it.
pub struct SendObserver {
    journal: Arc<Journal>,
    provider: String,
    prompt: String,
    earlier_answer: Option<String>,
    has_seen_text: AtomicBool,
    quotas: Mutex<Vec<Quota>>,
}

impl SendObserver {
    pub fn new(journal: &Arc<Journal>, provider: &str, prompt: &str, earlier_answer: Option<String>) -> Self {
        journal.pass.live.answers.restart(&journal.step_id(), Some(provider));
        let (journal, provider, prompt) = (journal.clone(), provider.into(), prompt.into());
        Self {
            journal,
            provider,
            prompt,
            earlier_answer,
            has_seen_text: AtomicBool::new(false),
            quotas: Mutex::default(),
        }
    }

    pub fn take_quotas(&self) -> Vec<Quota> {
        std::mem::take(&mut self.quotas.lock())
    }

    fn write(&self, bookmark: &Bookmark, arrived: bool, survives: Survives) -> Result<(), StoreError> {
        let (prompt, earlier_answer) = (self.prompt.clone(), self.earlier_answer.clone());
        let message = SentMessage { prompt, bookmark: bookmark.clone(), arrived, earlier_answer };
        self.journal.edit(|record| match record.sending(&self.provider) {
            Some(sending) if self.earlier_answer.is_some() => sending.second = Some(message),
            Some(sending) => sending.first = message,
            None => {
                record.sends.push(SendRecord {
                    provider: self.provider.clone(),
                    first: message,
                    second: None,
                    first_outputs: Vec::new(),
                    open: true,
                });
            }
        });
        self.journal.edit(|record| {
            // The address of an earlier attempt stays with its partial text.
            if record.view.partial.is_none() {
                record.view.url.clone_from(&bookmark.url);
            }
        });
        self.journal.save(survives)
    }
}

impl Observer for SendObserver {
    fn before_send(&self, bookmark: &Bookmark) -> Result<(), String> {
        self.journal.pass.progressed();
        self.write(bookmark, false, Survives::PowerCut).map_err(|error| error.to_string())
    }

    fn sent(&self, bookmark: &Bookmark) {
        let was_counted = self.journal.edit(|record| {
            let sending = record.sending(&self.provider)?;
            let message =
                if self.earlier_answer.is_some() { sending.second.as_ref()? } else { &sending.first };
            Some(message.arrived)
        });
        if was_counted != Some(true) {
            self.journal.pass.engine.count_send(&self.provider);
        }
        // Without this write a recovery knows less, but it still never sends again.
        let _ = self.write(bookmark, true, Survives::PowerCut);
        self.journal.pass.may_warm_tabs.cancel();
    }

    fn quotas(&self, quotas: &[Quota]) {
        *self.quotas.lock() = quotas.to_vec();
    }

    fn progress(&self, text: String, passing: bool) {
        // The first text seen after a restart may be old, so it does not count as progress.
        if passing && self.has_seen_text.swap(true, Ordering::Relaxed) {
            self.journal.pass.progressed();
        }
        self.journal.tell(format!("{}: {text}", self.provider), passing);
    }

    fn viewed(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.journal.pass.live.answers.viewed())
    }

    fn text_so_far(&self, markdown: &str) {
        self.journal.pass.live.answers.write(&self.journal.step_id(), &self.provider, markdown);
    }
}
