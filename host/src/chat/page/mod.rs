//! A tab with our script watching it. Everything that waits does so through [`ChatPage::until`].

pub mod access;
pub mod fixes;
pub mod state;
pub mod view;

use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

use self::access::TabAccess;
use self::fixes::PluginFixes;
use self::state::PageState;
use self::view::{TurnContent, ViewUpdate};
use super::bookmark::keep_sighting;
use super::response::{ResponseReader, ResponseReading};
use super::rules::{SiteRules, compile};
use super::timer::{ConditionTimer, Polled, ms};
use crate::browser::{BrowserError, Point, Tab, TabEvent, TabEvents};
use crate::model::{Failure, Outcome, Part, Site, limits};
use crate::plugin::Provider;

/// The script stops watching after a minute without a call, so this leaves room for several slow ones. A call also
/// reveals a page that has hung.
const HEARTBEAT: Duration = ms(10_000);
/// The script seldom looks at a long answer, but one that passes its limit must be refused within a second.
const HEARTBEAT_NEAR_LIMIT: Duration = ms(400);
/// No event says when a document that is being replaced can take the script, so it is tried about once a frame.
const SCRIPT_RETRY: Duration = ms(20);

pub struct ChatPage {
    pub tab: Tab,
    pub provider: Arc<Provider>,
    pub state: PageState,
    pub fixes: Option<PluginFixes>,
    /// The parts that have been found without selectors.
    pub healed: Vec<Part>,
    heal: bool,
    /// Whether to work out selectors for what healing finds.
    study: bool,
    /// What identifies our turn. Null before the send.
    mark: Value,
    pub turn_seen: bool,
    /// Our turn is slow work, such as research, so its documents may be long in coming.
    pub is_slow: bool,
    events: TabEvents,
    /// From the send on, if the provider has a decoder.
    response: Option<ResponseReader>,
    /// Counts the times that the script was asked to watch afresh, so that older views can be dropped.
    epoch: u64,
    /// Whether the script in this document has the present selectors and mark.
    watching: bool,
    heard_at: Instant,
}

