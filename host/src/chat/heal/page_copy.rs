//! Keeps a copy of a page on which a part could not be found, without its text, ids or account details.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use crate::chat::page::ChatPage;
use crate::chat::timer::ms;
use crate::platform::create_private_dir;

/// The failure is not reported until the copy is made, so a page that has hung must not hold it up for long.
const DEADLINE: Duration = ms(3000);

/// Only the latest is kept for each provider. The failure that led here matters more than any in saving it.
pub async fn save_copy(page: &mut ChatPage, folder: &Path) -> Option<PathBuf> {
    let copying = tokio::time::timeout(DEADLINE, page.call::<String>("redactedPage", Value::Null));
    let html = copying.await.ok()?.ok()?;
    let path = folder.join(format!("{}.html", page.provider.site().name));
    create_private_dir(folder).ok()?;
    tokio::fs::write(&path, html).await.ok().map(|()| path)
}
