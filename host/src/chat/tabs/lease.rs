//! The use of one tab, and what becomes of the tab afterwards.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::ledger::{LedgerEntry, TabPurpose};
use super::pool::{Slot, SlotState, TabContent, TabPool, TabSource};
use crate::browser::{BrowserError, Tab};
use crate::chat::blockers::{EditorAccess, editor_access};
use crate::chat::bookmark::TabVisit;
use crate::chat::page::ChatPage;
use crate::chat::script::SCRIPT;
use crate::chat::timer::ms;
use crate::model::{Failure, Site};
use crate::plugin::Provider;

/// Longer than the wait for an editor, so only a tab that has hung runs into it.
const WARMING_DEADLINE: Duration = ms(40_000);
/// A provider that serves several steps at once keeps its extra tabs this long, since a run's next steps follow at once.
const SURPLUS_STAYS: Duration = ms(3000);
/// A role may ask again at once in the tab that was kept, and then no spare one is needed yet.
const BEFORE_SPARE: Duration = ms(400);

/// What becomes of a tab when its lease ends.
pub enum AfterUse {
    /// Spare, as it stands.
    As(TabContent),
    /// Spare, and to be loaded again by whoever next needs it.
    Used,
    /// Spare, and on a new chat after the pause.
    Renew {
        provider: Arc<Provider>,
        pause: Duration,
    },
    /// Holding its chat. With `spare`, another tab is made ready in its place.
    Keep {
        spare: Option<Arc<Provider>>,
    },
    /// Left open for the person to sign in or pass a check.
    HandOver,
    Close,
    /// The person's from now on.
    Disown,
}

/// The tab goes back to the pool when this is dropped.
pub struct TabLease {
    tabs: TabPool,
    entry: LedgerEntry,
    attached: Option<Tab>,
    pub content: TabContent,
    site: Site,
    leave: Option<AfterUse>,
}

impl TabLease {
    /// The tab of `wanted` if it has not been used since, or else a spare one of the site's, or else a new one.
    pub async fn take(tabs: &TabPool, site: &Site, wanted: Option<&TabVisit>) -> Result<Self, BrowserError> {
        loop {
            let returned = tabs.shared.returned.notified();
            match tabs.choose(site, wanted) {
                TabSource::Taken(slot, content) => {
                    let mut lease = Self::new(tabs, *slot, content, site);
                    if lease.is_still_ours().await {
                        return Ok(lease);
                    }
                    lease.leave(AfterUse::Disown);
                }
                TabSource::Busy => returned.await,
                TabSource::New => return Self::open(tabs, site, SlotState::Leased).await,
            }
        }
    }

    /// On a task of its own, so that a caller who gives up cannot leave a tab that nobody knows of.
    async fn open(tabs: &TabPool, site: &Site, state: SlotState) -> Result<Self, BrowserError> {
        let (tabs, site) = (tabs.clone(), site.clone());
        let opening = tokio::spawn(async move {
            let slot = tabs.add_tab(&site, state).await?;
            Ok(Self::new(&tabs, slot, TabContent::New, &site))
        });
        opening.await.unwrap_or(Err(BrowserError::Disconnected))
    }

    fn new(tabs: &TabPool, Slot { entry, attached, .. }: Slot, content: TabContent, site: &Site) -> Self {
        Self { tabs: tabs.clone(), entry, attached, content, site: site.clone(), leave: None }
    }

    async fn is_still_ours(&self) -> bool {
        let url = match &self.attached {
            Some(tab) if tab.loss().is_none() => Some(tab.url()),
            _ => self.tabs.shared.cdp.tab_url(&self.entry.tab).await,
        };
        url.is_some_and(|url| self.entry.is_still_ours(&url))
    }

    pub async fn attach(&mut self) -> Result<Tab, BrowserError> {
        // While it is in use the tab moves as the site pleases, and a host that finds it so must not take it for the person's.
        let mut entry = LedgerEntry::new(self.entry.tab.clone(), &self.site);
        entry.profile.clone_from(&self.entry.profile);
        if self.content == TabContent::Wanted {
            (entry.purpose, entry.visit) = (self.entry.purpose, self.entry.visit);
        }
        self.record(entry);
        let tab = match self.attached.take() {
            Some(tab) => tab,
            None => Tab::attach(&self.tabs.shared.cdp, &self.entry.tab, SCRIPT).await?,
        };
        let tab = self.attached.insert(tab).clone();
        if self.content == TabContent::Used {
            self.tabs.shared.ledger.owner.renew(&tab).await?;
        }
        Ok(tab)
    }

    /// Notes that the tab holds a prompt, so that no later host takes it for a spare one.
    pub fn pin(&mut self) -> TabVisit {
        let visit = if self.entry.visit == 0 {
            getrandom::u32().map_or(1, |random| u64::from(random) + 1)
        } else {
            self.entry.visit
        };
        let mut entry = self.entry.clone();
        (entry.purpose, entry.visit) = (TabPurpose::InFlight, visit);
        self.record(entry);
        TabVisit { tab: self.entry.tab.clone(), number: visit }
    }

    fn record(&mut self, entry: LedgerEntry) {
        self.tabs.edit_slot(&entry.tab, |slot| slot.entry = entry.clone());
        self.entry = entry;
    }

    pub fn leave(&mut self, leave: AfterUse) {
        self.leave = Some(leave);
    }

    fn put_back(&mut self, purpose: TabPurpose, content: TabContent) {
        let mut entry = self.entry.clone();
        (entry.purpose, entry.since) = (purpose, SystemTime::now());
        entry.left_at = self.attached.as_ref().map(Tab::url).or(entry.left_at);
        self.entry = entry.clone();
        let (state, attached) = (SlotState::Idle(content), self.attached.take());
        self.tabs.edit_slot(&self.entry.tab, |slot| *slot = Slot { entry, state, attached });
    }

