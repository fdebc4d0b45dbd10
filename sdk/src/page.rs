//! The tab that a hook works on.

use std::time::Duration;

use crate::{Error, Result};

/// How long a helper waits for a menu to open or a label to change.
const PATIENCE: Duration = Duration::from_secs(4);
const BETWEEN_LOOKS_MS: u32 = 40;

#[derive(Clone, Copy)]
pub(crate) enum Gesture {
    Click,
    Hover,
    Focus,
}

/// The host's page, or a fake one.
pub(crate) trait Tab {
    fn query(&self, selector: &str) -> Result<Vec<Element>>;
    fn act(&self, gesture: Gesture, selector: &str, index: u32) -> Result;
    fn press(&self, key: &str) -> Result;
    fn wait(&self, selector: &str, present: bool, timeout_ms: u32) -> Result;
    fn pause(&self, ms: u32);
}

/// An element as it was when queried.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Element {
    /// Its text, as the page gives it. See [`Element::label`].
    pub text: String,
    /// Its attributes, by name.
    pub attributes: Vec<(String, String)>,
    /// Whether it is rendered.
    pub visible: bool,
    selector: String,
    index: u32,
}

impl Element {
    /// A visible element, for a [`FakePage`](crate::testing::FakePage).
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), attributes: Vec::new(), visible: true, selector: String::new(), index: 0 }
    }

    /// The same with an attribute set.
    #[must_use]
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.attributes.retain(|(known, _)| known != name);
        self.attributes.push((name.into(), value.into()));
        self
    }

    /// The same, not rendered.
    #[must_use]
    pub fn hidden(self) -> Self {
        Self { visible: false, ..self }
    }

    /// Its text as [`plain_text`] gives it.
    pub fn label(&self) -> String {
        plain_text(&self.text)
    }

    /// Whether its whole text is one of `labels`, but for case, spacing and zero-width characters.
    pub fn is(&self, labels: &[&str]) -> bool {
        let own = self.label();
        labels.iter().any(|label| own.eq_ignore_ascii_case(&plain_text(label)))
    }

    /// Whether its text starts with one of `labels`: for a row whose name runs into its description.
    pub fn starts_with(&self, labels: &[&str]) -> bool {
        let own = self.label().to_ascii_lowercase();
        labels.iter().any(|label| own.starts_with(&plain_text(label).to_ascii_lowercase()))
    }

    /// Whether its text holds one of `labels`.
    pub fn contains(&self, labels: &[&str]) -> bool {
        let own = self.label().to_ascii_lowercase();
        labels.iter().any(|label| own.contains(&plain_text(label).to_ascii_lowercase()))
    }

    /// The value of an attribute.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// Whether `class` is one of its classes.
    pub fn has_class(&self, class: &str) -> bool {
        self.attribute("class").is_some_and(|classes| classes.split_whitespace().any(|own| own == class))
    }

    /// Whether it says that it is checked, pressed or selected.
    pub fn is_on(&self) -> bool {
        ["aria-checked", "aria-pressed", "aria-selected"]
            .iter()
            .any(|name| self.attribute(name) == Some("true"))
    }

    /// Whether it says that it is disabled.
    pub fn is_disabled(&self) -> bool {
        self.attribute("disabled").is_some() || self.attribute("aria-disabled") == Some("true")
    }
}

/// `text` without zero-width characters, trimmed, and with each run of white space as one space.
pub fn plain_text(text: &str) -> String {
    let is_zero_width =
        |c: &char| matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{feff}');
    let shown: String = text.chars().filter(|c| !is_zero_width(c)).collect();
    shown.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The step's own tab. Each operation fails unless the tab is on one of the plugin's granted origins.
///
/// Selectors are CSS; join alternatives with commas. Helpers that wait do so for up to four seconds.
pub struct Page<'a>(pub(crate) &'a dyn Tab);

