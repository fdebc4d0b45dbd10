//! Where Chrome and its profiles are on each system.

use std::path::PathBuf;

use crate::home::path_from_env;

/// Names to look up on `PATH` and whole paths, best first.
pub fn executables() -> Vec<PathBuf> {
    if cfg!(windows) {
        let roots = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"].map(path_from_env);
        let programs = [r"Google\Chrome\Application\chrome.exe", r"Chromium\Application\chrome.exe"];
        under(roots, &programs)
    } else if cfg!(target_os = "macos") {
        let roots =
            [Some("/Applications".into()), path_from_env("HOME").map(|home| home.join("Applications"))];
        under(
            roots,
            &["Google Chrome.app/Contents/MacOS/Google Chrome", "Chromium.app/Contents/MacOS/Chromium"],
        )
    } else {
        ["google-chrome-stable", "google-chrome", "chromium", "chromium-browser", "/opt/google/chrome/chrome"]
            .map(PathBuf::from)
            .into()
    }
}

/// The default data folders of the person's own browsers.
pub fn personal_profiles() -> Vec<PathBuf> {
    let home = path_from_env("HOME");
    if cfg!(windows) {
        let folders = [r"Google\Chrome\User Data", r"Google\Chrome Beta\User Data", r"Chromium\User Data"];
        under([path_from_env("LOCALAPPDATA")], &folders)
    } else if cfg!(target_os = "macos") {
        let support = home.map(|home| home.join("Library/Application Support"));
        under([support], &["Google/Chrome", "Google/Chrome Beta", "Chromium"])
    } else {
        let config = path_from_env("XDG_CONFIG_HOME").or_else(|| Some(home.as_ref()?.join(".config")));
        let packaged = ["snap/chromium/common/chromium", ".var/app/com.google.Chrome/config/google-chrome"];
        [under([config], &["google-chrome", "google-chrome-beta", "chromium"]), under([home], &packaged)]
            .concat()
    }
}

fn under<const N: usize>(roots: [Option<PathBuf>; N], paths: &[&str]) -> Vec<PathBuf> {
    paths.iter().flat_map(|path| roots.iter().flatten().map(move |root| root.join(path))).collect()
}

pub fn is_wsl() -> bool {
    path_from_env("WSL_DISTRO_NAME").is_some()
        || std::fs::read_to_string("/proc/sys/kernel/osrelease")
            .is_ok_and(|release| release.to_lowercase().contains("microsoft"))
}

pub fn has_display() -> bool {
    !cfg!(target_os = "linux")
        || ["DISPLAY", "WAYLAND_DISPLAY"].into_iter().any(|name| path_from_env(name).is_some())
}
