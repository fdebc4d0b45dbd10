//! A headless Chrome on a throw-away profile, with no network, that ends with us. It is for reading saved pages.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::{browser, emulation};
use tokio::process::Child;
use tokio::time::{Instant, timeout};

use super::launch::{explain, prepare, spawn_with_port, uses_pipe};
use super::supervisor::{ChromeMode, START_TIMEOUT};
use super::{BrowserError, Cdp, Desktop, Tab};
use crate::model::ChromeSettings;

const OFFLINE: [&str; 4] = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-gpu",
];

/// It has nothing to save, so it quits at once unless it has hung.
const QUIT_TIMEOUT: Duration = Duration::from_secs(5);

pub struct ScratchChrome {
    pub cdp: Cdp,
    child: Child,
    /// Elsewhere than `_folder` for a snap or a Flatpak.
    profile: std::path::PathBuf,
    _folder: tempfile::TempDir,
}

impl ScratchChrome {
    /// Of `settings`, only the program and its arguments are used.
    pub async fn start(settings: &ChromeSettings) -> Result<Self, String> {
        let folder =
            tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
        let own = settings
            .args
            .iter()
            .filter(|arg| !arg.starts_with("--user-data-dir") && !arg.starts_with("--remote-"));
        let args = own.cloned().chain(OFFLINE.map(String::from)).collect();
        let settings =
            ChromeSettings { profile: folder.path().into(), headless: true, args, ..settings.clone() };
        let (mut invocation, desktop) = (prepare(&settings, ChromeMode::Work)?, Desktop::default());
        let (child, cdp) = if uses_pipe(&settings) {
            let spawned = invocation.spawn_piped(Instant::now() + START_TIMEOUT).await;
            let (child, incoming, outgoing) =
                spawned.map_err(|error| explain(&error, &invocation, &desktop))?;
            (child, Cdp::over_stream(incoming, outgoing))
        } else {
            let spawned = spawn_with_port(&mut invocation, &desktop).await;
            let (child, endpoint) = spawned.map_err(|error| explain(&error, &invocation, &desktop))?;
            (child, endpoint.connect().await?)
        };
        Ok(Self { cdp, child, profile: invocation.profile, _folder: folder })
    }

    /// Lets it end in order, so that nothing writes to the profile while that is deleted.
    pub async fn close(mut self) {
        self.cdp.send_and_forget(None, browser::CloseParams::default());
        let _ = timeout(QUIT_TIMEOUT, self.child.wait()).await;
    }
}

impl Drop for ScratchChrome {
    fn drop(&mut self) {
        let _ = self.child.start_kill();
        let _ = std::fs::remove_dir_all(&self.profile);
    }
}

impl Tab {
    /// Our own script still runs.
    pub async fn disable_scripts(&self) -> Result<(), BrowserError> {
        self.send(emulation::SetScriptExecutionDisabledParams::new(true)).await.map(drop)
    }
}
