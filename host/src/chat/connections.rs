//! The host's connections to Chrome: one for each browser, made on first use and again after a loss.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::RwLockReadGuard;
use tokio::time::Instant;

use super::controls::ledger::{SettingsLedger, SiteLedger};
use super::tabs::{TabLedger, TabPool};
use super::timer::ms;
use crate::browser::{
    AWAITING_APPROVAL, ChosenProfile, Chrome, ChromeMode, Desktop, Discovery, NO_DISPLAY, Say,
    dedicated_profile, launch_for_sign_in,
};
use crate::home::Home;
use crate::model::{ChromeSettings, Failure, Outcome};

/// The steps of one run ask within this time of each other, and must not each raise Chrome's dialog again.
const REFUSAL_STANDS: Duration = ms(2000);

const AWAITING_SIGN_IN: &str =
    "waiting for you to sign in, and then quit the Chrome that `tabcouncil login` opened";

/// One Chrome, and our tabs in it.
#[derive(Clone)]
pub struct ChromeLink {
    pub chrome: Chrome,
    pub tabs: TabPool,
    pub page_copies: PathBuf,
    settings: ChromeSettings,
    changed_settings: Arc<SettingsLedger>,
}

impl ChromeLink {
    /// What we have changed of the person's settings on a site.
    pub fn changes(&self, provider: &str) -> SiteLedger {
        self.changed_settings.site(&self.settings, provider)
    }
}

/// Held while connecting. It keeps the last failure, and until when later callers are given that failure too.
type ConnectLock = Arc<tokio::sync::Mutex<Option<(Instant, String)>>>;

pub struct Connections {
    pub ledger: Arc<TabLedger>,
    pub changed_settings: Arc<SettingsLedger>,
    page_copies: PathBuf,
    desktop_file: PathBuf,
    /// Shared by all that connect or have a prompt under way, and taken alone to restart our Chrome.
    restart_lock: tokio::sync::RwLock<()>,
    links: Mutex<HashMap<ChromeSettings, Arc<ChromeLink>>>,
    connect_locks: Mutex<HashMap<String, ConnectLock>>,
}

impl Connections {
    pub fn new(home: &Home) -> Self {
        Self {
            ledger: Arc::new(TabLedger::new(home.tab_ledger())),
            changed_settings: Arc::new(SettingsLedger::new(home.settings_ledger())),
            page_copies: home.page_copies(),
            desktop_file: home.desktop(),
            restart_lock: Default::default(),
            links: Mutex::default(),
            connect_locks: Mutex::default(),
        }
    }

    /// Our Chrome is not restarted while the guard lives. There is none for settings that insist on another Chrome.
    pub async fn connect_and_hold(
        &self,
        settings: &ChromeSettings,
        say: Say<'_>,
    ) -> Result<(Arc<ChromeLink>, Option<RwLockReadGuard<'_, ()>>), Failure> {
        let guard = match self.restart_lock.try_read() {
            _ if Discovery::advice(settings).is_some() => None,
            Ok(guard) => Some(guard),
            Err(_) => {
                say("waiting for tabcouncil's Chrome to restart for a sign-in".into());
                Some(self.restart_lock.read().await)
            }
        };
        Ok((self.connect(settings, say).await?, guard))
    }

    pub async fn connect(&self, settings: &ChromeSettings, say: Say<'_>) -> Result<Arc<ChromeLink>, Failure> {
        match self.open_link(settings, None) {
            Some(link) => Ok(link),
            None => {
                self.connect_anew(settings, say).await.map_err(|why| Failure::new(Outcome::BrowserLost, why))
            }
        }
    }

    /// The open link that these settings have used, or the one to the Chrome that `key` names.
    fn open_link(&self, settings: &ChromeSettings, key: Option<&str>) -> Option<Arc<ChromeLink>> {
        let mut links = self.links.lock();
        links.retain(|_, link| link.chrome.cdp.is_open());
        if let Some(link) = links.get(settings) {
            return Some(link.clone());
        }
        let shared = links.values().find(|link| Some(link.chrome.key()) == key)?;
        let link = Arc::new(ChromeLink {
            tabs: shared.tabs.in_profile(ChosenProfile::of(settings)),
            settings: settings.clone(),
            ..ChromeLink::clone(shared)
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
        let (profile, desktop) = (dedicated_profile(settings), Desktop::find(&self.desktop_file).await);
        if ChromeMode::SignIn.is_running(&profile) {
            return Ok(None);
        }
        if !desktop.has_display() {
            return Err(NO_DISPLAY.into());
        }
        if self.restart_lock.try_write().is_err() {
            say("waiting for the prompts that are under way to be answered".into());
        }
        let _alone = self.restart_lock.write().await;
        if Discovery::search(settings).await.found_ours() {
            let link = self.connect(settings, say).await.map_err(|failure| failure.detail)?;
            if !link.chrome.quit(&profile).await {
                return Err(
                    "tabcouncil's Chrome does not quit; close its windows, then run `tabcouncil login`"
                        .into(),
                );
            }
        }
        launch_for_sign_in(settings, &desktop, urls).await
    }

    async fn connect_anew(&self, settings: &ChromeSettings, say: Say<'_>) -> Result<Arc<ChromeLink>, String> {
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
        let connect_lock = self.connect_locks.lock().entry(name).or_default().clone();
        if asks_person && connect_lock.try_lock().is_err() {
            say(AWAITING_APPROVAL.into());
        }
        let mut last_failure = connect_lock.lock().await;
        if let Some(link) = self.open_link(settings, key.as_deref()) {
            return Ok(link);
        }
        if let Some((_, why)) = last_failure.as_ref().filter(|(until, _)| asked_at <= *until) {
            return Err(why.clone());
        }
        let chrome =
            discovery.connect_or_start(settings, &self.desktop_file, say).await.inspect_err(|why| {
                let until = Instant::now() + if asks_person { REFUSAL_STANDS } else { Duration::ZERO };
                *last_failure = Some((until, why.clone()));
            })?;
        let left = self.ledger.left_in(&chrome).await.map_err(|error| error.to_string())?;
        // Another caller may have found the Chrome that we were starting.
        Ok(self.open_link(settings, Some(chrome.key())).unwrap_or_else(|| {
            let link = Arc::new(ChromeLink {
                page_copies: self.page_copies.clone(),
                settings: settings.clone(),
                changed_settings: self.changed_settings.clone(),
                tabs: TabPool::adopt(&chrome, self.ledger.clone(), left)
                    .in_profile(ChosenProfile::of(settings)),
                chrome,
            });
            self.links.lock().insert(settings.clone(), link.clone());
            link
        }))
    }

    pub fn forget_refusals(&self) {
        for mut last_failure in self.connect_locks.lock().values().filter_map(|lock| lock.try_lock().ok()) {
            *last_failure = None;
        }
    }

    pub fn links(&self) -> Vec<Arc<ChromeLink>> {
        self.links.lock().values().filter(|link| link.chrome.cdp.is_open()).cloned().collect()
    }
}

/// Our profile, if these settings would use it and the person has it open to sign in.
pub fn profile_in_sign_in(settings: &ChromeSettings) -> Option<PathBuf> {
    let profile = Discovery::advice(settings).is_none().then(|| dedicated_profile(settings))?;
    ChromeMode::SignIn.is_running(&profile).then_some(profile)
}
