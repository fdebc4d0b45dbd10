//! A site's own controls: the menus that choose a model, and the switches for its modes.
//!
//! What a step wants of them is named by a *purpose*: a tier, a mode, [`PLAIN_CHAT`] or [`TEMPORARY`].

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::{Site, Tier};

/// The purpose of every new chat. A site may remember that the person last used another of its products.
pub const PLAIN_CHAT: &str = "chat";
/// Declared like a mode, but asked for with `--temporary`.
pub const TEMPORARY: &str = "temporary";

/// A set of options of which one is chosen. The provider's hooks read and change it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Picker {
    pub name: String,
    /// The purposes that its options can serve.
    pub serves: Vec<String>,
}

impl Picker {
    /// Whether `models` lists its options, and `--model` can name them.
    pub fn holds_models(&self) -> bool {
        !self.serves.iter().any(|purpose| purpose == PLAIN_CHAT)
    }
}

/// One option of a control, as the page shows it now.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ControlOption {
    pub name: String,
    pub current: bool,
    pub available: bool,
    #[serde(skip)]
    pub serves: Vec<String>,
}

/// How a mode is turned on: by a switch, or by an address. The host works both. The names are the keys of
/// `[modes.NAME]` in a provider's `.toml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mode {
    /// Selects what is clicked.
    pub switch: Option<String>,
    /// The captions of the switch, where `switch` and `on` also match those of other modes.
    pub labels: Vec<String>,
    /// Selects the control that opens the menu in which the switch is.
    pub menu: Option<String>,
    /// Selects something that shows only while the mode is on.
    pub on: Option<String>,
    /// Opens a new chat in this mode. It may be relative to the start page.
    pub url: Option<String>,
    /// Selects something that shows that the site has ignored `url`.
    pub off: Option<String>,
    /// The tiers that turn the switch on.
    pub on_for: Vec<String>,
    /// The tiers that turn it off.
    pub off_for: Vec<String>,
    /// The site may ask a question first, and then work for longer than the default time limits allow.
    pub slow: bool,
}

impl Site {
    /// What `--with` can name.
    pub fn mode_names(&self) -> Vec<String> {
        let purposes = self.modes.keys().chain(self.pickers.iter().flat_map(|picker| &picker.serves));
        let modes: std::collections::BTreeSet<_> = purposes.filter(|purpose| is_mode(purpose)).collect();
        modes.into_iter().cloned().collect()
    }

    pub fn has_temporary_chat(&self) -> bool {
        self.modes.contains_key(TEMPORARY)
    }

    pub fn is_slow_in(&self, mode: &str) -> bool {
        self.modes.get(mode).is_some_and(|mode| mode.slow)
    }
}

fn is_mode(purpose: &str) -> bool {
    ![PLAIN_CHAT, TEMPORARY].contains(&purpose) && Tier::from_str(purpose, false).is_err()
}
