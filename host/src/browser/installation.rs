//! A browser that is installed here, and where its packaging lets it keep a profile.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::model::ChromeSettings;
use crate::platform::chrome;
use crate::platform::path_from_env;

/// A program past this size is no wrapper script.
const LARGEST_SCRIPT: u64 = 32 * 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installation {
    pub program: PathBuf,
    packaging: Packaging,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Packaging {
    Native,
    /// With the snap's name.
    Snap(String),
    /// With the application's id.
    Flatpak(String),
}

impl Installation {
    /// The browser that would be started. The error is written for the person.
    pub fn find(settings: &ChromeSettings) -> Result<Self, String> {
        match &settings.path {
            Some(path) => which::which(path).map(Self::at).map_err(|_| {
                format!(
                    "{} is not a program; correct CHROMIUM_PATH, or `path` under [chrome] in config.toml, \
                     then run `tabcouncil login`",
                    path.display()
                )
            }),
            None => Self::all().into_iter().next().ok_or_else(|| {
                "no Chrome, Chromium, Edge or Brave was found; install one, or set `path` under [chrome] in \
                 config.toml, then run `tabcouncil login`"
                    .into()
            }),
        }
    }

    /// Each browser once, best first, though most have several names.
    pub fn all() -> Vec<Self> {
        let mut found = indexmap::IndexMap::new();
        for program in chrome::executables().into_iter().filter_map(|name| which::which(name).ok()) {
            let installation = Self::at(program);
            let identity = match &installation.packaging {
                Packaging::Native => dunce::canonicalize(&installation.program).unwrap_or_default(),
                Packaging::Snap(name) | Packaging::Flatpak(name) => name.into(),
            };
            found.entry(identity).or_insert(installation);
        }
        found.into_values().collect()
    }

    fn at(program: PathBuf) -> Self {
        // Ubuntu's `chromium-browser` is a script that runs the snap, and people write such scripts for a Flatpak.
        let is_small = program.metadata().is_ok_and(|file| file.len() <= LARGEST_SCRIPT);
        let script = is_small.then(|| std::fs::read_to_string(&program).ok()).flatten().unwrap_or_default();
        let link = std::fs::read_link(&program).unwrap_or_default();
        let packaging = Packaging::named_in(&format!("{}\n{}\n{script}", program.display(), link.display()));
        Self { program, packaging }
    }

    /// `wanted`, or its stand-in for a browser that cannot reach it.
    pub fn usable_profile(&self, wanted: &Path) -> PathBuf {
        path_from_env("HOME")
            .map_or_else(|| wanted.into(), |home| self.packaging.usable_profile(wanted, &home))
    }

    /// A signal would end a Flatpak's sandbox, and the browser in it would save nothing.
    pub fn takes_signals(&self) -> bool {
        cfg!(unix) && !matches!(self.packaging, Packaging::Flatpak(_))
    }
}

/// The data folder of the Chrome that we start.
pub fn dedicated_profile(settings: &ChromeSettings) -> PathBuf {
    let installation = Installation::find(settings);
    installation.map_or_else(|_| settings.profile.clone(), |found| found.usable_profile(&settings.profile))
}

impl Packaging {
    fn named_in(text: &str) -> Self {
        let find = |pattern| {
            let pattern = regex_lite::Regex::new(pattern).expect("the pattern is valid");
            pattern.captures(text).map(|found| found[1].to_owned())
        };
        let snap = find(r"(?:/snap/bin/|snap run )([a-z0-9-]+)").map(Self::Snap);
        let flatpak =
            || find(r"(?:flatpak/exports/bin/|flatpak run (?:-\S+ +)*)(\w+\.[\w.-]+)").map(Self::Flatpak);
        snap.or_else(flatpak).unwrap_or(Self::Native)
    }

    fn usable_profile(&self, wanted: &Path, home: &Path) -> PathBuf {
        let (own, is_reachable) = match self {
            Self::Native => return wanted.into(),
            // A snap sees the home folder, less its hidden folders and those of other snaps.
            Self::Snap(name) => {
                let first = wanted.strip_prefix(home).ok().and_then(|inside| inside.iter().next()?.to_str());
                let is_open = first.is_some_and(|first| !first.starts_with('.') && first != "snap");
                (home.join("snap").join(name).join("common"), is_open)
            }
            // Only some Flatpaks see the home folder. A profile that has been used there keeps its sign-ins.
            Self::Flatpak(id) => (home.join(".var/app").join(id).join("data"), was_used(wanted)),
        };
        if is_reachable || wanted.starts_with(&own) {
            return wanted.into();
        }
        let hash = Sha256::digest(wanted.as_os_str().as_encoded_bytes());
        own.join(format!("tabcouncil-{}", hex::encode(&hash[..4])))
    }
}

/// Whether a Chrome has ever run on this data folder.
pub fn was_used(profile: &Path) -> bool {
    profile.join("Local State").exists()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packaging_is_told_from_a_path_or_a_wrapper_script() {
        let (snap, flatpak) =
            (|name: &str| Packaging::Snap(name.into()), |id: &str| Packaging::Flatpak(id.into()));
        for (text, expected) in [
            ("/usr/bin/google-chrome\n/opt/google/chrome/google-chrome", Packaging::Native),
            ("/snap/bin/brave\n/usr/bin/snap", snap("brave")),
            ("/usr/bin/chromium-browser\n\n#!/bin/sh\nexec /snap/bin/chromium \"$@\"", snap("chromium")),
            ("/var/lib/flatpak/exports/bin/com.google.Chrome\n", flatpak("com.google.Chrome")),
            (
                "chrome\n\nexec flatpak run --branch=stable com.microsoft.Edge \"$@\"",
                flatpak("com.microsoft.Edge"),
            ),
        ] {
            assert_eq!(Packaging::named_in(text), expected, "{text}");
        }
    }

    #[test]
    fn a_profile_moves_only_where_the_browser_cannot_reach_it() {
        let home = Path::new("/home/a");
        let snap = |wanted: &str| Packaging::Snap("chromium".into()).usable_profile(wanted.as_ref(), home);
        for reachable in ["/home/a/profiles/.chat", "/home/a/snap/chromium/common/mine"] {
            assert_eq!(snap(reachable), Path::new(reachable));
        }
        let (hidden, outside) =
            (snap("/home/a/.local/share/tabcouncil/chrome-profile"), snap("/tmp/profile"));
        assert_ne!(hidden, outside);
        for moved in [hidden, outside] {
            assert_eq!(moved.parent(), Some(Path::new("/home/a/snap/chromium/common")));
        }
        let flatpak =
            Packaging::Flatpak("com.brave.Browser".into()).usable_profile("/home/a/new".as_ref(), home);
        assert!(flatpak.starts_with("/home/a/.var/app/com.brave.Browser/data"));
    }
}
