//! Which home folder a tab belongs to. The ledger cannot say, since it is copied with its folder. So each tab begins
//! at a blank page that names its owner, and keeps that page in its history, which no site can read.

use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use sha2::{Digest, Sha256};
use tokio::time::{sleep, timeout};

use crate::browser::{BrowserError, Cdp, Tab, TabId};
use crate::chat::timer::ms;

/// Chrome keeps the last 50 pages of a tab's history, and one prompt adds two or three.
const RENEWED_AFTER_PAGES: usize = 25;
/// Chrome answers for a tab even if its page hangs, but not in the middle of a navigation, which is over by then.
const HISTORY_TIMEOUT: Duration = ms(5000);
/// No event comes from a tab that we are not attached to, so it is asked again every few frames.
const HISTORY_RETRY: Duration = ms(50);

pub struct TabOwner {
    /// The address of the blank page.
    pub page: String,
}

impl TabOwner {
    /// A copy of `folder` has another path or, on another machine or in its place, another time of creation.
    pub fn of(folder: &Path) -> Self {
        let path = dunce::canonicalize(folder).unwrap_or_else(|_| folder.into());
        let created = path.metadata().and_then(|folder| folder.created()).ok();
        let since = created.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        let digest =
            Sha256::digest([path.as_os_str().as_encoded_bytes(), &since.as_nanos().to_le_bytes()].concat());
        Self { page: format!("about:blank#tabcouncil-{}", hex::encode(&digest[..6])) }
    }

    /// A tab that cannot say is left alone.
    pub async fn owns(&self, cdp: &Cdp, tab: &TabId) -> bool {
        let history = async {
            loop {
                match cdp.tab_history(tab).await {
                    Err(_) if cdp.tab_url(tab).await.is_some() => sleep(HISTORY_RETRY).await,
                    result => return result.unwrap_or_default(),
                }
            }
        };
        timeout(HISTORY_TIMEOUT, history).await.is_ok_and(|pages| pages.contains(&self.page))
    }

    /// Visits the blank page again before Chrome forgets it. For a tab whose page is no longer needed.
    pub async fn renew(&self, tab: &Tab) -> Result<(), BrowserError> {
        // A tab that is between two pages is renewed the next time.
        let Ok(pages) = tab.history().await else { return Ok(()) };
        if pages.iter().rev().take(RENEWED_AFTER_PAGES).any(|page| *page == self.page) {
            return Ok(());
        }
        tab.load(&self.page).await
    }
}
