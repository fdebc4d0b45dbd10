//! The list on disk of the person's settings that we have changed, so that the host after a crash can put them back.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::RwLock;

use super::control::Control;
use crate::model::ChromeSettings;
use crate::platform::write_whole;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub control: Control,
    /// The option that the person had.
    pub theirs: String,
    /// The option that we chose. `None` until the page has confirmed it, since a slider may be anywhere on its way.
    pub ours: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct LedgerEntry {
    chrome: ChromeSettings,
    provider: String,
    #[serde(flatten)]
    change: Change,
}

pub struct SettingsLedger {
    path: PathBuf,
    /// Oldest first. Read on first use.
    entries: Mutex<Option<Vec<LedgerEntry>>>,
    /// By provider.
    locks: Mutex<HashMap<String, Arc<RwLock<()>>>>,
}

/// The part of the ledger for one site in one Chrome.
#[derive(Clone)]
pub struct SiteLedger {
    ledger: Arc<SettingsLedger>,
    pub chrome: ChromeSettings,
    pub provider: String,
}

impl SettingsLedger {
    pub fn new(path: PathBuf) -> Self {
        Self { path, entries: Mutex::default(), locks: Mutex::default() }
    }

    pub fn site(self: &Arc<Self>, chrome: &ChromeSettings, provider: &str) -> SiteLedger {
        SiteLedger { ledger: self.clone(), chrome: chrome.clone(), provider: provider.into() }
    }

    /// The sites that have something to be put back. One may be listed more than once.
    pub fn changed_sites(self: &Arc<Self>) -> Vec<SiteLedger> {
        self.with_entries(|all| all.iter().map(|entry| self.site(&entry.chrome, &entry.provider)).collect())
    }

    fn with_entries<T>(&self, work: impl FnOnce(&mut Vec<LedgerEntry>) -> T) -> T {
        let read = || serde_json::from_slice(&std::fs::read(&self.path).ok()?).ok();
        work(self.entries.lock().get_or_insert_with(|| read().unwrap_or_default()))
    }

    fn edit(&self, change: impl FnOnce(&mut Vec<LedgerEntry>)) -> std::io::Result<()> {
        self.with_entries(|all| {
            change(all);
            write_whole(&self.path, &serde_json::to_vec(all)?)
        })
    }
}

impl SiteLedger {
    /// Held alone from before a change until it is put back, and shared by those that load the site meanwhile, which
    /// would otherwise take our choice for the person's.
    pub fn lock(&self) -> Arc<RwLock<()>> {
        self.ledger.locks.lock().entry(self.provider.clone()).or_default().clone()
    }

    fn has(&self, entry: &LedgerEntry) -> bool {
        entry.chrome == self.chrome && entry.provider == self.provider
    }

    /// Oldest first.
    pub fn changes(&self) -> Vec<Change> {
        let own = |all: &mut Vec<LedgerEntry>| {
            all.iter().filter(|it| self.has(it)).map(|it| it.change.clone()).collect()
        };
        self.ledger.with_entries(own)
    }

    pub fn record(&self, change: Change) -> std::io::Result<()> {
        self.ledger.edit(|all| {
            match all.iter_mut().find(|entry| self.has(entry) && entry.change.control == change.control) {
                Some(entry) => entry.change = change,
                None => all.push(LedgerEntry {
                    chrome: self.chrome.clone(),
                    provider: self.provider.clone(),
                    change,
                }),
            }
        })
    }

    pub fn forget(&self, control: &Control) {
        // If the file keeps the entry, a later host finds that there is nothing to put back.
        let _ = self
            .ledger
            .edit(|all| all.retain(|entry| !(self.has(entry) && entry.change.control == *control)));
    }
}

#[test]
fn a_later_host_reads_the_changes_of_each_site_in_their_order() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Arc::new(SettingsLedger::new(folder.path().join("changes.json")));
    let change = |name: &str, ours: Option<&str>| Change {
        control: Control::Picker(name.into()),
        theirs: "A".into(),
        ours: ours.map(String::from),
    };
    let (ledger, chrome) = (open(), ChromeSettings::default());
    for recorded in [change("model", None), change("effort", None), change("model", Some("B"))] {
        ledger.site(&chrome, "kimi").record(recorded).unwrap();
    }
    assert_eq!(open().site(&chrome, "kimi").changes(), [change("model", Some("B")), change("effort", None)]);
    assert_eq!(open().site(&ChromeSettings { dedicated: true, ..chrome }, "kimi").changes(), []);
}