    fn close(&mut self) {
        self.entry.left_at = self.attached.as_ref().map(Tab::url).or(self.entry.left_at.take());
        self.tabs.edit_slot(&self.entry.tab, |slot| slot.state = SlotState::Closing);
        tokio::spawn(self.tabs.clone().close(self.entry.clone()));
    }

    /// The person may be typing in the tab that was handed over first, so that one stays.
    fn hand_over(&mut self) {
        let is_handed = |slot: &Slot| {
            slot.entry.provider == self.entry.provider && slot.entry.purpose == TabPurpose::HandedOver
        };
        let is_open = |slot: &Slot| slot.attached.as_ref().is_none_or(|tab| tab.loss().is_none());
        let has_one = self.tabs.shared.slots.lock().iter().any(|slot| is_handed(slot) && is_open(slot));
        if has_one { self.close() } else { self.put_back(TabPurpose::HandedOver, TabContent::Used) }
    }
}

impl Drop for TabLease {
    fn drop(&mut self) {
        if tokio::runtime::Handle::try_current().is_err() {
            return;
        }
        let tabs = self.tabs.clone();
        let is_lost = self.attached.as_ref().is_some_and(|tab| tab.loss().is_some());
        let by_default = if self.entry.purpose == TabPurpose::Spare {
            AfterUse::Used
        } else {
            AfterUse::Keep { spare: None }
        };
        match self.leave.take().unwrap_or(by_default) {
            AfterUse::Disown => {
                self.attached.iter().for_each(Tab::detach);
                tabs.forget(&self.entry.tab);
            }
            AfterUse::Close => self.close(),
            _ if is_lost => self.close(),
            AfterUse::HandOver => self.hand_over(),
            AfterUse::As(content) => self.put_back(TabPurpose::Spare, content),
            AfterUse::Used => {
                self.put_back(TabPurpose::Spare, TabContent::Used);
                tokio::spawn(tidy(tabs.clone(), None, Duration::ZERO));
            }
            AfterUse::Renew { provider, pause } => {
                self.put_back(TabPurpose::Spare, TabContent::Used);
                tokio::spawn(tidy(tabs.clone(), Some((provider, self.entry.clone())), pause));
            }
            AfterUse::Keep { spare } => {
                self.put_back(TabPurpose::Kept, TabContent::Used);
                tabs.trim(false);
                tokio::spawn(tidy(
                    tabs.clone(),
                    spare.map(|provider| (provider, self.entry.clone())),
                    BEFORE_SPARE,
                ));
            }
        }
        tabs.shared.returned.notify_waiters();
    }
}

/// After an answer, unless its tab has been taken again, gets a new chat ready. Then closes what is surplus.
async fn tidy(tabs: TabPool, answered: Option<(Arc<Provider>, LedgerEntry)>, pause: Duration) {
    sleep(pause).await;
    if let Some((provider, left)) = answered {
        if tabs.shared.slots.lock().iter().any(|slot| slot.is_idle() && slot.entry == left) {
            warm(&tabs, provider);
        }
        // The site has answered, so it no longer waits for the person.
        tabs.close_idle(|entry| entry.provider == left.provider && entry.purpose == TabPurpose::HandedOver)
            .await;
    }
    sleep(SURPLUS_STAYS).await;
    tabs.trim(true);
}

/// Gets a new chat ready in the background, unless the provider has one or is in use.
pub fn warm(tabs: &TabPool, provider: Arc<Provider>) {
    let (site, hurry) = (provider.site(), CancellationToken::new());
    let used = match tabs.choose_to_warm(site, &hurry) {
        TabSource::Taken(slot, content) => Some(TabLease::new(tabs, *slot, content, site)),
        TabSource::New => None,
        TabSource::Busy => return,
    };
    tokio::spawn(make_ready(tabs.clone(), used, provider, hurry));
}

async fn make_ready(
    tabs: TabPool,
    used: Option<TabLease>,
    provider: Arc<Provider>,
    hurry: CancellationToken,
) {
    let site = provider.site();
    let lease = match used {
        Some(lease) => Ok(lease),
        None => {
            let opened = TabLease::open(&tabs, site, SlotState::Warming(hurry.clone())).await;
            tabs.shared.opening.lock().retain(|(name, _)| *name != site.name);
            tabs.shared.returned.notify_waiters();
            opened
        }
    };
    let Ok(mut lease) = lease else { return };
    if !lease.is_still_ours().await {
        return lease.leave(AfterUse::Disown);
    }
    let loaded = timeout(WARMING_DEADLINE, load_new_chat(&mut lease, &provider, &hurry)).await;
    lease.leave(match loaded {
        Ok(Ok(content)) => AfterUse::As(content),
        Ok(Err(_)) => AfterUse::As(TabContent::Used),
        Err(_) => AfterUse::Close,
    });
}

/// It only looks: no key is pressed, and no dialog is closed.
async fn load_new_chat(
    lease: &mut TabLease,
    provider: &Arc<Provider>,
    hurry: &CancellationToken,
) -> Result<TabContent, Failure> {
    let url = provider.site().start_url.clone();
    let mut page = ChatPage::new(lease.attach().await?, provider.clone(), true);
    page.load(&url).await?;
    let access = tokio::select! {
        access = page.until(editor_access) => access?,
        () = hurry.cancelled() => return Ok(TabContent::Loading { url }),
    };
    Ok(if matches!(access, EditorAccess::Clear) && page.state.is_blank() {
        TabContent::Ready { url }
    } else {
        TabContent::Used
    })
}
