//! The tabs that we have in one Chrome, which of them are free, and which are surplus.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::ledger::{LedgerEntry, TabLedger, TabPurpose};
use crate::browser::{BrowserError, Cdp, ChosenProfile, Chrome, ProfilePath, Profiles, Tab, TabId};
use crate::chat::bookmark::TabVisit;
use crate::model::Site;

const MOST_KEPT: usize = 4;
/// Long enough for the person to come back to a failed run the next day.
const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);
/// The runs that a dead host had in flight are taken up well within this.
const RECLAIMED_WITHIN: Duration = Duration::from_secs(10 * 60);
/// A page that has waited longer than this may have an expired session or an old build.
const READY_FOR: Duration = Duration::from_secs(30 * 60);

/// What a tab holds when it is taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TabContent {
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

#[derive(Clone)]
pub(super) enum SlotState {
    Idle(TabContent),
    Leased,
    /// A new chat is being loaded. Cancelling asks for the tab as it is.
    Warming(CancellationToken),
    Closing,
}

#[derive(Clone)]
pub(super) struct Slot {
    pub entry: LedgerEntry,
    pub state: SlotState,
    pub attached: Option<Tab>,
}

impl Slot {
    pub fn is_idle(&self) -> bool {
        matches!(self.state, SlotState::Idle(_))
    }
}

#[derive(Clone)]
pub struct TabPool {
    pub(super) shared: Arc<SharedTabs>,
    /// The profile to which this user of the pool keeps.
    profile: Option<ChosenProfile>,
}

pub(super) struct SharedTabs {
    pub cdp: Cdp,
    profiles: Profiles,
    key: String,
    pub ledger: Arc<TabLedger>,
    pub slots: Mutex<Vec<Slot>>,
    /// Notified when a tab may have become free.
    pub returned: Notify,
    /// Providers for which a tab is being opened in the background, and is in no slot yet.
    pub opening: Mutex<Vec<(String, CancellationToken)>>,
}

/// Where a tab is to come from.
pub(super) enum TabSource {
    /// This one, which is now marked as taken.
    Taken(Box<Slot>, TabContent),
    /// One that is in use or being made ready.
    Busy,
    New,
}

impl TabPool {
    /// Takes over the tabs that an earlier host left in this Chrome.
    pub fn adopt(chrome: &Chrome, ledger: Arc<TabLedger>, left: Vec<LedgerEntry>) -> Self {
        let slots = left.into_iter().map(|mut entry| {
            if entry.purpose == TabPurpose::InFlight {
                entry.since = std::time::SystemTime::now();
            }
            Slot { entry, state: SlotState::Idle(TabContent::Used), attached: None }
        });
        let (cdp, key, slots) = (chrome.cdp.clone(), chrome.key().into(), Mutex::new(slots.collect()));
        let pool = SharedTabs {
            cdp,
            profiles: chrome.profiles.clone(),
            key,
            ledger,
            slots,
            returned: Notify::new(),
            opening: Mutex::default(),
        };
        let tabs = Self { shared: Arc::new(pool), profile: None };
        tabs.trim(true);
        tabs
    }

    pub fn in_profile(&self, profile: Option<ChosenProfile>) -> Self {
        Self { shared: self.shared.clone(), profile }
    }

    fn chosen_path(&self) -> Option<ProfilePath> {
        self.profile.as_ref().map(|chosen| chosen.path.clone())
    }

    fn is_spare_of(&self, Slot { entry, .. }: &Slot, site: &Site) -> bool {
        entry.provider == site.name
            && entry.purpose == TabPurpose::Spare
            && entry.profile == self.chosen_path()
    }

    /// The profile in which Chrome would open a tab now.
    pub async fn current_profile(&self) -> Result<ProfilePath, BrowserError> {
        let (SharedTabs { cdp, profiles, .. }, blank) = (&*self.shared, &self.shared.ledger.owner.page);
        let tab = cdp.open_tab(blank, false).await?;
        let profile = profiles.of_tab(cdp, &tab, blank).await;
        cdp.close_tab(&tab).await;
        profile
    }

