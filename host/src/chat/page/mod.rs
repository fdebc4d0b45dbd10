//! A tab with our script watching it. Everything that waits does so through [`Page::until`].

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::Observer;
use super::clock::{Clock, ms};
use super::rules::Rules;
use super::seen::{Push, Seen};
use crate::browser::{BrowserError, Point, Tab, TabEvent, TabEvents};
use crate::model::{Failure, Outcome, Part, Site, Source, limits};
use crate::plugin::{Provider, Registry};

/// Renews the script's lease, and shows up a page that has hung.
const HEARTBEAT: Duration = ms(10_000);
/// The script seldom looks at a long answer, but one that passes its limit must be refused within a second.
const HEARTBEAT_NEAR_LIMIT: Duration = ms(400);

/// `Ok(None)` is "not yet".
pub type Judgement<T> = Result<Option<T>, Failure>;

/// A turn as the page script reads it.
#[derive(Debug, Deserialize)]
pub struct Extract {
    pub html: String,
    pub sources: Vec<Source>,
    /// Why the page does not hold the whole of it.
    pub incomplete: Option<String>,
    pub reasoning: String,
    pub model: String,
}

/// Where newer providers come from, and how long to wait for one when a part cannot be found.
pub struct Fixes {
    registry: Registry,
    changes: watch::Receiver<u64>,
    patience: Option<Duration>,
    observer: Arc<dyn Observer>,
    /// The failure that a fix would lift, and when we give up on one.
    pub awaited: Option<(Failure, Instant)>,
}

impl Fixes {
    pub fn new(registry: &Registry, patience: Option<Duration>, observer: &Arc<dyn Observer>) -> Self {
        let mut changes = registry.changes();
        changes.mark_changed();
        Self { registry: registry.clone(), changes, patience, observer: observer.clone(), awaited: None }
    }

    /// Until when `failure` is worth waiting out.
    fn bear(&mut self, failure: &Failure) -> Option<Instant> {
        let patience = self.patience.filter(|_| failure.outcome == Outcome::PageChanged)?;
        let known = self.awaited.take();
        if known.as_ref().is_none_or(|(known, _)| known.element != failure.element) {
            let element = failure.element.map_or("page".into(), |part| part.to_string());
            self.observer.progress(format!("waiting for a fix: {element} ({})", failure.detail), false);
        }
        let until = known.map_or_else(|| Instant::now() + patience, |(_, until)| until);
        self.awaited = Some((failure.clone(), until));
        Some(until).filter(|until| *until > Instant::now())
    }
}

pub struct Page {
    pub tab: Tab,
    pub provider: Arc<Provider>,
    pub seen: Seen,
    pub fixes: Option<Fixes>,
    /// The parts that have been found without selectors.
    pub healed: Vec<Part>,
    pub heal: bool,
    /// Whether to work out selectors for what healing finds.
    study: bool,
    mark: Value,
    pub turn_seen: bool,
    events: TabEvents,
    epoch: u64,
    /// Whether the script in this document has been told the present scene.
    watching: bool,
    heard_at: Instant,
}

impl Page {
    pub fn new(tab: Tab, provider: Arc<Provider>, heal: bool) -> Self {
        let seen = Seen::new(Rules::new(provider.site()), tab.url());
        let events = tab.wake();
        let (healed, mark, heard_at) = (Vec::new(), Value::Null, Instant::now());
        Self {
            tab,
            provider,
            seen,
            fixes: None,
            healed,
            heal,
            study: false,
            mark,
            turn_seen: false,
            events,
            epoch: 0,
            watching: false,
            heard_at,
        }
    }

    pub async fn load(&mut self, url: &str) -> Result<(), Failure> {
        self.tab.load(url).await?;
        self.drain();
        self.rewatch();
        Ok(())
    }

    /// From now on, views tell of the turn that `mark` identifies.
    pub fn follow_turn(&mut self, mark: Value, turn_seen: bool) {
        (self.mark, self.turn_seen) = (mark, turn_seen);
        self.rewatch();
    }

    pub fn begin_study(&mut self) {
        self.study = true;
        self.rewatch();
    }

