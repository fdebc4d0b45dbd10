//! One exchange's use of the person's settings on a site: the lock, the record of each change, and their return.

use std::sync::Arc;

use tokio::sync::{OwnedRwLockReadGuard, OwnedRwLockWriteGuard};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::control::{Control, current, unavailable};
use super::ledger::{Change, SiteLedger};
use super::restore;
use crate::chat::connections::ChromeLink;
use crate::chat::page::ChatPage;
use crate::chat::stages::acquire::LeasedPage;
use crate::model::{ControlOption, Failure};
use crate::plugin::Provider;

pub struct BorrowedSettings {
    link: ChromeLink,
    provider: Arc<Provider>,
    ledger: SiteLedger,
    shared: Option<OwnedRwLockReadGuard<()>>,
    alone: Option<OwnedRwLockWriteGuard<()>>,
    /// The exchange's own page shows the account's settings, as a new chat does when it has just been loaded.
    is_page_fresh: bool,
    /// Shows them otherwise.
    second_tab: Option<LeasedPage>,
    /// Fires once the settings are no longer needed.
    pub finished_with: CancellationToken,
    restoring: Option<JoinHandle<Vec<String>>>,
    notes: Vec<String>,
}

impl BorrowedSettings {
    pub fn new(link: &ChromeLink, provider: &Arc<Provider>) -> Self {
        Self {
            link: link.clone(),
            provider: provider.clone(),
            ledger: link.changes(&provider.site().name),
            shared: None,
            alone: None,
            is_page_fresh: false,
            second_tab: None,
            finished_with: CancellationToken::new(),
            restoring: None,
            notes: Vec::new(),
        }
    }

    /// Waits until the site has the person's own settings, which then hold until the send. False if a page that was
    /// loaded earlier may show others.
    pub async fn begin(&mut self) -> bool {
        let shared = self.ledger.lock().read_owned().await;
        if self.ledger.changes().is_empty() {
            self.shared = Some(shared);
            return true;
        }
        drop(shared);
        self.notes = Box::pin(restore::leftovers(&self.link, &self.provider)).await;
        self.shared = Some(self.ledger.lock().read_owned().await);
        false
    }

    /// Begins a round of changes. The person may have chosen something since the last one.
    pub fn look_afresh(&mut self, is_page_fresh: bool) {
        (self.is_page_fresh, self.second_tab) = (is_page_fresh, None);
    }

    /// Sets a control, once the person's choice is on record. `shown` is what the page shows for it now. Returns the
    /// name under which the page confirmed an option that `is_right` accepts.
    pub async fn change(
        &mut self,
        page: &mut ChatPage,
        control: &Control,
        shown: &[ControlOption],
        option: &str,
        is_right: impl Fn(&ControlOption) -> bool,
    ) -> Result<String, Failure> {
        if self.alone.is_none() {
            self.shared = None;
            self.alone = Some(self.ledger.lock().write_owned().await);
        }
        let theirs = self.persons_choice(control, shown).await?;
        let change = |ours| theirs.clone().map(|theirs| Change { control: control.clone(), theirs, ours });
        match change(None) {
            Some(change) => self.ledger.record(change).map_err(|error| {
                unavailable(format!(
                    "your own {control} could not be put on record, so it was left alone: {error}"
                ))
            })?,
            None => {
                self.notes.push(format!("the page did not show your own {control}, so it stays at {option}"))
            }
        }
        control.choose(page, option).await?;
        let confirmed = control.confirm(page, option, is_right).await?;
        // Without this write the choice is still put back, only less carefully.
        let _ = change(Some(confirmed.clone())).map(|change| self.ledger.record(change));
        Ok(confirmed)
    }

    async fn persons_choice(
        &mut self,
        control: &Control,
        shown: &[ControlOption],
    ) -> Result<Option<String>, Failure> {
        if !self.is_page_fresh && self.second_tab.is_none() {
            self.second_tab = Some(Box::pin(restore::fresh_page(&self.link, &self.provider)).await?);
        }
        let in_account = match &mut self.second_tab {
            Some(tab) => control.read_patiently(&tab.page).await?,
            None => Vec::new(),
        };
        let now = current(&in_account).or(current(shown)).map(|option| option.name.clone());
        let earlier = self.ledger.changes().into_iter().find(|change| change.control == *control);
        let still_ours = earlier.filter(|change| change.ours.is_none() || change.ours == now);
        Ok(still_ours.map(|change| change.theirs).or(now))
    }

    /// For when nothing more will be changed. The settings go back in the background once `finished_with` fires.
    pub fn give_back(&mut self) {
        (self.shared, self.second_tab) = (None, None);
        if let Some(alone) = self.alone.take() {
            let (link, provider, due) =
                (self.link.clone(), self.provider.clone(), self.finished_with.clone());
            self.restoring = Some(tokio::spawn(async move {
                let _alone = alone;
                due.cancelled().await;
                restore::run(&link, &provider).await
            }));
        }
    }

    /// For an exchange that only reads: puts back in the background what the one that sent has left.
    pub fn give_back_leftovers(&mut self) {
        if !self.ledger.changes().is_empty() {
            let (link, provider) = (self.link.clone(), self.provider.clone());
            self.restoring = Some(tokio::spawn(async move { restore::leftovers(&link, &provider).await }));
        }
    }

    /// Waits until the settings are back. Returns what the person should know of them.
    pub async fn end(mut self) -> Vec<String> {
        self.give_back();
        self.finished_with.cancel();
        if let Some(restoring) = self.restoring.take() {
            self.notes.extend(restoring.await.unwrap_or_default());
        }
        std::mem::take(&mut self.notes)
    }
}

impl Drop for BorrowedSettings {
    /// A task that is waiting to put the settings back must not keep the lock for ever.
    fn drop(&mut self) {
        self.finished_with.cancel();
    }
}
