//! Where Chrome, Chromium, Edge and Brave keep their programs and their data on each system.

use std::path::PathBuf;

use super::files::path_from_env;

/// Names to look up on `PATH` and whole paths, best first.
pub fn executables() -> Vec<PathBuf> {
    let home = path_from_env("HOME");
    if cfg!(windows) {
        let programs = [
            r"Google\Chrome\Application\chrome.exe",
            r"Chromium\Application\chrome.exe",
            r"Microsoft\Edge\Application\msedge.exe",
            r"BraveSoftware\Brave-Browser\Application\brave.exe",
        ];
        under(["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"].map(path_from_env), &programs)
    } else if cfg!(target_os = "macos") {
        let programs = ["Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"]
            .map(|name| format!("{name}.app/Contents/MacOS/{name}"));
        under([Some("/Applications".into()), home.map(|home| home.join("Applications"))], &programs)
    } else {
        let native = [
            "google-chrome-stable",
            "google-chrome",
            "chromium",
            "chromium-browser",
            "/opt/google/chrome/chrome",
            "/snap/bin/chromium",
            "microsoft-edge-stable",
            "microsoft-edge",
            "brave-browser",
            "brave",
            "/snap/bin/brave",
        ];
        let data = path_from_env("XDG_DATA_HOME").or_else(|| Some(home?.join(".local/share")));
        let exports = FLATPAKS.map(|(id, _)| format!("flatpak/exports/bin/{id}"));
        [native.map(PathBuf::from).into(), under([data, Some("/var/lib".into())], &exports)].concat()
    }
}

/// Each Flatpak's id, and its data folder under its own `config`.
const FLATPAKS: [(&str, &str); 4] = [
    ("com.google.Chrome", "google-chrome"),
    ("org.chromium.Chromium", "chromium"),
    ("com.microsoft.Edge", "microsoft-edge"),
    ("com.brave.Browser", "BraveSoftware/Brave-Browser"),
];

/// The default data folders of the person's own browsers.
pub fn personal_data_folders() -> Vec<PathBuf> {
    let home = path_from_env("HOME");
    if cfg!(windows) {
        let folders = [
            r"Google\Chrome",
            r"Google\Chrome Beta",
            "Chromium",
            r"Microsoft\Edge",
            r"BraveSoftware\Brave-Browser",
        ];
        under([path_from_env("LOCALAPPDATA")], &folders.map(|folder| format!(r"{folder}\User Data")))
    } else if cfg!(target_os = "macos") {
        let folders = [
            "Google/Chrome",
            "Google/Chrome Beta",
            "Chromium",
            "Microsoft Edge",
            "BraveSoftware/Brave-Browser",
        ];
        under([home.map(|home| home.join("Library/Application Support"))], &folders)
    } else {
        let config = path_from_env("XDG_CONFIG_HOME").or_else(|| Some(home.as_ref()?.join(".config")));
        let native = [
            "google-chrome",
            "google-chrome-beta",
            "chromium",
            "microsoft-edge",
            "BraveSoftware/Brave-Browser",
        ];
        let snaps =
            ["snap/chromium/common/chromium", "snap/brave/current/.config/BraveSoftware/Brave-Browser"];
        let flatpaks = FLATPAKS.map(|(id, folder)| format!(".var/app/{id}/config/{folder}"));
        [under([config], &native), under([home.clone()], &snaps), under([home], &flatpaks)].concat()
    }
}

fn under<const N: usize>(roots: [Option<PathBuf>; N], paths: &[impl AsRef<str>]) -> Vec<PathBuf> {
    paths.iter().flat_map(|path| roots.iter().flatten().map(move |root| root.join(path.as_ref()))).collect()
}

pub fn is_wsl() -> bool {
    path_from_env("WSL_DISTRO_NAME").is_some()
        || std::fs::read_to_string("/proc/sys/kernel/osrelease")
            .is_ok_and(|release| release.to_lowercase().contains("microsoft"))
}

/// Asks a Chrome to quit as its menu would, so that it saves its sign-ins. False where there is no such request.
pub fn ask_to_quit(pid: u32) -> bool {
    #[cfg(unix)]
    if let Some(pid) = pid.try_into().ok().and_then(rustix::process::Pid::from_raw) {
        // Chrome takes SIGTERM for the end of the session, and then skips most of its shutdown.
        return rustix::process::kill_process(pid, rustix::process::Signal::INT).is_ok();
    }
    let _ = pid;
    false
}