    /// Opens a blank tab, and closes it again unless it is in the chosen profile.
    async fn open_blank(&self) -> Result<TabId, BrowserError> {
        let (SharedTabs { cdp, profiles, .. }, blank) = (&*self.shared, &self.shared.ledger.owner.page);
        let tab = cdp.open_tab(blank, false).await?;
        if let Some(chosen) = &self.profile
            && let Err(error) = profiles.of_tab(cdp, &tab, blank).await.and_then(|found| chosen.check(&found))
        {
            cdp.close_tab(&tab).await;
            return Err(error);
        }
        Ok(tab)
    }

    pub fn holds(&self, visit: &TabVisit) -> bool {
        self.shared.slots.lock().iter().any(|slot| slot.entry.is(visit) && slot.is_idle())
    }

    /// The tab of `wanted` if it has not been used since, or else a spare one of the site's, or else a new one.
    pub(super) fn choose(&self, site: &Site, wanted: Option<&TabVisit>) -> TabSource {
        let opening = self.shared.opening.lock();
        let mut slots = self.shared.slots.lock();
        let is_wanted = |slot: &Slot| wanted.is_some_and(|visit| slot.entry.is(visit));
        let rank = |slot: &Slot| match &slot.state {
            SlotState::Idle(_) if is_wanted(slot) => Some(0),
            _ if !self.is_spare_of(slot, site) => None,
            SlotState::Idle(TabContent::Ready { .. } | TabContent::Loading { .. }) => Some(1),
            SlotState::Warming(_) => Some(2),
            SlotState::Idle(_) => Some(3),
            SlotState::Leased | SlotState::Closing => None,
        };
        let Some(slot) = slots.iter_mut().filter(|slot| rank(slot).is_some()).min_by_key(|slot| rank(slot))
        else {
            let coming = opening.iter().find(|(provider, _)| *provider == site.name);
            return coming.map_or(TabSource::New, |(_, hurry)| {
                hurry.cancel();
                TabSource::Busy
            });
        };
        let content = match &slot.state {
            SlotState::Warming(hurry) => {
                hurry.cancel();
                return TabSource::Busy;
            }
            _ if is_wanted(slot) => TabContent::Wanted,
            SlotState::Idle(content) if slot.entry.age() < READY_FOR => content.clone(),
            _ => TabContent::Used,
        };
        slot.state = SlotState::Leased;
        TabSource::Taken(slot.clone().into(), content)
    }

    /// The tab in which to get a new chat ready. None is needed if the provider has one or is in use.
    pub(super) fn choose_to_warm(&self, site: &Site, hurry: &CancellationToken) -> TabSource {
        let mut opening = self.shared.opening.lock();
        let mut slots = self.shared.slots.lock();
        let is_served = |slot: &Slot| match &slot.state {
            SlotState::Idle(TabContent::Used) | SlotState::Closing => false,
            _ => slot.entry.provider == site.name,
        };
        if slots.iter().any(is_served) || opening.iter().any(|(name, _)| *name == site.name) {
            return TabSource::Busy;
        }
        let Some(slot) = slots.iter_mut().find(|slot| slot.is_idle() && self.is_spare_of(slot, site)) else {
            opening.push((site.name.clone(), hurry.clone()));
            return TabSource::New;
        };
        slot.state = SlotState::Warming(hurry.clone());
        TabSource::Taken(slot.clone().into(), TabContent::Used)
    }

    pub(super) async fn add_tab(&self, site: &Site, state: SlotState) -> Result<Slot, BrowserError> {
        let mut entry = LedgerEntry::new(self.open_blank().await?, site);
        entry.profile = self.chosen_path();
        let slot = Slot { entry, state, attached: None };
        self.edit(|slots| slots.push(slot.clone()));
        Ok(slot)
    }

    fn edit<T>(&self, change: impl FnOnce(&mut Vec<Slot>) -> T) -> T {
        let mut slots = self.shared.slots.lock();
        let result = change(&mut slots);
        // After a loss, the next connection owns the ledger's entries for this Chrome.
        if self.shared.cdp.is_open() {
            self.shared.ledger.write(&self.shared.key, slots.iter().map(|slot| slot.entry.clone()).collect());
        }
        result
    }