impl Page<'_> {
    /// All that matches now, hidden or not.
    pub fn query(&self, selector: &str) -> Result<Vec<Element>> {
        let found = self.0.query(selector)?.into_iter().zip(0..);
        Ok(found.map(|(element, index)| Element { selector: selector.into(), index, ..element }).collect())
    }

    /// All that matches now and is visible.
    pub fn visible(&self, selector: &str) -> Result<Vec<Element>> {
        Ok(self.query(selector)?.into_iter().filter(|element| element.visible).collect())
    }

    /// The first visible match now, if any.
    pub fn first(&self, selector: &str) -> Result<Option<Element>> {
        Ok(self.visible(selector)?.into_iter().next())
    }

    /// Waits for a visible match.
    pub fn find(&self, selector: &str) -> Result<Element> {
        self.find_where(selector, |_| true)
    }

    /// Waits for a visible match that `wanted` accepts. This is also how to confirm that a label has changed.
    pub fn find_where(&self, selector: &str, wanted: impl Fn(&Element) -> bool) -> Result<Element> {
        let mut seen = Vec::new();
        let found = self.until(PATIENCE, || {
            seen = self.visible(selector)?;
            Ok(seen.iter().find(|element| wanted(element)).cloned())
        })?;
        found.ok_or_else(|| {
            let labels: Vec<_> = seen.iter().map(Element::label).collect();
            Error::not_found(if labels.is_empty() {
                format!("nothing matches {selector}")
            } else {
                format!("{selector} shows only: {}", labels.join(" | "))
            })
        })
    }

    /// Waits for the visible match whose whole text is one of `labels`, as [`Element::is`] compares them.
    pub fn find_text(&self, selector: &str, labels: &[&str]) -> Result<Element> {
        self.find_where(selector, |element| element.is(labels))
    }

    /// Clicks an element that a query returned.
    pub fn click(&self, element: &Element) -> Result {
        self.0.act(Gesture::Click, &element.selector, element.index)
    }

    /// Waits for a visible match, clicks it, and returns it as it was before the click.
    pub fn click_first(&self, selector: &str) -> Result<Element> {
        let element = self.find(selector)?;
        self.click(&element).map(|()| element)
    }

    /// Waits for the row whose whole text is one of `labels`, clicks it, and returns it as it was before the click.
    pub fn click_text(&self, selector: &str, labels: &[&str]) -> Result<Element> {
        let element = self.find_text(selector, labels)?;
        self.click(&element).map(|()| element)
    }

    /// Moves the pointer over an element.
    pub fn hover(&self, element: &Element) -> Result {
        self.0.act(Gesture::Hover, &element.selector, element.index)
    }

    /// Gives an element the focus.
    pub fn focus(&self, element: &Element) -> Result {
        self.0.act(Gesture::Focus, &element.selector, element.index)
    }

    /// Presses a key, such as `Escape` or `ArrowRight`, on the element that has the focus.
    pub fn press(&self, key: &str) -> Result {
        self.0.press(key)
    }

    /// Waits until a visible element matches.
    pub fn wait_for(&self, selector: &str) -> Result {
        self.wait(selector, true, PATIENCE)
    }

    /// Waits until no visible element matches.
    pub fn wait_gone(&self, selector: &str) -> Result {
        self.wait(selector, false, PATIENCE)
    }

    /// Waits up to `timeout` until a visible element matches, or until none does.
    pub fn wait(&self, selector: &str, present: bool, timeout: Duration) -> Result {
        self.0.wait(selector, present, timeout.as_millis().try_into().unwrap_or(u32::MAX))
    }

    /// Calls `look` until it finds something, letting the page run for `timeout` in all between the calls.
    pub fn until<T>(
        &self,
        timeout: Duration,
        mut look: impl FnMut() -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        for _ in 0..timeout.as_millis() / u128::from(BETWEEN_LOOKS_MS) {
            if let Some(found) = look()? {
                return Ok(Some(found));
            }
            self.0.pause(BETWEEN_LOOKS_MS);
        }
        look()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::FakePage;

    #[test]
    fn a_row_is_chosen_by_its_whole_visible_text() {
        let rows = [Element::new("Pro Max"), Element::new("Pro").hidden(), Element::new(" P\u{200b}ro\n")];
        let fake = FakePage::new().with("li", rows);
        assert_eq!(fake.page().click_text("li", &["pro"]).unwrap().label(), "Pro");
        assert_eq!(fake.actions(), ["click li[2]"]);
    }

    #[test]
    fn a_missing_row_names_those_on_offer() {
        let fake = FakePage::new().with("li", [Element::new("Flash"), Element::new("Lite")]);
        let error = fake.page().click_text("li", &["Pro"]).unwrap_err();
        assert_eq!(error, Error::not_found("li shows only: Flash | Lite"));
        assert!(fake.actions().is_empty());
    }
}
