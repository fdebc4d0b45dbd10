//! A site's own controls: pickers for models and efforts, and switches for modes.
//!
//! A provider only says what is there, and makes one change when it is asked to. The host decides what to choose,
//! confirms it, looks again before the send, and puts the person's own choice back.

mod menu;
mod mode;
mod rows;

pub use menu::Menu;
pub use mode::Mode;

use crate::{Page, Result};

/// The purpose of an option that is the site's ordinary chat, where the site has other products too. It is chosen in
/// every new chat, and its picker is not listed among the models.
pub const PLAIN_CHAT: &str = "chat";

/// A set of options of which one is chosen. [`Menu`] suits most.
///
/// An option may serve *purposes*: `fast`, `strongest`, the name of a mode such as `think`, or [`PLAIN_CHAT`].
pub trait Picker {
    /// Such as `model` or `effort`.
    fn name(&self) -> &str;

    /// Every purpose that one of its options can serve.
    fn purposes(&self) -> Vec<&str>;

    /// The options as the page shows them, or none if the page has no such picker. It must choose nothing, and leave
    /// no menu open.
    fn read(&self, page: &Page) -> Result<Vec<Choice>>;

    /// Chooses the option to which `read` gave this name, and leaves no menu open. The host confirms it.
    fn choose(&self, page: &Page, name: &str) -> Result;
}

/// One option of a [`Picker`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub struct Choice {
    /// What `models` lists and `--model` takes: the name alone, with no description.
    pub name: String,
    /// It is the chosen one.
    pub current: bool,
    /// The account can choose it now.
    pub available: bool,
    /// The purposes for which the host should choose it.
    pub serves: Vec<String>,
}

impl Choice {
    /// An option that serves no purpose.
    pub fn new(name: &str, current: bool, available: bool) -> Self {
        Self { name: name.into(), current, available, serves: Vec::new() }
    }

    /// The same, serving `purpose` too if `does`.
    pub fn serving(mut self, purpose: &str, does: bool) -> Self {
        self.serves.extend(does.then(|| purpose.into()));
        self
    }
}