impl ChatPage {
    pub fn new(tab: Tab, provider: Arc<Provider>, heal: bool) -> Self {
        let state = PageState::new(SiteRules::new(provider.site()), tab.url());
        let events = tab.wake(compile(&provider.site().decoded_requests));
        let (healed, mark, heard_at) = (Vec::new(), Value::Null, Instant::now());
        Self {
            tab,
            provider,
            state,
            fixes: None,
            healed,
            heal,
            study: false,
            is_slow: false,
            mark,
            turn_seen: false,
            events,
            response: None,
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

    /// To be called just before `prompt` is sent.
    pub fn begin_decoding(&mut self, prompt: &str) {
        self.response = ResponseReader::start(&self.tab, self.provider.clone(), prompt);
    }

    /// Also brings the response's status up to the present.
    pub async fn read_response(&mut self) -> ResponseReading {
        let Some(reader) = &mut self.response else { return ResponseReading::Absent };
        let reading = reader.read().await;
        self.take_response_status();
        reading
    }

    /// For when the site is about to be asked to continue its answer.
    pub async fn discard_response_end(&mut self) {
        if let Some(reader) = &mut self.response {
            reader.discard_end().await;
        }
    }

    fn take_response_status(&mut self) {
        if let Some(status) = self.response.as_mut().and_then(ResponseReader::take_status) {
            self.state.response = status;
        }
    }

    pub fn begin_study(&mut self) {
        self.study = true;
        self.rewatch();
    }

    fn rewatch(&mut self) {
        (self.watching, self.state.view) = (false, None);
        self.epoch += 1;
    }

    /// Runs `check` each time that the state changes, or that time alone could change its result, until it decides.
    pub async fn until<T>(
        &mut self,
        mut check: impl FnMut(&PageState, &mut ConditionTimer) -> Polled<T>,
    ) -> Result<T, Failure> {
        let mut timer = ConditionTimer::new();
        let mut confirmed = false;
        loop {
            self.catch_up().await?;
            timer.begin(Instant::now());
            let mut patience = None;
            match check(&self.state, &mut timer) {
                Ok(Some(value)) => {
                    self.fixes.iter_mut().for_each(|fixes| fixes.awaited = None);
                    return Ok(value);
                }
                Ok(None) => {}
                // On a busy machine the view can lag behind our clock, so look once more before blaming the page.
                Err(_) if !confirmed => {
                    self.refresh().await?;
                    confirmed = true;
                    continue;
                }
                Err(failure) => {
                    patience = Some(
                        self.fixes.as_mut().and_then(|fixes| fixes.deadline_for(&failure)).ok_or(failure)?,
                    )
                }
            }
            confirmed = false;
            self.wait([timer.wake(), patience].into_iter().flatten().min()).await?;
        }
    }

    /// Fails with `failure`, unless a fix is being waited for and a provider other than `stamp` comes in time.
    pub async fn await_fix(&mut self, stamp: &str, failure: Failure) -> Result<(), Failure> {
        while self.provider.stamp() == stamp {
            let until = self
                .fixes
                .as_mut()
                .and_then(|fixes| fixes.deadline_for(&failure))
                .ok_or_else(|| failure.clone())?;
            self.wait(Some(until)).await?;
            self.catch_up().await?;
        }
        Ok(())
    }

    /// Brings [`ChatPage::state`] up to the present.
    pub async fn refresh(&mut self) -> Result<(), Failure> {
        if self.watching {
            self.try_call::<()>("renew", Value::Null).await?;
        }
        self.catch_up().await
    }

    /// Applies the events that have come, takes any newer provider, and starts the script in a new document.
    pub async fn catch_up(&mut self) -> Result<(), Failure> {
        self.drain();
        if let Some(loss) = self.tab.loss() {
            return Err(loss.into());
        }
        if self.fixes.as_ref().is_some_and(PluginFixes::has_news) {
            self.take_newest_provider().await;
        }
        if !self.watching && self.state.rules.allows(&self.state.url) {
            let labels = self.state.rules.site.layouts.iter().flat_map(|layout| &layout.sign_in_labels);
            let settings = json!({
                "epoch": self.epoch, "layouts": layouts(&self.state.rules.site), "heal": self.heal, "study": self.study,
                "outputOrigins": self.state.rules.site.output_origins,
                "mark": self.mark, "turnSeen": self.turn_seen, "signInLabels": labels.collect::<Vec<_>>(),
            });
            self.watching = self.try_call::<()>("watch", settings).await?.is_some();
            self.drain();
        }
        Ok(())
    }

    async fn take_newest_provider(&mut self) {
        let Some(fixes) = &mut self.fixes else { return };
        if let Some(newest) = fixes.newer_than(&self.provider).await {
            self.state.rules = SiteRules::new(newest.site());
            self.provider = newest;
            self.healed.retain(|part| matches!(part, Part::Editor | Part::Send));
            self.rewatch();
        }
    }

    async fn wait(&mut self, wake: Option<Instant>) -> Result<(), Failure> {
        let is_due_a_script = !self.watching && self.state.rules.allows(&self.state.url);
        let is_near_limit = self.state.text.len() > limits::ANSWER_BYTES / 2;
        let interval = if is_near_limit { HEARTBEAT_NEAR_LIMIT } else { HEARTBEAT };
        let heartbeat =
            if is_due_a_script { Instant::now() + SCRIPT_RETRY } else { self.heard_at + interval };
        let fix = async {
            match &mut self.fixes {
                Some(fixes) => fixes.news().await,
                None => std::future::pending().await,
            }
        };
        let decoded = async {
            match &mut self.response {
                Some(reader) => reader.changed().await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            event = self.events.recv() => {
                let event = event.ok_or_else(|| self.tab.loss().unwrap_or(BrowserError::TabClosed))?;
                self.apply(event);
            }
            () = fix => {}
            () = decoded => {}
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
            self.apply(event);
        }
        self.take_response_status();
    }

    fn apply(&mut self, event: TabEvent) {
        let now = Instant::now();
        match event {
            TabEvent::Pushed(payload) => {
                let Some(update) = serde_json::from_str::<ViewUpdate>(&payload)
                    .ok()
                    .filter(|update| update.epoch == self.epoch)
                else {
                    return;
                };
                self.turn_seen |= update.view.turn.is_some();
                keep_sighting(&mut self.mark, &update.view);
                self.note_healed(&update.view.healed);
                self.state.apply(update, now);
            }
            TabEvent::Loaded => {
                self.state.url = self.tab.url();
                self.state.loaded_at = now;
                self.state.network.forget_requests();
                self.rewatch();
            }
            TabEvent::Moved => self.state.url = self.tab.url(),
            TabEvent::Network(event) => self.state.network.record(event, &self.state.rules, now),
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

    /// Calls a function of the page script. `None` if the page was replaced meanwhile.
    pub async fn try_call<T: DeserializeOwned>(
        &mut self,
        function: &str,
        argument: Value,
    ) -> Result<Option<T>, Failure> {
        if !self.state.rules.allows(&self.tab.url()) {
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

    /// What a provider's hook may use of this tab.
    pub fn access(&self) -> Arc<TabAccess> {
        Arc::new(TabAccess(self.tab.clone()))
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
        if !self.state.rules.allows(&self.tab.url()) {
            return Err(BrowserError::Navigated.into());
        }
        Ok(self.tab.press(key).await?)
    }

    /// Our turn as it stands; with a `revision`, only if it has not changed since.
    pub async fn read(&mut self, revision: Option<u64>) -> Result<Option<TurnContent>, Failure> {
        Ok(self.try_call("readAnswer", json!({ "revision": revision })).await?.flatten())
    }
}

impl Drop for ChatPage {
    fn drop(&mut self) {
        self.tab.tell("leave");
        self.tab.rest();
    }
}

/// The selectors of each layout, as the script takes them.
pub fn layouts(site: &Site) -> Value {
    json!(site.layouts.iter().map(|layout| &layout.selectors).collect::<Vec<_>>())
}
