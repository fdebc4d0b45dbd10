//! One control, read and changed in the same way whether it is a picker or a switch.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use super::switch::Switch;
use crate::chat::page::ChatPage;
use crate::chat::timer::ms;
use crate::model::{ControlOption, Failure, Outcome};

/// The names of a switch's two options.
pub const ON: &str = "on";
pub const OFF: &str = "off";

/// A page may draw its controls this long after its editor, once it has loaded the account.
pub const APPEARS_WITHIN: Duration = ms(2500);
/// A page may show a choice only once the site has saved it.
const TAKES_WITHIN: Duration = ms(2000);
/// A reading may open a menu, so it is not repeated on every change of the page.
pub const BETWEEN_READINGS: Duration = ms(150);
/// Saving a choice takes one request. Leaving the page before its end could undo the choice.
const SAVED_WITHIN: Duration = ms(1500);

/// Its JSON form is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    Picker(String),
    /// By its mode's name.
    Switch(String),
}

impl std::fmt::Display for Control {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Picker(name) => write!(formatter, "{name}"),
            Self::Switch(name) => write!(formatter, "{name} switch"),
        }
    }
}

impl Control {
    /// Empty if the page has no such control.
    pub async fn read(&self, page: &ChatPage) -> Result<Vec<ControlOption>, Failure> {
        match self {
            Self::Picker(name) => Box::pin(page.provider.read_picker(page.access(), name)).await,
            Self::Switch(name) => match Switch::of(page, name) {
                Some(switch) => switch.read().await,
                None => Ok(Vec::new()),
            },
        }
    }

    /// The same, for a control that is expected.
    pub async fn read_patiently(&self, page: &ChatPage) -> Result<Vec<ControlOption>, Failure> {
        self.read_until(page, APPEARS_WITHIN, |options| !options.is_empty()).await
    }

    async fn read_until(
        &self,
        page: &ChatPage,
        patience: Duration,
        is_done: impl Fn(&[ControlOption]) -> bool,
    ) -> Result<Vec<ControlOption>, Failure> {
        let deadline = Instant::now() + patience;
        loop {
            let options = self.read(page).await?;
            if is_done(&options) || Instant::now() >= deadline {
                return Ok(options);
            }
            sleep(BETWEEN_READINGS).await;
        }
    }

    /// Chooses an option, and returns once the site has saved it.
    pub async fn choose(&self, page: &mut ChatPage, option: &str) -> Result<(), Failure> {
        match self {
            Self::Picker(name) => Box::pin(page.provider.choose(page.access(), name, option)).await?,
            Self::Switch(name) => {
                let switch =
                    Switch::of(page, name).ok_or_else(|| unavailable(format!("there is no {self}")))?;
                switch.set(option == ON).await?;
            }
        }
        page.refresh().await?;
        let is_saved = page.until(|state, timer| {
            Ok((!state.network.is_uploading() || timer.lasted("saving", SAVED_WITHIN)).then_some(()))
        });
        is_saved.await
    }

    /// The current option, once the page shows one that `is_right` accepts. `name` is what it should be.
    pub async fn confirm(
        &self,
        page: &ChatPage,
        name: &str,
        is_right: impl Fn(&ControlOption) -> bool,
    ) -> Result<String, Failure> {
        let options =
            self.read_until(page, TAKES_WITHIN, |options| current(options).is_some_and(&is_right)).await?;
        match current(&options) {
            Some(option) if is_right(option) => Ok(option.name.clone()),
            Some(other) => {
                Err(unavailable(format!("the {self} was set to {name}, but shows {}", other.name)))
            }
            None => Err(unavailable(format!("the page does not show that the {self} is {name}"))),
        }
    }
}

pub fn current(options: &[ControlOption]) -> Option<&ControlOption> {
    options.iter().find(|option| option.current)
}

pub fn unavailable(detail: impl Into<String>) -> Failure {
    Failure::new(Outcome::ModelUnavailable, detail)
}

/// A name as it is compared: without case, spacing or invisible characters, and with one kind of hyphen.
pub fn folded(name: &str) -> String {
    let is_shown = |letter: &char| !letter.is_whitespace() && !is_invisible(*letter);
    let plain = |letter| if matches!(letter, '\u{2010}'..='\u{2015}') { '-' } else { letter };
    name.chars().filter(is_shown).map(plain).flat_map(char::to_lowercase).collect()
}

pub fn is_invisible(letter: char) -> bool {
    matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{feff}')
}

#[test]
fn names_match_whole_but_for_case_and_spacing() {
    assert_eq!(folded(" K\u{200b}3.1\u{a0} PRO"), folded("k3.1 pro"));
    assert_eq!(folded("GPT\u{2011}5.6"), folded("gpt-5.6"));
    assert_ne!(folded("K3.1"), folded("K3.1 Pro"));
}