    fn rewatch(&mut self) {
        (self.watching, self.seen.view) = (false, None);
        self.epoch += 1;
    }

    /// Judges what has been seen each time that it changes, or that time could change the judgement.
    pub async fn until<T>(
        &mut self,
        mut judge: impl FnMut(&Seen, &mut Clock) -> Judgement<T>,
    ) -> Result<T, Failure> {
        let mut clock = Clock::new();
        let mut confirmed = false;
        loop {
            self.catch_up().await?;
            clock.begin(Instant::now());
            let mut patience = None;
            match judge(&self.seen, &mut clock) {
                Ok(Some(verdict)) => {
                    self.fixes.iter_mut().for_each(|fixes| fixes.awaited = None);
                    return Ok(verdict);
                }
                Ok(None) => {}
                // On a busy machine the view can lag behind our clock, so look once more before blaming the page.
                Err(_) if !confirmed => {
                    self.refresh().await?;
                    confirmed = true;
                    continue;
                }
                Err(failure) => {
                    patience =
                        Some(self.fixes.as_mut().and_then(|fixes| fixes.bear(&failure)).ok_or(failure)?)
                }
            }
            confirmed = false;
            self.wait([clock.wake(), patience].into_iter().flatten().min()).await?;
        }
    }

    /// Fails with `failure`, unless a fix is being waited for and a provider other than `stamp` comes in time.
    pub async fn await_fix(&mut self, stamp: &str, failure: Failure) -> Result<(), Failure> {
        while self.provider.stamp() == stamp {
            let until =
                self.fixes.as_mut().and_then(|fixes| fixes.bear(&failure)).ok_or_else(|| failure.clone())?;
            self.wait(Some(until)).await?;
            self.catch_up().await?;
        }
        Ok(())
    }

    /// Brings [`Page::seen`] up to the present.
    pub async fn refresh(&mut self) -> Result<(), Failure> {
        if self.watching {
            self.try_call::<()>("renew", Value::Null).await?;
        }
        self.catch_up().await
    }

    pub async fn catch_up(&mut self) -> Result<(), Failure> {
        self.drain();
        if let Some(loss) = self.tab.loss() {
            return Err(loss.into());
        }
        if self.fixes.as_ref().is_some_and(|fixes| fixes.changes.has_changed().unwrap_or(false)) {
            self.take_newest_provider().await;
        }
        if !self.watching && self.seen.rules.allows(&self.seen.url) {
            let labels = self.seen.rules.site.layouts.iter().flat_map(|layout| &layout.sign_in_labels);
            let scene = json!({
                "epoch": self.epoch, "layouts": layouts(&self.seen.rules.site), "heal": self.heal, "study": self.study,
                "mark": self.mark, "turnSeen": self.turn_seen, "signInLabels": labels.collect::<Vec<_>>(),
            });
            self.watching = self.try_call::<()>("watch", scene).await?.is_some();
            self.drain();
        }
        Ok(())
    }

    async fn take_newest_provider(&mut self) {
        let Some(fixes) = &mut self.fixes else { return };
        fixes.changes.mark_unchanged();
        // A provider that has broken since, or that now wants more origins, leaves this one serving.
        let Ok(newest) = fixes.registry.provider(&self.provider.site().name).await else { return };
        if newest.stamp() != self.provider.stamp() {
            fixes.observer.progress(format!("going on with {}", newest.stamp()), false);
            self.seen.rules = Rules::new(newest.site());
            self.provider = newest;
            self.healed.retain(|part| matches!(part, Part::Editor | Part::Send));
            self.rewatch();
        }
    }

    async fn wait(&mut self, wake: Option<Instant>) -> Result<(), Failure> {
        let is_due_a_script = !self.watching && self.seen.rules.allows(&self.seen.url);
        let is_near_limit = self.seen.text.len() > limits::ANSWER_BYTES / 2;
        let interval = if is_near_limit { HEARTBEAT_NEAR_LIMIT } else { HEARTBEAT };
        let heartbeat = if is_due_a_script { Instant::now() + ms(20) } else { self.heard_at + interval };
        let fix = async {
            let Some(fixes) = &mut self.fixes else { return std::future::pending().await };
            match fixes.changes.changed().await {
                Ok(()) => fixes.changes.mark_changed(),
                Err(_) => std::future::pending().await,
            }
        };
        tokio::select! {
            event = self.events.recv() => {
                let event = event.ok_or_else(|| self.tab.loss().unwrap_or(BrowserError::TabClosed))?;
                self.take(event);
            }
            () = fix => {}
            () = sleep_until(wake.map_or(heartbeat, |wake| wake.min(heartbeat))) => {}
        }
        if self.heard_at.elapsed() >= interval {
            self.refresh().await?;
            self.heard_at = Instant::now();
        }
        Ok(())
    }

