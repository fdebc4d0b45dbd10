//! What the rest of the host calls: [`Chats`] for all browsers, and a [`ChatSession`] for one.

use std::sync::Arc;

use super::bookmark::Bookmark;
use super::connections::{ChromeLink, Connections};
use super::controls::listing::{self, AccountControls};
use super::controls::restore;
use super::exchange::{self, FailedExchange, within_deadline, without_page};
use super::probe::{self, Readiness, Survey};
use super::request::{ChatAnswer, ChatTarget, ExchangeRequest};
use super::stopwatch::Stopwatch;
use super::tabs;
use crate::browser::{ChosenProfile, Chrome, Discovery, ProfilePath, Say};
use crate::home::Home;
use crate::model::{ChromeSettings, Failure};
use crate::plugin::{Provider, Registry};

#[derive(Clone)]
pub struct Chats {
    connections: Arc<Connections>,
}

#[derive(Clone)]
pub struct ChatSession {
    connections: Arc<Connections>,
    settings: ChromeSettings,
    link: Arc<ChromeLink>,
}

impl Chats {
    pub fn new(home: &Home) -> Self {
        Self { connections: Arc::new(Connections::new(home)) }
    }

    pub async fn connect(&self, settings: &ChromeSettings, say: Say<'_>) -> Result<ChatSession, Failure> {
        let (link, _) = self.connections.connect_and_hold(settings, say).await?;
        Ok(ChatSession { connections: self.connections.clone(), settings: settings.clone(), link })
    }

    /// Restarts our Chrome without debugging, for the person to sign in. Returns its process, if it can be asked to quit.
    pub async fn open_for_sign_in(
        &self,
        settings: &ChromeSettings,
        urls: Vec<String>,
        say: Say<'_>,
    ) -> Result<Option<u32>, String> {
        self.connections.open_for_sign_in(settings, urls, say).await
    }

    /// For a command by which the person asks to try again, however soon after a refusal.
    pub fn forget_refusals(&self) {
        self.connections.forget_refusals();
    }

    /// While it does, the host should stay, or the person would be asked again.
    pub fn holds_approved_connection(&self) -> bool {
        self.connections.links().iter().any(|link| link.chrome.was_approved())
    }

    /// Frees the tab that was kept for this bookmark, now or when its Chrome is next connected.
    pub async fn release(&self, bookmark: &Bookmark) {
        let Some(visit) = &bookmark.visit else { return };
        self.connections.ledger.release(visit);
        for link in self.connections.links() {
            link.tabs.release(visit).await;
        }
    }

    pub fn has_changed_settings(&self) -> bool {
        !self.connections.changed_settings.changed_sites().is_empty()
    }

    /// Puts back the settings that an earlier host changed, in each Chrome that is running and asks the person nothing.
    /// Any others go back when their site is next used.
    pub async fn restore_settings(&self, registry: &Registry) {
        for site in self.connections.changed_settings.changed_sites() {
            let found = Discovery::search(&site.chrome).await;
            if found.key().is_some()
                && !found.asks_person()
                && let Ok(link) = self.connections.connect(&site.chrome, &|_| ()).await
                && let Ok(provider) = registry.provider(&site.provider).await
            {
                restore::leftovers(&link, &provider).await;
            }
        }
    }

    /// Closes our tabs, but for those that hold something to recover or that wait for the person.
    pub async fn shut_down(&self) {
        for link in self.connections.links() {
            link.tabs.close_spare().await;
        }
    }
}

impl ChatSession {
    /// The same for every session on one Chrome.
    pub fn key(&self) -> &str {
        self.link.chrome.key()
    }

    pub fn chrome(&self) -> &Chrome {
        &self.link.chrome
    }

    /// The caller holds the provider's lease.
    pub async fn exchange(&self, mut request: ExchangeRequest) -> Result<ChatAnswer, Failure> {
        let stopwatch = Stopwatch::start();
        let say = |text| request.observer.progress(text, false);
        let connected =
            within_deadline(&request, self.connections.connect_and_hold(&self.settings, &say)).await;
        let (link, _no_restart) = connected.map_err(|failure| without_page(failure, &request.place))?;
        let FailedExchange { failure, bookmark } = match exchange::run(&link, &request, stopwatch).await {
            Ok(answer) => return Ok(answer),
            Err(failed) => *failed,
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
        request.place = ChatTarget::Recover(bookmark);
        let recovered = exchange::run(&link, &request, Stopwatch::start()).await;
        recovered
            .map_err(|again| Failure { partial: again.failure.partial.or(failure.partial), ..again.failure })
    }

    async fn reconnect(&self) -> Option<Arc<ChromeLink>> {
        Discovery::search(&self.settings).await.key().filter(|key| *key == self.key())?;
        self.connections.connect(&self.settings, &|_| ()).await.ok()
    }

    /// Gets a new chat ready in the background, unless one is. It never sends.
    pub fn warm(&self, provider: Arc<Provider>) {
        tabs::warm(&self.link.tabs, provider);
    }

    /// Loads the site afresh and waits for its editor.
    pub async fn probe(&self, provider: &Arc<Provider>) -> Result<Readiness, Failure> {
        probe::readiness(&self.link, provider).await
    }

    /// The models and modes that the account can choose. Nothing is changed.
    pub async fn controls(&self, provider: &Arc<Provider>) -> Result<AccountControls, Failure> {
        Box::pin(listing::run(&self.link, provider)).await
    }

    /// Surveys the site's start page, also when its editor cannot be found.
    pub async fn survey(&self, provider: &Arc<Provider>) -> Result<Survey, Failure> {
        probe::survey_start_page(&self.link, provider).await
    }

    /// Shows the site to the person, in a tab that is theirs. This is the only thing that takes their focus.
    pub async fn show(&self, provider: &Provider) -> Result<(), Failure> {
        let (cdp, site) = (&self.link.chrome.cdp, provider.site());
        // A spare tab would go on showing the site as it was before the sign-in.
        self.link.tabs.close_spare_of(&site.name).await;
        if let Some(waiting) = self.link.tabs.give_away(&site.name)
            && cdp.raise_tab(&waiting).await.is_ok()
        {
            return Ok(());
        }
        if let Some(chosen) = ChosenProfile::of(&self.settings) {
            chosen.check(&self.current_profile().await?)?;
        }
        cdp.open_tab(&site.start_url, true).await?;
        Ok(())
    }

    pub async fn current_profile(&self) -> Result<ProfilePath, Failure> {
        Ok(self.link.tabs.current_profile().await?)
    }
}