    pub(super) fn edit_slot(&self, tab: &TabId, change: impl FnOnce(&mut Slot)) {
        self.edit(|slots| slots.iter_mut().find(|slot| slot.entry.tab == *tab).map(change));
    }

    /// Closes kept tabs that are too many or too old and, with `spares`, each provider's spare tabs but one.
    pub(super) fn trim(&self, spares: bool) {
        let mut slots = self.shared.slots.lock();
        slots.sort_by_key(|slot| slot.entry.age());
        let (mut kept, mut served) = (0, Vec::new());
        for slot in slots.iter_mut().filter(|slot| slot.is_idle()) {
            let LedgerEntry { purpose, provider, .. } = &slot.entry;
            let is_surplus = match purpose {
                _ if provider.is_empty() => true,
                TabPurpose::Spare => spares && served.contains(provider),
                TabPurpose::InFlight if slot.entry.age() < RECLAIMED_WITHIN => false,
                TabPurpose::HandedOver => slot.entry.age() > KEPT_FOR,
                TabPurpose::InFlight | TabPurpose::Kept => {
                    kept += 1;
                    kept > MOST_KEPT || slot.entry.age() > KEPT_FOR
                }
            };
            served.extend((*purpose == TabPurpose::Spare).then(|| provider.clone()));
            if is_surplus {
                slot.state = SlotState::Closing;
                tokio::spawn(self.clone().close(slot.entry.clone()));
            }
        }
    }

    /// Closes a tab, unless the person has taken it over or Chrome would quit with it.
    pub(super) async fn close(self, entry: LedgerEntry) {
        let Ok(open) = self.shared.cdp.tabs().await else { return };
        let closing: Vec<_> = {
            let slots = self.shared.slots.lock();
            slots
                .iter()
                .filter(|slot| matches!(slot.state, SlotState::Closing))
                .map(|slot| slot.entry.tab.clone())
                .collect()
        };
        let is_ours = open.iter().any(|(tab, url)| *tab == entry.tab && entry.is_still_ours(url));
        if is_ours && open.iter().all(|(tab, _)| closing.contains(tab)) {
            return self.edit_slot(&entry.tab, |slot| {
                (slot.state, slot.entry.purpose) = (SlotState::Idle(TabContent::Used), TabPurpose::Spare)
            });
        }
        if is_ours {
            self.shared.cdp.close_tab(&entry.tab).await;
        }
        self.forget(&entry.tab);
    }

    pub(super) fn forget(&self, tab: &TabId) {
        let forgotten: Vec<_> =
            self.edit(|slots| slots.extract_if(.., |slot| slot.entry.tab == *tab).collect());
        forgotten.iter().filter_map(|slot| slot.attached.as_ref()).for_each(Tab::detach);
    }

    pub(super) async fn close_idle(&self, is_unwanted: impl Fn(&LedgerEntry) -> bool) {
        let closing: Vec<_> = {
            let mut slots = self.shared.slots.lock();
            let unwanted = slots.iter_mut().filter(|slot| slot.is_idle() && is_unwanted(&slot.entry));
            unwanted
                .map(|slot| {
                    slot.state = SlotState::Closing;
                    self.clone().close(slot.entry.clone())
                })
                .collect()
        };
        futures::future::join_all(closing).await;
    }

    pub async fn release(&self, visit: &TabVisit) {
        self.close_idle(|entry| entry.is(visit) && entry.purpose != TabPurpose::Spare).await;
    }

    pub async fn close_spare(&self) {
        self.close_idle(|entry| entry.purpose == TabPurpose::Spare).await;
    }

    pub async fn close_spare_of(&self, provider: &str) {
        self.close_idle(|entry| entry.purpose == TabPurpose::Spare && entry.provider == provider).await;
    }

    /// The tab in which this provider waits for the person. From now on it is theirs.
    pub fn give_away(&self, provider: &str) -> Option<TabId> {
        let is_waiting =
            |slot: &&Slot| slot.entry.provider == provider && slot.entry.purpose == TabPurpose::HandedOver;
        let tab =
            self.shared.slots.lock().iter().filter(|slot| slot.is_idle()).find(is_waiting)?.entry.tab.clone();
        self.forget(&tab);
        Some(tab)
    }
}
