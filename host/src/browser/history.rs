//! The addresses that a tab has been at. The browser knows them, so reading them does not disturb the page.

use chromiumoxide::cdp::browser_protocol::{page, target};
use serde_json::Value;

use super::{BrowserError, Cdp, Tab, TabId};

impl Cdp {
    /// For a tab that we are not attached to.
    pub async fn tab_history(&self, id: &TabId) -> Result<Vec<String>, BrowserError> {
        let session = self.attach_to(id).await?;
        let history = self.call(Some(&session), page::GetNavigationHistoryParams::default()).await;
        self.send_and_forget(None, target::DetachFromTargetParams { session_id: Some(session.into()) });
        history.map(addresses)
    }
}

impl Tab {
    pub async fn history(&self) -> Result<Vec<String>, BrowserError> {
        self.send(page::GetNavigationHistoryParams::default()).await.map(addresses)
    }
}

/// The oldest first.
fn addresses(history: Value) -> Vec<String> {
    let entries = history["entries"].as_array().into_iter().flatten();
    entries.filter_map(|entry| entry["url"].as_str().map(String::from)).collect()
}
