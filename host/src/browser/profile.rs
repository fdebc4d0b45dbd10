//! Which of a Chrome's profiles a tab is in. Chrome opens a new tab in the profile whose window was in front last.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{BrowserError, Cdp, Tab, TabId, dedicated_profile};
use crate::model::ChromeSettings;

/// The protocol has no command that names a tab's profile, but this page does.
const VERSION_PAGE: &str = "chrome://version";
const SCRIPT: &str = r##"({ profilePath: () => new Promise((resolve) => {
  const look = () => {
    const path = document.querySelector("#profile_path")?.textContent;
    if (path) resolve(path);
  };
  new MutationObserver(look).observe(document, { childList: true, characterData: true, subtree: true });
  look();
}) })"##;

/// A profile's folder, as its Chrome spells it. That Chrome may be on another system than ours.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ProfilePath(pub String);

impl ProfilePath {
    /// The data folder, and the profile's own folder in it.
    fn split(&self) -> (&str, &str) {
        self.0.rsplit_once(['/', '\\']).unwrap_or(("", &self.0))
    }

    pub fn data_folder(&self) -> &Path {
        self.split().0.as_ref()
    }

    pub fn folder_name(&self) -> &str {
        self.split().1
    }

    pub fn is_in(&self, data_folder: &Path) -> bool {
        let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.into());
        real(self.data_folder()) == real(data_folder)
    }

    /// Every profile of the same Chrome by its folder, if that Chrome's files are on this machine.
    fn listed(&self) -> serde_json::Map<String, Value> {
        let state = std::fs::read(self.data_folder().join("Local State")).unwrap_or_default();
        let state: Value = serde_json::from_slice(&state).unwrap_or_default();
        state["profile"]["info_cache"].as_object().cloned().unwrap_or_default()
    }

    /// As Chrome's own menu shows it, with its folder where that differs.
    pub fn name(&self) -> String {
        let folder = self.folder_name();
        match self.listed().get(folder).and_then(|profile| profile["name"].as_str()) {
            Some(name) if name != folder => format!("\"{name}\" ({folder})"),
            _ => format!("\"{folder}\""),
        }
    }

    /// Chrome writes its list some seconds late, so the folders that it makes for more profiles count too.
    pub fn has_siblings(&self) -> bool {
        self.listed().len() > 1
            || self.folder_name() != "Default"
            || self.data_folder().join("Profile 1").exists()
    }
}

/// The profile that the person chose at `login`.
#[derive(Clone, Debug)]
pub struct ChosenProfile {
    pub path: ProfilePath,
    /// It is in the person's own Chrome, and they have asked for no other Chrome since.
    pub is_only_choice: bool,
}

impl ChosenProfile {
    pub fn of(settings: &ChromeSettings) -> Option<Self> {
        let path = ProfilePath(settings.chosen_profile.clone()?);
        let is_overruled = settings.dedicated || settings.endpoint.is_some();
        Some(Self { is_only_choice: !is_overruled && !path.is_in(&dedicated_profile(settings)), path })
    }

    pub fn check(&self, found: &ProfilePath) -> Result<(), BrowserError> {
        let is_same_chrome = found.data_folder() == self.path.data_folder();
        let (chosen, other) = (self.path.name(), found.name());
        let mismatch = match is_same_chrome {
            _ if *found == self.path => return Ok(()),
            true => format!(
                "Chrome opens new tabs in its profile {other}, and you chose {chosen}; bring a window of {chosen} \
                 to the front"
            ),
            false if self.is_only_choice => {
                format!("this browser uses {}, and you chose {}; open that one", found.0, self.path.0)
            }
            false => return Ok(()),
        };
        Err(BrowserError::WrongProfile(format!("{mismatch}, or run `tabcouncil login` to choose again")))
    }
}

/// The profiles seen on one connection, by browser context.
#[derive(Clone, Default)]
pub struct Profiles(Arc<Mutex<HashMap<String, ProfilePath>>>);

impl Profiles {
    /// `tab` must be a blank one of ours, which is left at `blank_url`.
    pub async fn of_tab(&self, cdp: &Cdp, tab: &TabId, blank_url: &str) -> Result<ProfilePath, BrowserError> {
        let context = cdp.tab_context(tab).await?;
        if let Some(known) = self.0.lock().get(&context) {
            return Ok(known.clone());
        }
        let tab = Tab::attach(cdp, tab, SCRIPT).await?;
        let read = async {
            tab.load(VERSION_PAGE).await?;
            let path = ProfilePath(tab.call("profilePath", Value::Null).await?);
            tab.load(blank_url).await.map(|()| path)
        };
        let read = read.await;
        tab.detach();
        read.inspect(|path| drop(self.0.lock().insert(context, path.clone())))
    }
}
