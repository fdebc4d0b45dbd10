//! Keeps a copy of a page on which a part could not be found, without its text, ids or account details.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use crate::chat::clock::ms;
use crate::chat::page::Page;
use crate::platform::create_private_dir;

const DEADLINE: Duration = ms(3000);

impl Page {
    /// Only the latest is kept for each provider. The failure that led here matters more than any in saving it.
    pub async fn save_copy(&mut self, folder: &Path) -> Option<PathBuf> {
        let copying = tokio::time::timeout(DEADLINE, self.call::<String>("redactedPage", Value::Null));
        let html = copying.await.ok()?.ok()?;
        let path = folder.join(format!("{}.html", self.provider.site().name));
        create_private_dir(folder).ok()?;
        tokio::fs::write(&path, html).await.ok().map(|()| path)
    }
}