    fn drain(&mut self) {
        while let Ok(event) = self.events.try_recv() {
            self.take(event);
        }
    }

    fn take(&mut self, event: TabEvent) {
        let now = Instant::now();
        match event {
            TabEvent::Pushed(payload) => {
                let Some(push) =
                    serde_json::from_str::<Push>(&payload).ok().filter(|push| push.epoch == self.epoch)
                else {
                    return;
                };
                self.turn_seen |= push.view.turn.is_some();
                self.note_healed(&push.view.healed);
                self.seen.take(push, now);
            }
            TabEvent::Loaded => {
                self.seen.url = self.tab.url();
                self.seen.loaded_at = now;
                self.seen.traffic.forget_requests();
                self.rewatch();
            }
            TabEvent::Moved => self.seen.url = self.tab.url(),
            TabEvent::Network(event) => self.seen.traffic.take(event, &self.seen.rules, now),
        }
    }

    /// The composer's parts count as they were when used. Those of the turn count as they are now: a fallback may
    /// have taken a passing status line for the answer that the selectors went on to find.
    fn note_healed(&mut self, parts: &[Part]) {
        let is_sent = !self.mark.is_null();
        let is_for_sending = |part: &Part| matches!(part, Part::Editor | Part::Send);
        self.healed.retain(|part| is_for_sending(part) || *part == Part::Stop);
        for part in parts.iter().filter(|part| !(is_sent && is_for_sending(part))) {
            if !self.healed.contains(part) {
                self.healed.push(*part);
            }
        }
    }

    /// `None` if the page was replaced meanwhile.
    pub async fn try_call<T: DeserializeOwned>(
        &mut self,
        function: &str,
        argument: Value,
    ) -> Result<Option<T>, Failure> {
        if !self.seen.rules.allows(&self.tab.url()) {
            return Ok(None);
        }
        let result = self.tab.call(function, argument).await;
        self.drain();
        match result {
            Ok(value) => Ok(Some(value)),
            Err(BrowserError::Navigated) => {
                self.rewatch();
                Ok(None)
            }
            Err(BrowserError::Unanswered(_)) => {
                Err(Failure::new(Outcome::BrowserLost, "the page has stopped responding"))
            }
            Err(error) => Err(error.into()),
        }
    }

    pub async fn call<T: DeserializeOwned>(&mut self, function: &str, argument: Value) -> Result<T, Failure> {
        self.try_call(function, argument).await?.ok_or_else(|| BrowserError::Navigated.into())
    }

    /// Clicks the stop, continue or dismiss control. False if there is none to click.
    pub async fn click(&mut self, part: Part) -> Result<bool, Failure> {
        let Some(Some(point)) = self.try_call::<Option<Point>>("aimAt", json!(part)).await? else {
            return Ok(false);
        };
        self.tab.click(point).await?;
        Ok(true)
    }

    pub async fn press(&self, key: &str) -> Result<(), Failure> {
        if !self.seen.rules.allows(&self.tab.url()) {
            return Err(BrowserError::Navigated.into());
        }
        Ok(self.tab.press(key).await?)
    }

    /// Our turn as it stands; with a `revision`, only if it has not changed since.
    pub async fn read(&mut self, revision: Option<u64>) -> Result<Option<Extract>, Failure> {
        Ok(self.try_call("readAnswer", json!({ "revision": revision })).await?.flatten())
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        self.tab.tell("leave");
        self.tab.rest();
    }
}

pub fn layouts(site: &Site) -> Value {
    json!(site.layouts.iter().map(|layout| &layout.selectors).collect::<Vec<_>>())
}
