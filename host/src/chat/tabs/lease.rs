//! The use of one tab, and what becomes of the tab afterwards.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::ledger::{Entry, Purpose};
use super::{Slot, State, Tabs, Visit};
use crate::browser::{BrowserError, Tab};
use crate::chat::clock::ms;
use crate::chat::obstacles::{Way, way_to_editor};
use crate::chat::page::Page;
use crate::chat::script::SCRIPT;
use crate::model::{Failure, Site};
use crate::plugin::Provider;

const WARMING_DEADLINE: Duration = ms(40_000);
/// A provider that serves several steps at once keeps its extra tabs this long.
const SURPLUS_STAYS: Duration = ms(3000);

/// What a tab holds when it is taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    New,
    Used,
    /// The chat of the bookmark that was asked for.
    Wanted,
    /// An empty chat, loaded from `url`.
    Ready {
        url: String,
    },
    /// The same, loaded a moment ago and perhaps still starting.
    Loading {
        url: String,
    },
}

pub enum Leave {
    /// Spare, as it stands.
    As(Found),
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
    HandOver,
    Close,
    /// The person's from now on.
    Disown,
}

/// The tab goes back to the pool when this is dropped.
pub struct Lease {
    tabs: Tabs,
    entry: Entry,
    attached: Option<Tab>,
    pub found: Found,
    site: Site,
    leave: Option<Leave>,
}

impl Lease {
    pub(super) fn new(tabs: &Tabs, slot: &Slot, found: Found, site: &Site) -> Self {
        let (entry, attached) = (slot.entry.clone(), slot.attached.clone());
        Self { tabs: tabs.clone(), entry, attached, found, site: site.clone(), leave: None }
    }

    pub(super) async fn is_still_ours(&self) -> bool {
        let url = match &self.attached {
            Some(tab) if tab.loss().is_none() => Some(tab.url()),
            _ => self.tabs.0.cdp.tab_url(&self.entry.tab).await,
        };
        url.is_some_and(|url| self.entry.is_still_ours(&url))
    }

    pub async fn attach(&mut self) -> Result<Tab, BrowserError> {
        // While it is in use the tab moves as the site pleases, and a host that finds it so must not take it for the person's.
        let mut entry = Entry::new(self.entry.tab.clone(), &self.site);
        entry.profile.clone_from(&self.entry.profile);
        if self.found == Found::Wanted {
            (entry.purpose, entry.visit) = (self.entry.purpose, self.entry.visit);
        }
        self.record(entry);
        let tab = match self.attached.take() {
            Some(tab) => tab,
            None => Tab::attach(&self.tabs.0.cdp, &self.entry.tab, SCRIPT).await?,
        };
        Ok(self.attached.insert(tab).clone())
    }

    /// Notes that the tab holds a prompt, so that no later host takes it for a spare one.
    pub fn pin(&mut self) -> Visit {
        let visit = if self.entry.visit == 0 {
            getrandom::u32().map_or(1, |random| u64::from(random) + 1)
        } else {
            self.entry.visit
        };
        let mut entry = self.entry.clone();
        (entry.purpose, entry.visit) = (Purpose::InFlight, visit);
        self.record(entry);
        Visit { tab: self.entry.tab.clone(), number: visit }
    }

    fn record(&mut self, entry: Entry) {
        self.tabs.edit_slot(&entry.tab, |slot| slot.entry = entry.clone());
        self.entry = entry;
    }

    pub fn leave(&mut self, leave: Leave) {
        self.leave = Some(leave);
    }

    fn put_back(&mut self, purpose: Purpose, found: Found) {
        let mut entry = self.entry.clone();
        (entry.purpose, entry.since) = (purpose, SystemTime::now());
        entry.left_at = self.attached.as_ref().map(Tab::url).or(entry.left_at);
        self.entry = entry.clone();
        let (state, attached) = (State::Idle(found), self.attached.take());
        self.tabs.edit_slot(&self.entry.tab, |slot| *slot = Slot { entry, state, attached });
    }

    fn close(&mut self) {
        self.entry.left_at = self.attached.as_ref().map(Tab::url).or(self.entry.left_at.take());
        self.tabs.edit_slot(&self.entry.tab, |slot| slot.state = State::Closing);
        tokio::spawn(self.tabs.clone().close(self.entry.clone()));
    }

