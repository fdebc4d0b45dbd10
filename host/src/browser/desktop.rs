//! The environment that a program on a Linux desktop starts with.
//!
//! An agent may start the host with little more than `HOME` and `PATH`. A Chrome started like that has no display, and
//! deletes the cookies that it cannot decrypt without the keyring. So each caller on a desktop leaves its variables in
//! a file, and Chrome gets those.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::platform;

/// These belong to one display.
const DISPLAY: [&str; 4] = ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_SESSION_TYPE"];
/// By these Chrome finds the keyring, the person's language and their input method.
const SESSION: [&str; 16] = [
    "DBUS_SESSION_BUS_ADDRESS",
    "DESKTOP_SESSION",
    "GNOME_KEYRING_CONTROL",
    "GTK_IM_MODULE",
    "KDE_FULL_SESSION",
    "KDE_SESSION_VERSION",
    "LANG",
    "LANGUAGE",
    "QT_IM_MODULE",
    "XDG_CONFIG_DIRS",
    "XDG_CONFIG_HOME",
    "XDG_CURRENT_DESKTOP",
    "XDG_DATA_DIRS",
    "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR",
    "XMODIFIERS",
];
/// It answers in milliseconds unless the session's bus has hung.
const SYSTEMD_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Desktop(BTreeMap<String, String>);

impl Desktop {
    /// Keeps this process's variables for a later start of Chrome, if it runs on a desktop.
    pub fn remember(file: &Path) {
        let own = Self::of_this_process();
        if !cfg!(target_os = "linux") || !own.names_display() {
            return;
        }
        let earlier = Self::read(file);
        // A caller with no session bus has had its environment cut down, and must not replace a whole one.
        let is_partial = own.get("DBUS_SESSION_BUS_ADDRESS").is_none() && earlier.is_running();
        let merged = if is_partial { own.filled_from(&earlier) } else { own };
        if merged != earlier {
            // Without the file, Chrome still gets the host's or the session's variables.
            let _ = merged.write(file);
        }
    }

    /// The variables of the latest caller on a desktop that still runs; else the host's own, or the login session's.
    pub async fn find(file: &Path) -> Self {
        if !cfg!(target_os = "linux") {
            return Self::of_this_process();
        }
        Self::best_of(vec![Self::read(file), Self::of_this_process(), Self::of_systemd().await])
    }

    fn best_of(mut candidates: Vec<Self>) -> Self {
        candidates.sort_by_key(|desktop| (!desktop.is_running(), !desktop.names_display()));
        candidates.into_iter().reduce(|best, next| best.filled_from(&next)).unwrap_or_default()
    }

    pub fn has_display(&self) -> bool {
        !cfg!(target_os = "linux") || self.names_display()
    }

    pub fn apply_to(&self, command: &mut std::process::Command) {
        for name in DISPLAY {
            command.env_remove(name);
        }
        command.envs(&self.0);
    }

    fn from_pairs(pairs: impl Iterator<Item = (String, String)>) -> Self {
        let is_wanted = |name: &str| DISPLAY.contains(&name) || SESSION.contains(&name);
        Self(pairs.filter(|(name, value)| is_wanted(name) && !value.is_empty()).collect())
    }

    fn of_this_process() -> Self {
        let names = DISPLAY.into_iter().chain(SESSION);
        Self::from_pairs(names.filter_map(|name| Some((name.into(), std::env::var(name).ok()?))))
    }

    /// GNOME and KDE give their variables to the user's service manager.
    async fn of_systemd() -> Self {
        let mut command = tokio::process::Command::new("systemctl");
        command.args(["--user", "show-environment"]).kill_on_drop(true);
        #[cfg(unix)]
        command.env("XDG_RUNTIME_DIR", format!("/run/user/{}", rustix::process::geteuid().as_raw()));
        let Ok(Ok(output)) = tokio::time::timeout(SYSTEMD_TIMEOUT, command.output()).await else {
            return Self::default();
        };
        let text = String::from_utf8_lossy(&output.stdout);
        let pairs = text.lines().filter_map(|line| line.split_once('='));
        // It quotes a value that has special characters, which none of ours needs.
        let plain = pairs.filter(|(_, value)| !value.starts_with("$'"));
        Self::from_pairs(plain.map(|(name, value)| (name.into(), value.into())))
    }

    fn read(file: &Path) -> Self {
        let saved = std::fs::read(file).ok().and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        Self::from_pairs(saved.unwrap_or_default().0.into_iter())
    }

    fn write(&self, file: &Path) -> std::io::Result<()> {
        platform::write_whole(file, &serde_json::to_vec(self)?)
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    fn names_display(&self) -> bool {
        self.get("DISPLAY").or(self.get("WAYLAND_DISPLAY")).is_some()
    }

    /// A log-out takes away the display's socket, or the key to it. A display on another machine cannot be checked.
    fn is_running(&self) -> bool {
        let runtime = Path::new(self.get("XDG_RUNTIME_DIR").unwrap_or_default());
        let wayland = self.get("WAYLAND_DISPLAY").map(|name| runtime.join(name));
        let number = self.get("DISPLAY").and_then(|name| name.strip_prefix(':')?.split('.').next());
        let x11 = number.map(|number| PathBuf::from(format!("/tmp/.X11-unix/X{number}")));
        let key = self.get("XAUTHORITY").map(PathBuf::from);
        self.names_display() && [wayland, x11, key].iter().flatten().all(|path| path.exists())
    }

    fn filled_from(mut self, other: &Self) -> Self {
        let is_same_display = self.get("DISPLAY") == other.get("DISPLAY") && other.is_running();
        for (name, value) in &other.0 {
            if is_same_display || !DISPLAY.contains(&name.as_str()) {
                self.0.entry(name.clone()).or_insert_with(|| value.clone());
            }
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn desktop(pairs: &[(&str, &str)]) -> Desktop {
        Desktop::from_pairs(pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())))
    }

    #[test]
    fn a_desktop_that_has_ended_gives_way_to_one_that_runs() {
        let runtime = tempfile::tempdir().unwrap();
        std::fs::write(runtime.path().join("wayland-1"), "").unwrap();
        let on = |display| {
            desktop(&[("WAYLAND_DISPLAY", display), ("XDG_RUNTIME_DIR", runtime.path().to_str().unwrap())])
        };
        let agent = desktop(&[("API_KEY", "not for Chrome")]);
        assert_eq!(Desktop::best_of(vec![on("wayland-0"), agent, on("wayland-1")]), on("wayland-1"));
    }

    #[test]
    fn another_display_lends_its_keyring_and_not_its_key() {
        let forwarded = desktop(&[("DISPLAY", "localhost:10.0")]);
        let session =
            desktop(&[("DISPLAY", "other:0"), ("XAUTHORITY", "."), ("XDG_CURRENT_DESKTOP", "GNOME")]);
        let expected = desktop(&[("DISPLAY", "localhost:10.0"), ("XDG_CURRENT_DESKTOP", "GNOME")]);
        assert_eq!(Desktop::best_of(vec![forwarded, session]), expected);
    }
}
