//! Starting Chrome on our own lasting profile. It outlives the host.

use std::path::Path;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::desktop::Desktop;
use super::endpoint::{Address, Endpoint};
use super::installation::Installation;
use super::profile::ProfilePath;
use super::supervisor::{ChromeMode, Invocation, POLL_INTERVAL, START_TIMEOUT, StartError, log_file};
use crate::model::ChromeSettings;
use crate::platform;

/// A launcher may return at once, and leave the browser to start behind it.
const LAUNCHER_DELAY: Duration = Duration::from_secs(3);

pub const NO_DISPLAY: &str = "there is no display to open Chrome's window on; run `tabcouncil login` in a terminal \
    on your desktop, and later commands will use that desktop from wherever they are run";

/// Starts the Chrome that work is done in. An error is written for the person.
pub(super) async fn launch(settings: &ChromeSettings, desktop: &Desktop) -> Result<Endpoint, String> {
    let mut invocation = prepare(settings, ChromeMode::Work)?;
    let started = if uses_pipe(settings) {
        invocation.start(desktop).await.map(|_| Endpoint::of_relay(&invocation.profile))
    } else {
        spawn_with_port(&mut invocation, desktop).await.map(|(_, endpoint)| endpoint)
    };
    started.map_err(|error| explain(&error, &invocation, desktop))
}

/// Opens `urls` in a window with no debugging. Returns its process, if that can be asked to quit.
pub async fn launch_for_sign_in(
    settings: &ChromeSettings,
    desktop: &Desktop,
    urls: Vec<String>,
) -> Result<Option<u32>, String> {
    let mut invocation = prepare(settings, ChromeMode::SignIn)?;
    invocation.arguments.extend(urls);
    let pid = invocation.start(desktop).await.map_err(|error| explain(&error, &invocation, desktop))?;
    Ok(pid.filter(|_| Installation::find(settings).is_ok_and(|found| found.takes_signals())))
}

/// Any local user can reach a port, so there is one only on Windows, or where the person's own arguments ask for it.
pub fn uses_pipe(settings: &ChromeSettings) -> bool {
    cfg!(unix) && !settings.args.iter().any(|argument| argument.starts_with("--remote-debugging-port"))
}

/// Makes the profile's folder, and works out the command line.
pub(super) fn prepare(settings: &ChromeSettings, mode: ChromeMode) -> Result<Invocation, String> {
    let installation = Installation::find(settings)?;
    let profile = installation.usable_profile(&settings.profile);
    platform::create_private_dir(&profile).map_err(|error| unusable(&profile, &error.to_string()))?;
    let mut arguments = vec![format!("--user-data-dir={}", profile.display())];
    let switches = [
        ("--no-first-run", true),
        ("--no-default-browser-check", true),
        ("--no-sandbox", platform::is_root()),
        // From an elevated shell, Chrome would otherwise start itself again and exit.
        ("--do-not-de-elevate", cfg!(windows)),
        ("--headless=new", settings.headless),
        ("--window-size=1280,900", settings.headless),
        // Closing the last window must end it, or the profile stays taken.
        ("--disable-background-mode", mode == ChromeMode::SignIn),
    ];
    arguments.extend(switches.iter().filter(|(_, applies)| *applies).map(|(switch, _)| switch.to_string()));
    let chosen = settings.chosen_profile.clone().map(ProfilePath).filter(|chosen| chosen.is_in(&profile));
    arguments.extend(chosen.map(|chosen| format!("--profile-directory={}", chosen.folder_name())));
    arguments.extend(settings.args.iter().cloned());
    match mode {
        ChromeMode::SignIn => {
            arguments.retain(|argument| !is_headless(argument) && !argument.starts_with("--remote-debugging"))
        }
        // A tab that is not ours, so that closing ours never closes the last window.
        ChromeMode::Work => arguments.push("about:blank".into()),
    }
    Ok(Invocation { program: installation.program, arguments, profile, mode })
}

fn is_headless(argument: &str) -> bool {
    argument.starts_with("--headless") || argument == "--ozone-platform=headless"
}

/// Whether the Chrome that work is done in would open a window.
pub fn needs_display(settings: &ChromeSettings) -> bool {
    !settings.headless && !settings.args.iter().any(|argument| is_headless(argument))
}