    /// The person may be typing in the tab that was handed over first, so that one stays.
    fn hand_over(&mut self) {
        let is_handed = |slot: &Slot| {
            slot.entry.provider == self.entry.provider && slot.entry.purpose == Purpose::HandedOver
        };
        let is_open = |slot: &Slot| slot.attached.as_ref().is_none_or(|tab| tab.loss().is_none());
        let has_one = self.tabs.0.slots.lock().iter().any(|slot| is_handed(slot) && is_open(slot));
        if has_one { self.close() } else { self.put_back(Purpose::HandedOver, Found::Used) }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if tokio::runtime::Handle::try_current().is_err() {
            return;
        }
        let tabs = self.tabs.clone();
        let is_lost = self.attached.as_ref().is_some_and(|tab| tab.loss().is_some());
        let unsaid =
            if self.entry.purpose == Purpose::Spare { Leave::Used } else { Leave::Keep { spare: None } };
        match self.leave.take().unwrap_or(unsaid) {
            Leave::Disown => {
                self.attached.iter().for_each(Tab::detach);
                tabs.forget(&self.entry.tab);
            }
            Leave::Close => self.close(),
            _ if is_lost => self.close(),
            Leave::HandOver => self.hand_over(),
            Leave::As(found) => self.put_back(Purpose::Spare, found),
            Leave::Used => {
                self.put_back(Purpose::Spare, Found::Used);
                tokio::spawn(tabs.clone().tidy(None, Duration::ZERO));
            }
            Leave::Renew { provider, pause } => {
                self.put_back(Purpose::Spare, Found::Used);
                tokio::spawn(tabs.clone().tidy(Some((provider, self.entry.clone())), pause));
            }
            Leave::Keep { spare } => {
                self.put_back(Purpose::Kept, Found::Used);
                tabs.trim(false);
                tokio::spawn(
                    tabs.clone().tidy(spare.map(|provider| (provider, self.entry.clone())), ms(400)),
                );
            }
        }
        tabs.0.returned.notify_waiters();
    }
}

impl Tabs {
    /// After an answer, unless its tab has been taken again, gets a new chat ready. Then closes what is surplus.
    async fn tidy(self, answered: Option<(Arc<Provider>, Entry)>, pause: Duration) {
        sleep(pause).await;
        if let Some((provider, left)) = answered {
            if self.0.slots.lock().iter().any(|slot| slot.is_idle() && slot.entry == left) {
                self.warm(provider);
            }
            // The site has answered, so it no longer waits for the person.
            self.close_idle(|entry| entry.provider == left.provider && entry.purpose == Purpose::HandedOver)
                .await;
        }
        sleep(SURPLUS_STAYS).await;
        self.trim(true);
    }

    /// Gets a new chat ready in the background, unless the provider has one or is in use.
    pub fn warm(&self, provider: Arc<Provider>) {
        let (site, hurry) = (provider.site(), CancellationToken::new());
        let mut opening = self.0.opening.lock();
        let mut slots = self.0.slots.lock();
        let is_served = |slot: &Slot| match &slot.state {
            State::Idle(Found::Used) | State::Closing => false,
            _ => slot.entry.provider == site.name,
        };
        if slots.iter().any(is_served) || opening.iter().any(|(name, _)| *name == site.name) {
            return;
        }
        let used = slots.iter_mut().find(|slot| slot.is_idle() && self.is_spare_of(slot, site)).map(|slot| {
            slot.state = State::Warming(hurry.clone());
            Lease::new(self, slot, Found::Used, site)
        });
        if used.is_none() {
            opening.push((site.name.clone(), hurry.clone()));
        }
        tokio::spawn(self.clone().make_ready(used, provider, hurry));
    }

    async fn make_ready(self, used: Option<Lease>, provider: Arc<Provider>, hurry: CancellationToken) {
        let site = provider.site();
        let lease = match used {
            Some(lease) => Ok(lease),
            None => {
                let opened = self.open(site, State::Warming(hurry.clone())).await;
                self.0.opening.lock().retain(|(name, _)| *name != site.name);
                self.0.returned.notify_waiters();
                opened
            }
        };
        let Ok(mut lease) = lease else { return };
        if !lease.is_still_ours().await {
            return lease.leave(Leave::Disown);
        }
        let loaded = timeout(WARMING_DEADLINE, load_new_chat(&mut lease, &provider, &hurry)).await;
        lease.leave(match loaded {
            Ok(Ok(found)) => Leave::As(found),
            Ok(Err(_)) => Leave::As(Found::Used),
            Err(_) => Leave::Close,
        });
    }
}

/// It only looks: no key is pressed, and no dialog is closed.
async fn load_new_chat(
    lease: &mut Lease,
    provider: &Arc<Provider>,
    hurry: &CancellationToken,
) -> Result<Found, Failure> {
    let url = provider.site().start_url.clone();
    let mut page = Page::new(lease.attach().await?, provider.clone(), true);
    page.load(&url).await?;
    let way = tokio::select! {
        way = page.until(way_to_editor) => way?,
        () = hurry.cancelled() => return Ok(Found::Loading { url }),
    };
    Ok(if matches!(way, Way::Clear) && page.seen.is_blank() { Found::Ready { url } } else { Found::Used })
}
