//! The answers that a run's sites are writing, for those who are looking. They are never stored.

use std::sync::Arc;

use indexmap::IndexMap;
use tokio::sync::{Notify, watch};

use crate::model::LiveText;

#[derive(Clone, Default)]
struct LiveAnswer {
    /// None between two attempts.
    provider: Option<String>,
    text: Arc<str>,
}

/// By step.
type AnswersByStep = IndexMap<String, LiveAnswer>;

#[derive(Default)]
pub struct LiveAnswers {
    answers: watch::Sender<AnswersByStep>,
    viewer_joined: Notify,
}

/// Gives what has changed since it was last asked, so a viewer that is late or slow loses nothing.
pub struct LiveViewer {
    answers: watch::Receiver<AnswersByStep>,
    seen: AnswersByStep,
}

impl LiveAnswers {
    pub fn view(&self) -> LiveViewer {
        let mut answers = self.answers.subscribe();
        answers.mark_changed();
        self.viewer_joined.notify_waiters();
        LiveViewer { answers, seen: AnswersByStep::new() }
    }

    /// Returns once there is a viewer.
    pub(super) async fn viewed(&self) {
        let joined = self.viewer_joined.notified();
        if self.answers.is_closed() {
            joined.await;
        }
    }

    /// Drops the step's text, as an attempt begins on `provider` or, with none, as one fails.
    pub(super) fn restart(&self, step: &str, provider: Option<&str>) {
        let answer = LiveAnswer { provider: provider.map(Into::into), text: Arc::default() };
        self.answers.send_modify(|answers| drop(answers.insert(step.into(), answer)));
    }

    /// Text that comes after its attempt is over is ignored.
    pub(super) fn write(&self, step: &str, provider: &str, text: &str) {
        self.answers.send_if_modified(|answers| {
            let answer = answers.get_mut(step).filter(|answer| answer.provider.as_deref() == Some(provider));
            answer.map(|answer| answer.text = text.into()).is_some()
        });
    }

    /// Viewers keep the text until they have the step's answer.
    pub(super) fn end(&self, step: &str) {
        self.answers.send_modify(|answers| drop(answers.shift_remove(step)));
    }
}

impl LiveViewer {
    /// None once the run is gone.
    pub async fn changes(&mut self) -> Option<Vec<LiveText>> {
        self.answers.changed().await.ok()?;
        let now = self.answers.borrow_and_update().clone();
        let changes = now.iter().filter_map(|(step, answer)| change(step, self.seen.get(step), answer));
        let changes = changes.collect();
        self.seen = now;
        Some(changes)
    }
}

fn change(step: &str, seen: Option<&LiveAnswer>, now: &LiveAnswer) -> Option<LiveText> {
    if seen.is_some_and(|seen| seen.provider == now.provider && Arc::ptr_eq(&seen.text, &now.text)) {
        return None;
    }
    let before = seen.map_or("", |seen| &seen.text);
    let alike = before.bytes().zip(now.text.bytes()).take_while(|(old, new)| old == new).count();
    let kept = now.text.floor_char_boundary(alike);
    Some(LiveText { step: step.into(), provider: now.provider.clone(), kept, added: now.text[kept..].into() })
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn changes(viewer: &mut LiveViewer) -> Vec<(usize, String)> {
        let changes = viewer.changes().now_or_never().flatten().unwrap_or_default();
        changes.into_iter().map(|change| (change.kept, change.added)).collect()
    }

    #[test]
    fn a_late_or_slow_viewer_gets_the_text_so_far_and_then_only_what_changes() {
        let answers = LiveAnswers::default();
        assert!(answers.viewed().now_or_never().is_none());
        answers.restart("ask", Some("kimi"));
        answers.write("ask", "kimi", "你");
        let mut viewer = answers.view();
        assert!(answers.viewed().now_or_never().is_some());
        assert_eq!(changes(&mut viewer), [(0, "你".into())]);
        answers.write("ask", "kimi", "你好");
        answers.write("ask", "kimi", "你好吗");
        assert_eq!(changes(&mut viewer), [(3, "好吗".into())]);
        // These two characters begin with the same bytes.
        answers.write("ask", "kimi", "你她");
        assert_eq!(changes(&mut viewer), [(3, "她".into())]);
    }

    #[test]
    fn a_failed_attempt_leaves_no_text() {
        let answers = LiveAnswers::default();
        let mut viewer = answers.view();
        answers.restart("ask", Some("kimi"));
        answers.write("ask", "kimi", "Half");
        changes(&mut viewer);
        answers.restart("ask", None);
        answers.write("ask", "kimi", "Half of");
        assert_eq!(changes(&mut viewer), [(0, String::new())]);
    }
}