pub(super) async fn spawn_with_port(
    invocation: &mut Invocation,
    desktop: &Desktop,
) -> Result<(tokio::process::Child, Endpoint), StartError> {
    // First, so that a port among the person's arguments wins.
    invocation.arguments.insert(0, "--remote-debugging-port=0".into());
    let (profile, mut command) = (&invocation.profile, invocation.command()?);
    desktop.apply_to(command.as_std_mut());
    platform::detach(command.as_std_mut());
    let left_over = Address::from_profile(profile);
    let mut child = command.spawn()?;

    let (mut deadline, mut error) = (Instant::now() + START_TIMEOUT, StartError::Silent);
    while Instant::now() < deadline {
        let announced = Address::from_profile(profile).filter(|address| Some(address) != left_over.as_ref());
        if let Some(address) = announced.or_else(|| logged_address(profile))
            && let Ok(endpoint) = address.resolve().await
        {
            return Ok((child, endpoint));
        }
        if let (StartError::Silent, Ok(Some(status))) = (&error, child.try_wait()) {
            deadline = Instant::now() + if status.success() { LAUNCHER_DELAY } else { Duration::ZERO };
            error = StartError::Exited { code: status.code() };
        }
        sleep(POLL_INTERVAL).await;
    }
    Err(error)
}

fn read_log(profile: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(log_file(profile)).unwrap_or_default()).into_owned()
}

/// With a fixed port among its arguments, Chrome writes no `DevToolsActivePort`.
pub(super) fn logged_address(profile: &Path) -> Option<Address> {
    let log = read_log(profile);
    Address::parse(log.split_once("DevTools listening on ")?.1.split_once('\n')?.0.trim()).ok()
}

fn unusable(profile: &Path, cause: &str) -> String {
    format!(
        "the profile {} cannot be used: {cause}; make it writable, or set `profile` under [chrome] in config.toml \
         to a folder that the browser can write to, then run `tabcouncil login`",
        profile.display()
    )
}

pub(super) fn explain(error: &StartError, invocation: &Invocation, desktop: &Desktop) -> String {
    let has_window = !invocation.arguments.iter().any(|argument| is_headless(argument));
    match error {
        StartError::Exited { code } if *code != Some(0) && has_window && !desktop.has_display() => {
            NO_DISPLAY.into()
        }
        _ => diagnose(error, &invocation.program, &invocation.profile, &read_log(&invocation.profile)),
    }
}

fn diagnose(error: &StartError, program: &Path, profile: &Path, log: &str) -> String {
    let line_with = |words: &[&str]| {
        let line = log.lines().find(|line| words.iter().any(|word| line.contains(word)))?;
        // Chrome begins each line with its process, the time and a place in its source.
        Some(line.split_once("] ").map_or(line, |(_, message)| message).trim())
    };
    let (name, log_file) = (program.display(), log_file(profile));
    let next = format!("see {}, then run `tabcouncil login`", log_file.display());
    if let StartError::Io(cause) = error {
        unusable(profile, cause)
    } else if line_with(&["appears to be in use"]).is_some() {
        format!(
            "the profile {} is locked by a Chrome on another computer, or under an earlier name of this one; if none \
             is using it, delete SingletonLock there, then run `tabcouncil login`",
            profile.display()
        )
    } else if let Some(line) = line_with(&["SingletonLock: Permission denied", "SingletonLock: Read-only"]) {
        unusable(profile, line)
    } else if line_with(&["Missing X server", "connect to Wayland display", "cannot open display"]).is_some()
    {
        NO_DISPLAY.into()
    } else if let Some(line) = line_with(&["disallowed by the system admin"]) {
        format!(
            "a policy keeps {name} from being used ({line}); choose another browser with `tabcouncil login`"
        )
    } else if matches!(error, StartError::Exited { code: Some(0) })
        || log.contains("SingletonLock: File exists")
    {
        format!(
            "a Chrome without debugging already has the profile {} open; quit that Chrome, then run the command again",
            profile.display()
        )
    } else {
        let last_line = log.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it gave no reason");
        match error {
            StartError::Exited { code: Some(code) } => {
                format!("{name} ended with status {code}: {last_line}; {next}")
            }
            StartError::Exited { code: None } => format!("{name} crashed: {last_line}; {next}"),
            _ => format!("{name} started and does not answer: {last_line}; {next}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_failure_to_start_gets_its_own_cause() {
        for (code, log, expected) in [
            (
                21,
                "[9:9:ERROR:posix.cc:340] Failed to create /p/SingletonLock: Permission denied (13)",
                "cannot be used: Failed to create",
            ),
            (
                21,
                "[9:9:ERROR:posix.cc:358] The profile appears to be in use by another Chromium process",
                "another computer",
            ),
            (1, "[9:9:ERROR:ozone_platform_x11.cc:249] Missing X server or $DISPLAY", "no display"),
            (0, "", "already has the profile /p open"),
            (127, "first\nlibnss3.so: cannot open shared object file\n", "status 127: libnss3.so"),
        ] {
            let message =
                diagnose(&StartError::Exited { code: Some(code) }, "chrome".as_ref(), "/p".as_ref(), log);
            assert!(message.contains(expected) && !message.contains("headless"), "{message}");
        }
    }
}
