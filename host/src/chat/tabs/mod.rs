//! Our tabs in one Chrome: about one for each provider, and a few that hold something to recover. Each has one user at
//! a time.

mod lease;
mod ledger;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

pub use lease::{Found, Lease, Leave};
pub use ledger::Ledger;
use ledger::{Entry, Purpose};

use crate::browser::{BrowserError, Cdp, ChosenProfile, Chrome, ProfilePath, Profiles, Tab, TabId};
use crate::model::Site;

const MOST_KEPT: usize = 4;
const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);
/// The runs that a dead host had in flight are taken up well within this.
const RECLAIMED_WITHIN: Duration = Duration::from_secs(10 * 60);
/// A page that has waited longer than this may have an expired session or an old build.
const READY_FOR: Duration = Duration::from_secs(30 * 60);

/// One use of one tab.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Visit {
    tab: TabId,
    number: u64,
}

enum State {
    Idle(Found),
    Leased,
    /// A new chat is being loaded. Cancelling asks for the tab as it is.
    Warming(CancellationToken),
    Closing,
}

struct Slot {
    entry: Entry,
    state: State,
    attached: Option<Tab>,
}

impl Slot {
    fn is_idle(&self) -> bool {
        matches!(self.state, State::Idle(_))
    }
}

/// The pool of one Chrome, and the profile to which this user of it keeps.
#[derive(Clone)]
pub struct Tabs(Arc<Pool>, Option<ChosenProfile>);

struct Pool {
    cdp: Cdp,
    profiles: Profiles,
    key: String,
    ledger: Arc<Ledger>,
    slots: Mutex<Vec<Slot>>,
    returned: Notify,
    /// Providers whose tab is being opened by `warm`, and is in no slot yet.
    opening: Mutex<Vec<(String, CancellationToken)>>,
}

enum Choice {
    Taken(Box<Lease>),
    Wait,
    Open,
}

impl Tabs {
    /// Takes over the tabs that an earlier host left in this Chrome.
    pub fn adopt(chrome: &Chrome, ledger: Arc<Ledger>, open: Vec<(TabId, String)>) -> Self {
        let (known, blank) = (ledger.read(chrome.key()), ledger.blank_page());
        let slots = open.into_iter().filter_map(|(tab, url)| {
            let entry = known.iter().find(|entry| entry.tab == tab && entry.is_still_ours(&url)).cloned();
            let mut entry = entry.or_else(|| (url == blank).then(|| Entry::new(tab, &Site::default())))?;
            if entry.purpose == Purpose::InFlight {
                entry.since = std::time::SystemTime::now();
            }
            Some(Slot { entry, state: State::Idle(Found::Used), attached: None })
        });
        let (cdp, key, slots) = (chrome.cdp.clone(), chrome.key().into(), Mutex::new(slots.collect()));
        let pool = Pool {
            cdp,
            profiles: chrome.profiles.clone(),
            key,
            ledger,
            slots,
            returned: Notify::new(),
            opening: Mutex::default(),
        };
        let tabs = Self(Arc::new(pool), None);
        tabs.trim(true);
        tabs
    }

    pub fn keeping_to(&self, profile: Option<ChosenProfile>) -> Self {
        Self(self.0.clone(), profile)
    }

    fn chosen_path(&self) -> Option<ProfilePath> {
        self.1.as_ref().map(|chosen| chosen.path.clone())
    }

    fn is_spare_of(&self, Slot { entry, .. }: &Slot, site: &Site) -> bool {
        entry.provider == site.name && entry.purpose == Purpose::Spare && entry.profile == self.chosen_path()
    }

    /// The profile in which Chrome would open a tab now.
    pub async fn current_profile(&self) -> Result<ProfilePath, BrowserError> {
        let (Pool { cdp, profiles, .. }, blank) = (&*self.0, self.0.ledger.blank_page());
        let tab = cdp.open_tab(&blank, false).await?;
        let profile = profiles.of_tab(cdp, &tab, &blank).await;
        cdp.close_tab(&tab).await;
        profile
    }

