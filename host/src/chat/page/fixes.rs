//! Lets an exchange go on with a newer version of its provider, and wait for one when the page has changed.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;

use crate::chat::bookmark::Observer;
use crate::model::{Failure, Outcome};
use crate::plugin::{Provider, Registry};

pub struct PluginFixes {
    registry: Registry,
    changes: watch::Receiver<u64>,
    /// How long to wait for a fix, if at all.
    timeout: Option<Duration>,
    observer: Arc<dyn Observer>,
    /// The failure that a fix would lift, and when we give up on one.
    pub awaited: Option<(Failure, Instant)>,
}

impl PluginFixes {
    pub fn new(registry: &Registry, timeout: Option<Duration>, observer: &Arc<dyn Observer>) -> Self {
        let mut changes = registry.changes();
        changes.mark_changed();
        Self { registry: registry.clone(), changes, timeout, observer: observer.clone(), awaited: None }
    }

    /// Until when to wait for a fix for `failure`. `None` if the exchange should fail now.
    pub fn deadline_for(&mut self, failure: &Failure) -> Option<Instant> {
        let timeout = self.timeout.filter(|_| failure.outcome == Outcome::PageChanged)?;
        let known = self.awaited.take();
        if known.as_ref().is_none_or(|(known, _)| known.element != failure.element) {
            let element = failure.element.map_or("page".into(), |part| part.to_string());
            self.observer.progress(format!("waiting for a fix: {element} ({})", failure.detail), false);
        }
        let until = known.map_or_else(|| Instant::now() + timeout, |(_, until)| until);
        self.awaited = Some((failure.clone(), until));
        Some(until).filter(|until| *until > Instant::now())
    }

    /// Whether any plugin has changed since the last call of [`Self::newer_than`].
    pub fn has_news(&self) -> bool {
        self.changes.has_changed().unwrap_or(false)
    }

    /// Waits until [`Self::has_news`].
    pub async fn news(&mut self) {
        match self.changes.changed().await {
            Ok(()) => self.changes.mark_changed(),
            Err(_) => std::future::pending().await,
        }
    }

    /// `None` also if the provider has broken since, or now wants more origins, so that `current` goes on serving.
    pub async fn newer_than(&mut self, current: &Provider) -> Option<Arc<Provider>> {
        self.changes.mark_unchanged();
        let newest = self.registry.provider(&current.site().name).await.ok()?;
        if newest.stamp() == current.stamp() {
            return None;
        }
        self.observer.progress(format!("going on with {}", newest.stamp()), false);
        Some(newest)
    }
}
