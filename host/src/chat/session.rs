//! The host's connections to Chrome: one for each browser, made on first use and again after a loss.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::RwLockReadGuard;
use tokio::time::Instant;

use super::clock::ms;
use super::exchange::{self, Setback, Stopwatch, bounded, unopened};
use super::tabs::{Ledger, Tabs};
use super::{Answer, Bookmark, Exchange, Place};
use crate::browser::{
    AWAITING_APPROVAL, ChosenProfile, Chrome, ChromeMode, Desktop, Discovery, NO_DISPLAY, Say,
    dedicated_profile, launch_for_sign_in,
};
use crate::home::Home;
use crate::model::{ChromeSettings, Failure, Outcome};
use crate::plugin::Provider;

/// The steps of one run ask within this time of each other, and must not each raise Chrome's dialog again.
const REFUSAL_STANDS: Duration = ms(2000);

const AWAITING_SIGN_IN: &str =
    "waiting for you to sign in, and then quit the Chrome that `tabcouncil login` opened";

/// One Chrome, and our tabs in it.
#[derive(Clone)]
pub struct Link {
    pub chrome: Chrome,
    pub tabs: Tabs,
    pub page_copies: PathBuf,
}

/// Held while connecting. It keeps the last failure, and until when that answers for those who come after.
type Turnstile = Arc<tokio::sync::Mutex<Option<(Instant, String)>>>;

#[derive(Clone)]
pub struct Chats(Arc<Shared>);

struct Shared {
    ledger: Arc<Ledger>,
    page_copies: PathBuf,
    desktop_file: PathBuf,
    /// Shared by all that connect or have a prompt under way, and taken alone to restart our Chrome.
    restart_lock: tokio::sync::RwLock<()>,
    links: Mutex<HashMap<ChromeSettings, Arc<Link>>>,
    turnstiles: Mutex<HashMap<String, Turnstile>>,
}

#[derive(Clone)]
pub struct Session {
    chats: Chats,
    pub(super) settings: ChromeSettings,
    pub(super) link: Arc<Link>,
}

impl Chats {
    pub fn new(home: &Home) -> Self {
        let ledger = Arc::new(Ledger::new(home.tab_ledger()));
        Self(Arc::new(Shared {
            ledger,
            page_copies: home.page_copies(),
            desktop_file: home.desktop(),
            restart_lock: Default::default(),
            links: Mutex::default(),
            turnstiles: Mutex::default(),
        }))
    }

    pub async fn connect(&self, settings: &ChromeSettings, say: Say<'_>) -> Result<Session, Failure> {
        Ok(self.connect_and_hold(settings, say).await?.0)
    }

    /// Our Chrome is not restarted while the guard lives.
    async fn connect_and_hold(
        &self,
        settings: &ChromeSettings,
        say: Say<'_>,
    ) -> Result<(Session, RwLockReadGuard<'_, ()>), Failure> {
        let guard = self.0.restart_lock.try_read();
        let guard = match guard {
            Ok(guard) => guard,
            Err(_) => {
                say(AWAITING_SIGN_IN.into());
                self.0.restart_lock.read().await
            }
        };
        Ok((self.session(settings, say).await?, guard))
    }

    async fn session(&self, settings: &ChromeSettings, say: Say<'_>) -> Result<Session, Failure> {
        let link = match self.open_link(settings, None) {
            Some(link) => link,
            None => self.dial(settings, say).await.map_err(|why| Failure::new(Outcome::BrowserLost, why))?,
        };
        Ok(Session { chats: self.clone(), settings: settings.clone(), link })
    }

    /// The open link that these settings have used, or the one to the Chrome that `key` names.
    fn open_link(&self, settings: &ChromeSettings, key: Option<&str>) -> Option<Arc<Link>> {
        let mut links = self.0.links.lock();
        links.retain(|_, link| link.chrome.cdp.is_open());
        if let Some(link) = links.get(settings) {
            return Some(link.clone());
        }
        let shared = links.values().find(|link| Some(link.chrome.key()) == key)?;
        let link = Arc::new(Link {
            tabs: shared.tabs.keeping_to(ChosenProfile::of(settings)),
            ..Link::clone(shared)
        });
        links.insert(settings.clone(), link.clone());
        Some(link)
    }

    /// Swaps our Chrome, once no prompt is under way, for one with no debugging that shows `urls`. Runs wait until
    /// the person has quit that one. Returns its process, if it can be asked to quit.
    pub async fn open_for_sign_in(
        &self,
        settings: &ChromeSettings,
        urls: Vec<String>,
        say: Say<'_>,
    ) -> Result<Option<u32>, String> {
        let (profile, desktop) = (dedicated_profile(settings), Desktop::find(&self.0.desktop_file).await);
        if ChromeMode::SignIn.is_running(&profile) {
            return Ok(None);
        }
        if !desktop.has_display() {
            return Err(NO_DISPLAY.into());
        }
        if self.0.restart_lock.try_write().is_err() {
            say("waiting for the prompts that are under way to be answered".into());
        }
        let _alone = self.0.restart_lock.write().await;
        if Discovery::search(settings).await.found_ours() {
            let link = self.session(settings, say).await.map_err(|failure| failure.detail)?.link;
            if !link.chrome.quit(&profile).await {
                return Err(
                    "tabcouncil's Chrome does not quit; close its windows, then run `tabcouncil login`"
                        .into(),
                );
            }
        }
        launch_for_sign_in(settings, &desktop, urls).await
    }