    /// Opens a blank tab, and closes it again unless it is in the chosen profile.
    async fn open_blank(&self) -> Result<TabId, BrowserError> {
        let (Pool { cdp, profiles, .. }, blank) = (&*self.0, self.0.ledger.blank_page());
        let tab = cdp.open_tab(&blank, false).await?;
        if let Some(chosen) = &self.1
            && let Err(error) =
                profiles.of_tab(cdp, &tab, &blank).await.and_then(|found| chosen.check(&found))
        {
            cdp.close_tab(&tab).await;
            return Err(error);
        }
        Ok(tab)
    }

    pub fn holds(&self, visit: &Visit) -> bool {
        self.0.slots.lock().iter().any(|slot| slot.entry.is(visit) && slot.is_idle())
    }

    /// The tab of `wanted` if it has not been used since, or else a spare one of the site's, or else a new one.
    pub async fn take(&self, site: &Site, wanted: Option<&Visit>) -> Result<Lease, BrowserError> {
        loop {
            let returned = self.0.returned.notified();
            match self.choose(site, wanted) {
                Choice::Taken(mut lease) => match lease.is_still_ours().await {
                    true => return Ok(*lease),
                    false => lease.leave(Leave::Disown),
                },
                Choice::Wait => returned.await,
                Choice::Open => return self.open(site, State::Leased).await,
            }
        }
    }

    fn choose(&self, site: &Site, wanted: Option<&Visit>) -> Choice {
        let opening = self.0.opening.lock();
        let mut slots = self.0.slots.lock();
        let is_wanted = |slot: &Slot| wanted.is_some_and(|visit| slot.entry.is(visit));
        let rank = |slot: &Slot| match &slot.state {
            State::Idle(_) if is_wanted(slot) => Some(0),
            _ if !self.is_spare_of(slot, site) => None,
            State::Idle(Found::Ready { .. } | Found::Loading { .. }) => Some(1),
            State::Warming(_) => Some(2),
            State::Idle(_) => Some(3),
            State::Leased | State::Closing => None,
        };
        let Some(slot) = slots.iter_mut().filter(|slot| rank(slot).is_some()).min_by_key(|slot| rank(slot))
        else {
            let coming = opening.iter().find(|(provider, _)| *provider == site.name);
            return coming.map_or(Choice::Open, |(_, hurry)| {
                hurry.cancel();
                Choice::Wait
            });
        };
        let found = match &slot.state {
            State::Warming(hurry) => {
                hurry.cancel();
                return Choice::Wait;
            }
            _ if is_wanted(slot) => Found::Wanted,
            State::Idle(found) if slot.entry.age() < READY_FOR => found.clone(),
            _ => Found::Used,
        };
        slot.state = State::Leased;
        Choice::Taken(Lease::new(self, slot, found, site).into())
    }

    /// On a task of its own, so that a caller who gives up cannot leave a tab that nobody knows of.
    async fn open(&self, site: &Site, state: State) -> Result<Lease, BrowserError> {
        let (tabs, site) = (self.clone(), site.clone());
        let opening = tokio::spawn(async move {
            let mut entry = Entry::new(tabs.open_blank().await?, &site);
            entry.profile = tabs.chosen_path();
            let slot = Slot { entry, state, attached: None };
            let lease = Lease::new(&tabs, &slot, Found::New, &site);
            tabs.edit(|slots| slots.push(slot));
            Ok(lease)
        });
        opening.await.unwrap_or(Err(BrowserError::Disconnected))
    }

    fn edit<T>(&self, change: impl FnOnce(&mut Vec<Slot>) -> T) -> T {
        let mut slots = self.0.slots.lock();
        let result = change(&mut slots);
        // After a loss, the next connection owns the ledger's entries for this Chrome.
        if self.0.cdp.is_open() {
            self.0.ledger.write(&self.0.key, slots.iter().map(|slot| slot.entry.clone()).collect());
        }
        result
    }

