//! Starting Chrome on our own lasting profile. It outlives the host, and we never close it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::endpoint::{Address, Endpoint};
use crate::model::ChromeSettings;
use crate::platform::{self, chrome};

const START_DEADLINE: Duration = Duration::from_secs(60);
const LOOK_EVERY: Duration = Duration::from_millis(15);
const LOG_FILE: &str = "tabcouncil-launch.log";

pub const EXECUTABLE_REMEDY: &str = "install Chrome or Chromium, or set `path` under [chrome] in config.toml";

/// The Chrome that would be started.
pub fn find_executable(settings: &ChromeSettings) -> Result<PathBuf, String> {
    match &settings.path {
        Some(path) => which::which(path).map_err(|_| format!("{} is not a program", path.display())),
        None => chrome::executables()
            .into_iter()
            .find_map(|candidate| which::which(candidate).ok())
            .ok_or_else(|| "no Chrome or Chromium was found".into()),
    }
}

pub(super) async fn launch(settings: &ChromeSettings) -> Result<Endpoint, String> {
    let executable = find_executable(settings).map_err(|why| format!("{why}; {EXECUTABLE_REMEDY}"))?;
    let profile = &settings.profile;
    let unusable = |error: std::io::Error| format!("cannot use the profile {}: {error}", profile.display());
    platform::create_private_dir(profile).map_err(unusable)?;
    let log = std::fs::File::create(profile.join(LOG_FILE)).map_err(unusable)?;

    let mut command = Command::new(&executable);
    command
        .args(arguments(settings))
        .current_dir(profile)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(log);
    platform::detach(&mut command);
    let left_over = Address::from_profile(profile);
    let spawned = tokio::process::Command::from(command).spawn();
    let mut child = spawned.map_err(|error| format!("cannot run {}: {error}", executable.display()))?;

    let mut deadline = Instant::now() + START_DEADLINE;
    let mut exit = None;
    while Instant::now() < deadline {
        let announced = Address::from_profile(profile).filter(|address| Some(address) != left_over.as_ref());
        if let Some(address) = announced.or_else(|| logged_address(profile))
            && let Ok(endpoint) = address.resolve().await
        {
            return Ok(endpoint);
        }
        if exit.is_none()
            && let Ok(Some(status)) = child.try_wait()
        {
            // A launcher may return at once and leave the browser to start behind it.
            deadline = Instant::now() + Duration::from_secs(if status.success() { 3 } else { 0 });
            exit = Some(status);
        }
        sleep(LOOK_EVERY).await;
    }
    Err(explain(&executable, settings, exit))
}

pub(super) fn arguments(settings: &ChromeSettings) -> Vec<String> {
    let mut arguments = vec![format!("--user-data-dir={}", settings.profile.display())];
    arguments.extend(
        ["--remote-debugging-port=0", "--no-first-run", "--no-default-browser-check"].map(String::from),
    );
    if settings.headless {
        arguments.extend(["--headless=new", "--window-size=1280,900"].map(String::from));
    }
    if platform::is_root() {
        arguments.push("--no-sandbox".into());
    }
    arguments.extend(settings.args.iter().cloned());
    // A tab that is not ours, so that closing ours never closes the last window.
    arguments.push("about:blank".into());
    arguments
}

fn read_log(profile: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(profile.join(LOG_FILE)).unwrap_or_default()).into_owned()
}

/// With a fixed port among its arguments, Chrome writes no `DevToolsActivePort`.
fn logged_address(profile: &Path) -> Option<Address> {
    let log = read_log(profile);
    Address::parse(log.split_once("DevTools listening on ")?.1.split_once('\n')?.0).ok()
}

fn explain(executable: &Path, settings: &ChromeSettings, exit: Option<std::process::ExitStatus>) -> String {
    let (name, profile) = (executable.display(), settings.profile.display());
    let log = read_log(&settings.profile);
    let last_words = log.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it gave no reason");
    match exit {
        Some(status) if status.success() || log.contains("SingletonLock") => {
            format!(
                "a Chrome without debugging already has the profile {profile} open; quit that Chrome first"
            )
        }
        Some(_) if !settings.headless && !chrome::has_display() => {
            format!(
                "{name} has no display to open a window on; set `headless = true` under [chrome] in config.toml"
            )
        }
        Some(status) => format!("{name} ended with {status}: {last_words}"),
        None => format!("{name} opened no debugging port on the profile {profile}: {last_words}"),
    }
}
