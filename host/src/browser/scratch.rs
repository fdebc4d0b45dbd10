//! A headless Chrome on a throw-away profile, with no network, that ends with us. It is for reading saved pages.

use std::process::Stdio;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::{browser, emulation};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::time::timeout;

use super::launch::{arguments, find_executable};
use super::{BrowserError, Cdp, Tab};
use crate::model::ChromeSettings;

const START_DEADLINE: Duration = Duration::from_secs(60);
const OFFLINE: [&str; 4] = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-gpu",
];

pub struct ScratchChrome {
    pub cdp: Cdp,
    child: Child,
    profile: tempfile::TempDir,
}

impl ScratchChrome {
    /// Of `settings`, only the program and its arguments are used.
    pub async fn start(settings: &ChromeSettings) -> Result<Self, String> {
        let executable = find_executable(settings)?;
        let failed = |why: &dyn std::fmt::Display| format!("cannot run {}: {why}", executable.display());
        let profile = tempfile::tempdir().map_err(|error| failed(&error))?;
        let own = settings
            .args
            .iter()
            .filter(|arg| !arg.starts_with("--user-data-dir") && !arg.starts_with("--remote-"));
        let args = own.cloned().chain(OFFLINE.map(String::from)).collect();
        let settings =
            ChromeSettings { profile: profile.path().into(), headless: true, args, ..settings.clone() };

        let mut command = Command::new(&executable);
        command.args(arguments(&settings)).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.kill_on_drop(true).spawn().map_err(|error| failed(&error))?;
        let mut log = BufReader::new(child.stderr.take().expect("it is piped")).lines();
        let announced = async {
            let mut last_words = String::from("it gave no reason");
            while let Ok(Some(line)) = log.next_line().await {
                match line.strip_prefix("DevTools listening on ") {
                    Some(socket) => return Ok(socket.to_owned()),
                    None => last_words = line,
                }
            }
            Err(failed(&last_words))
        };
        let socket = timeout(START_DEADLINE, announced).await.map_err(|_| failed(&"it does not start"))??;
        // Chrome would block on a full pipe.
        tokio::spawn(async move { while let Ok(Some(_)) = log.next_line().await {} });
        let cdp = Cdp::connect(&socket).await.map_err(|error| failed(&error))?;
        Ok(Self { cdp, child, profile })
    }

    /// Lets it end in order, so that nothing writes to the profile while that is deleted.
    pub async fn close(mut self) {
        self.cdp.cast(None, browser::CloseParams::default());
        if timeout(Duration::from_secs(5), self.child.wait()).await.is_err() {
            let _ = self.child.kill().await;
        }
        drop(self.profile);
    }
}

impl Tab {
    /// Our own script still runs.
    pub async fn disable_scripts(&self) -> Result<(), BrowserError> {
        self.send(emulation::SetScriptExecutionDisabledParams::new(true)).await.map(drop)
    }
}