    fn edit_slot(&self, tab: &TabId, change: impl FnOnce(&mut Slot)) {
        self.edit(|slots| slots.iter_mut().find(|slot| slot.entry.tab == *tab).map(change));
    }

    /// Closes kept tabs that are too many or too old and, with `spares`, each provider's spare tabs but one.
    fn trim(&self, spares: bool) {
        let mut slots = self.0.slots.lock();
        slots.sort_by_key(|slot| slot.entry.age());
        let (mut kept, mut served) = (0, Vec::new());
        for slot in slots.iter_mut().filter(|slot| slot.is_idle()) {
            let Entry { purpose, provider, .. } = &slot.entry;
            let is_surplus = match purpose {
                _ if provider.is_empty() => true,
                Purpose::Spare => spares && served.contains(provider),
                Purpose::InFlight if slot.entry.age() < RECLAIMED_WITHIN => false,
                Purpose::HandedOver => slot.entry.age() > KEPT_FOR,
                Purpose::InFlight | Purpose::Kept => {
                    kept += 1;
                    kept > MOST_KEPT || slot.entry.age() > KEPT_FOR
                }
            };
            served.extend((*purpose == Purpose::Spare).then(|| provider.clone()));
            if is_surplus {
                slot.state = State::Closing;
                tokio::spawn(self.clone().close(slot.entry.clone()));
            }
        }
    }

    /// Closes a tab, unless the person has taken it over or Chrome would quit with it.
    async fn close(self, entry: Entry) {
        let Ok(open) = self.0.cdp.tabs().await else { return };
        let closing: Vec<_> = {
            let slots = self.0.slots.lock();
            slots
                .iter()
                .filter(|slot| matches!(slot.state, State::Closing))
                .map(|slot| slot.entry.tab.clone())
                .collect()
        };
        let is_ours = open.iter().any(|(tab, url)| *tab == entry.tab && entry.is_still_ours(url));
        if is_ours && open.iter().all(|(tab, _)| closing.contains(tab)) {
            return self.edit_slot(&entry.tab, |slot| {
                (slot.state, slot.entry.purpose) = (State::Idle(Found::Used), Purpose::Spare)
            });
        }
        if is_ours {
            self.0.cdp.close_tab(&entry.tab).await;
        }
        self.forget(&entry.tab);
    }

    fn forget(&self, tab: &TabId) {
        let forgotten: Vec<_> =
            self.edit(|slots| slots.extract_if(.., |slot| slot.entry.tab == *tab).collect());
        forgotten.iter().filter_map(|slot| slot.attached.as_ref()).for_each(Tab::detach);
    }

    async fn close_idle(&self, is_unwanted: impl Fn(&Entry) -> bool) {
        let closing: Vec<_> = {
            let mut slots = self.0.slots.lock();
            let unwanted = slots.iter_mut().filter(|slot| slot.is_idle() && is_unwanted(&slot.entry));
            unwanted
                .map(|slot| {
                    slot.state = State::Closing;
                    self.clone().close(slot.entry.clone())
                })
                .collect()
        };
        futures::future::join_all(closing).await;
    }

    pub async fn release(&self, visit: &Visit) {
        self.close_idle(|entry| entry.is(visit) && entry.purpose != Purpose::Spare).await;
    }

    pub async fn close_spare(&self) {
        self.close_idle(|entry| entry.purpose == Purpose::Spare).await;
    }

    pub async fn close_spare_of(&self, provider: &str) {
        self.close_idle(|entry| entry.purpose == Purpose::Spare && entry.provider == provider).await;
    }

    /// The tab in which this provider waits for the person. From now on it is theirs.
    pub fn give_away(&self, provider: &str) -> Option<TabId> {
        let is_waiting =
            |slot: &&Slot| slot.entry.provider == provider && slot.entry.purpose == Purpose::HandedOver;
        let tab =
            self.0.slots.lock().iter().filter(|slot| slot.is_idle()).find(is_waiting)?.entry.tab.clone();
        self.forget(&tab);
        Some(tab)
    }
}
