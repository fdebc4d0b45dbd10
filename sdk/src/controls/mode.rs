//! The description of a mode's switch.

use crate::{Setting, Tier};

/// A mode, such as `search`, that a switch or an address turns on. The host works both.
///
/// A switch is on if it says that it is pressed, checked or selected, or if [`Mode::on`] matches.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Mode {
    /// What `--with` takes. The usual ones are `search`, `research`, `think` and `image`.
    pub name: String,
    /// Settings by the names in `wit/provider.wit`.
    pub settings: Vec<(String, Setting)>,
}

impl Mode {
    /// `name` is in lower case.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), settings: Vec::new() }
    }

    /// The site's temporary chat, which `--temporary` asks for.
    pub fn temporary() -> Self {
        Self::new("temporary")
    }

    /// Selects what is clicked.
    pub fn switch(self, selector: &str) -> Self {
        self.text("switch", selector)
    }

    /// The captions of the switch, where its selectors also match those of other modes.
    pub fn labels<'a>(self, labels: impl IntoIterator<Item = &'a str>) -> Self {
        self.set("labels", Setting::texts(labels))
    }

    /// Selects the control that opens the menu in which the switch is.
    pub fn menu(self, selector: &str) -> Self {
        self.text("menu", selector)
    }

    /// Selects something that shows only while the mode is on.
    pub fn on(self, selector: &str) -> Self {
        self.text("on", selector)
    }

    /// The address of a new chat in this mode. It may be relative to the start page, as `?incognito` is.
    pub fn url(self, url: &str) -> Self {
        self.text("url", url)
    }

    /// Selects something that shows that the site has ignored [`Mode::url`].
    pub fn off(self, selector: &str) -> Self {
        self.text("off", selector)
    }

    /// The tier turns the switch on.
    pub fn on_for(self, tier: Tier) -> Self {
        self.set("on_for", Setting::texts([tier.name()]))
    }

    /// The tier turns the switch off.
    pub fn off_for(self, tier: Tier) -> Self {
        self.set("off_for", Setting::texts([tier.name()]))
    }

    /// The site may ask a question first, and then work for longer than the default time limits allow.
    pub fn slow(self) -> Self {
        self.set("slow", Setting::Flag(true))
    }

    /// Sets a setting by name, for one that has no method here.
    pub fn set(mut self, name: &str, value: Setting) -> Self {
        value.store(name, &mut self.settings);
        self
    }

    fn text(self, name: &str, value: &str) -> Self {
        self.set(name, Setting::Text(value.into()))
    }
}
