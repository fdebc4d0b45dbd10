//! Keeps the search index up to date, and searches it.

use std::sync::Arc;

use super::Service;
use super::protocol::Submission;
use crate::engine::StepRecord;
use crate::model::StepView;
use crate::store::{SearchHit, SearchText, Store, StoreError, UnindexedStep};

impl Service {
    pub(super) async fn search(&self, words: String, limit: u32) -> Result<Vec<SearchHit>, StoreError> {
        let engine = self.engine.clone();
        let searching = tokio::task::spawn_blocking(move || {
            while index_next(&engine.store)? {}
            engine.store.search(&words, limit)
        });
        searching.await.map_err(std::io::Error::other)?
    }

    /// Indexes what has changed while no caller waits for it, so that a search finds little left to do.
    pub(super) fn index_in_background(&self) {
        let engine = Arc::downgrade(&self.engine);
        tokio::spawn(async move {
            // A step at a time, so that a host which is leaving waits for no more. A search reports any fault.
            while let Some(engine) = engine.upgrade()
                && let Ok(Ok(true)) = tokio::task::spawn_blocking(move || index_next(&engine.store)).await
            {
            }
        });
    }
}

fn index_next(store: &Store) -> Result<bool, StoreError> {
    store.index_next(|UnindexedStep::<StepRecord> { run, is_first, record }| {
        let StepView { prompt, answer, partial, .. } = record.view;
        let subject = || Some(store.request::<Submission>(run).ok()?.job.workflow().subject().to_owned());
        let prompt = match prompt {
            // A judge's prompt only repeats the answers.
            _ if record.is_unlisted => None,
            // What the person asked is worth finding even if it never went.
            None if is_first => subject(),
            sent => sent,
        };
        SearchText { prompt: prompt.unwrap_or_default(), answer: answer.or(partial).unwrap_or_default() }
    })
}