    async fn dial(&self, settings: &ChromeSettings, say: Say<'_>) -> Result<Arc<Link>, String> {
        let asked_at = Instant::now();
        if let Some(profile) = profile_in_sign_in(settings) {
            say(AWAITING_SIGN_IN.into());
            ChromeMode::SignIn.ended(&profile).await;
        }
        let discovery = Discovery::search(settings).await;
        let (key, asks_person) = (discovery.key().map(String::from), discovery.asks_person());
        let name = key
            .clone()
            .or(settings.endpoint.clone())
            .unwrap_or_else(|| settings.profile.display().to_string());
        let turnstile = self.0.turnstiles.lock().entry(name).or_default().clone();
        if asks_person && turnstile.try_lock().is_err() {
            say(AWAITING_APPROVAL.into());
        }
        let mut last_failure = turnstile.lock().await;
        if let Some(link) = self.open_link(settings, key.as_deref()) {
            return Ok(link);
        }
        if let Some((_, why)) = last_failure.as_ref().filter(|(until, _)| asked_at <= *until) {
            return Err(why.clone());
        }
        let chrome =
            discovery.connect_or_start(settings, &self.0.desktop_file, say).await.inspect_err(|why| {
                let until = Instant::now() + if asks_person { REFUSAL_STANDS } else { Duration::ZERO };
                *last_failure = Some((until, why.clone()));
            })?;
        let open_tabs = chrome.cdp.tabs().await.map_err(|error| error.to_string())?;
        // Another caller may have found the Chrome that we were starting.
        Ok(self.open_link(settings, Some(chrome.key())).unwrap_or_else(|| {
            let link = Arc::new(Link {
                page_copies: self.0.page_copies.clone(),
                tabs: Tabs::adopt(&chrome, self.0.ledger.clone(), open_tabs)
                    .keeping_to(ChosenProfile::of(settings)),
                chrome,
            });
            self.0.links.lock().insert(settings.clone(), link.clone());
            link
        }))
    }

    /// For a command by which the person asks to try again, however soon after a refusal.
    pub fn forget_refusals(&self) {
        for mut last_failure in
            self.0.turnstiles.lock().values().filter_map(|turnstile| turnstile.try_lock().ok())
        {
            *last_failure = None;
        }
    }

    fn links(&self) -> Vec<Arc<Link>> {
        self.0.links.lock().values().filter(|link| link.chrome.cdp.is_open()).cloned().collect()
    }

    /// While it does, the host should stay, or the person would be asked again.
    pub fn holds_approved_connection(&self) -> bool {
        self.links().iter().any(|link| link.chrome.was_approved())
    }

    /// Frees the tab that was kept for this bookmark, now or when its Chrome is next connected.
    pub async fn release(&self, bookmark: &Bookmark) {
        let Some(visit) = &bookmark.visit else { return };
        self.0.ledger.release(visit);
        for link in self.links() {
            link.tabs.release(visit).await;
        }
    }

    /// Closes our tabs, but for those that hold something to recover or that wait for the person.
    pub async fn shut_down(&self) {
        for link in self.links() {
            link.tabs.close_spare().await;
        }
    }
}

/// Our profile, if these settings would use it and the person has it open to sign in.
pub fn profile_in_sign_in(settings: &ChromeSettings) -> Option<PathBuf> {
    let profile = Discovery::advice(settings).is_none().then(|| dedicated_profile(settings))?;
    ChromeMode::SignIn.is_running(&profile).then_some(profile)
}

impl Session {
    /// The same for every session on one Chrome.
    pub fn key(&self) -> &str {
        self.link.chrome.key()
    }

    pub fn chrome(&self) -> &Chrome {
        &self.link.chrome
    }

    /// The caller holds the provider's lease.
    pub async fn exchange(&self, mut request: Exchange) -> Result<Answer, Failure> {
        let stopwatch = Stopwatch::start();
        let say = |text| request.observer.progress(text, false);
        let connected = bounded(&request, self.chats.connect_and_hold(&self.settings, &say)).await;
        let (Session { link, .. }, _no_restart) =
            connected.map_err(|failure| unopened(failure, &request.place))?;
        let Setback { failure, bookmark } = match exchange::run(&link, &request, stopwatch).await {
            Ok(answer) => return Ok(answer),
            Err(setback) => *setback,
        };
        // If only the connection was lost, the tab is still writing the answer.
        let Some(bookmark) = bookmark.filter(|_| !link.chrome.cdp.is_open() && !link.chrome.was_approved())
        else {
            return Err(failure);
        };
        let Some(link) =
            self.reconnect().await.filter(|link| bookmark.visit.iter().any(|visit| link.tabs.holds(visit)))
        else {
            return Err(failure);
        };
        request.place = Place::Recover(bookmark);
        let recovered = exchange::run(&link, &request, Stopwatch::start()).await;
        recovered
            .map_err(|again| Failure { partial: again.failure.partial.or(failure.partial), ..again.failure })
    }

    async fn reconnect(&self) -> Option<Arc<Link>> {
        Discovery::search(&self.settings).await.key().filter(|key| *key == self.key())?;
        Some(self.chats.session(&self.settings, &|_| ()).await.ok()?.link)
    }

    /// Gets a new chat ready in the background, unless one is. It never sends.
    pub fn warm(&self, provider: Arc<Provider>) {
        self.link.tabs.warm(provider);
    }
}
