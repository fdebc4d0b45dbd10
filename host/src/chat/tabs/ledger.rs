//! The list of our tabs on disk, so that the host after a crash knows them from the person's.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::owner::TabOwner;
use crate::browser::{BrowserError, Chrome, ProfilePath, TabId};
use crate::chat::bookmark::TabVisit;
use crate::chat::rules::{any_matches, compile, origin_of};
use crate::model::Site;

/// By then the Chrome that an entry was for has long gone.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// A site replaces the provisional address of a chat within a request or two of its answer.
const ADDRESS_REPLACED_WITHIN: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TabPurpose {
    /// Free for the provider's next prompt.
    Spare,
    /// A prompt is on its way, or was when the host died.
    InFlight,
    /// It holds a chat that could not be reached without it.
    Kept,
    /// It shows a sign-in or a check, for the person.
    HandedOver,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LedgerEntry {
    pub tab: TabId,
    pub provider: String,
    pub purpose: TabPurpose,
    /// Tells one use of the tab from the next.
    pub visit: u64,
    pub since: SystemTime,
    /// Its address when we last left it.
    pub left_at: Option<String>,
    /// The chosen profile that it was checked against when it was opened.
    #[serde(default)]
    pub profile: Option<ProfilePath>,
    origins: Vec<String>,
    /// Patterns for the sign-in and check pages through which the site may lead.
    detours: Vec<String>,
    chats: Vec<String>,
}

impl LedgerEntry {
    pub fn new(tab: TabId, site: &Site) -> Self {
        Self {
            tab,
            provider: site.name.clone(),
            purpose: TabPurpose::Spare,
            visit: 0,
            since: SystemTime::now(),
            left_at: None,
            profile: None,
            origins: site.origins.clone(),
            detours: [&site.sign_in_urls[..], &site.challenge_urls].concat(),
            chats: site.chat_urls.clone(),
        }
    }

    pub fn age(&self) -> Duration {
        self.since.elapsed().unwrap_or_default()
    }

    pub fn is(&self, visit: &TabVisit) -> bool {
        self.tab == visit.tab && self.visit == visit.number
    }

    /// A tab that the person has taken to another site, or to a chat of their own, is theirs from then on.
    pub fn is_still_ours(&self, url: &str) -> bool {
        let is_blank = url.is_empty() || url.starts_with("about:blank") || url.starts_with("chrome-error:");
        if is_blank || self.left_at.as_deref() == Some(url) {
            return true;
        }
        let is_on_site = self.origins.contains(&origin_of(url)) || any_matches(&compile(&self.detours), url);
        let may_move =
            self.left_at.is_none() || matches!(self.purpose, TabPurpose::InFlight | TabPurpose::Kept);
        let is_chat = |url: &str| any_matches(&compile(&self.chats), url);
        // A provisional address gives way to the lasting one after we have left.
        let was_in_chat =
            self.visit != 0 && self.purpose == TabPurpose::Spare && self.age() < ADDRESS_REPLACED_WITHIN;
        is_on_site && (may_move || was_in_chat || !is_chat(url))
    }
}

pub struct TabLedger {
    path: PathBuf,
    pub(super) owner: TabOwner,
    /// By Chrome. Read on first use.
    entries: Mutex<Option<BTreeMap<String, Vec<LedgerEntry>>>>,
}

impl TabLedger {
    pub fn new(path: PathBuf) -> Self {
        Self { owner: TabOwner::of(path.parent().unwrap_or(&path)), path, entries: Mutex::default() }
    }

    /// The tabs that an earlier host of this home folder left in `chrome`. No tab of the person's is attached to.
    pub async fn left_in(&self, chrome: &Chrome) -> Result<Vec<LedgerEntry>, BrowserError> {
        let known = &self.read(chrome.key());
        let checks = chrome.cdp.tabs().await?.into_iter().map(|(tab, url)| async move {
            match known.iter().find(|entry| entry.tab == tab && entry.is_still_ours(&url)) {
                Some(entry) => self.owner.owns(&chrome.cdp, &tab).await.then(|| entry.clone()),
                // A host can die between opening a tab and listing it.
                None => (url == self.owner.page).then(|| LedgerEntry::new(tab, &Site::default())),
            }
        });
        Ok(futures::future::join_all(checks).await.into_iter().flatten().collect())
    }

    fn read(&self, chrome: &str) -> Vec<LedgerEntry> {
        self.edit(|all| all.get(chrome).cloned().unwrap_or_default())
    }

    pub fn write(&self, chrome: &str, entries: Vec<LedgerEntry>) {
        self.edit(|all| all.insert(chrome.into(), entries));
    }

    pub fn release(&self, visit: &TabVisit) {
        self.edit(|all| {
            all.values_mut()
                .flatten()
                .filter(|entry| entry.is(visit))
                .for_each(|entry| entry.purpose = TabPurpose::Spare);
        });
    }

    /// A ledger that cannot be read or written costs at worst a few stray tabs, so it never fails a run.
    fn edit<T>(&self, change: impl FnOnce(&mut BTreeMap<String, Vec<LedgerEntry>>) -> T) -> T {
        let mut entries = self.entries.lock();
        let all = entries.get_or_insert_with(|| {
            std::fs::read(&self.path)
                .ok()
                .and_then(|bytes| serde_json::from_slice(&bytes).ok())
                .unwrap_or_default()
        });
        let before = all.clone();
        let result = change(all);
        all.retain(|_, entries| entries.iter().any(|entry| entry.age() < FORGOTTEN_AFTER));
        if *all != before {
            let draft = self.path.with_extension("new");
            let written = std::fs::write(&draft, serde_json::to_vec(all).unwrap_or_default());
            let _ = written.and_then(|()| std::fs::rename(draft, &self.path));
        }
        result
    }
}
