//! The usual picker: a control that opens a list of rows.

use std::cmp::Reverse;
use std::time::Duration;

use super::rows::{self, Row};
use super::{Choice, Picker};
use crate::{Element, Error, Page, Result};

/// A menu draws its rows within a few frames, so this is ample on a busy machine.
const OPENS_WITHIN: Duration = Duration::from_millis(2500);
/// A menu's closing animation is over by then.
const CLOSES_WITHIN: Duration = Duration::from_millis(400);
/// Escape closes one level at a time, and no known menu has more.
const MOST_LEVELS: usize = 2;

type Labels = &'static [&'static str];
type Rank = fn(&str) -> Option<u32>;

/// A [`Picker`] for a list of rows, most often in a menu that a click opens.
///
/// A row's name is its first text. It is current if it says that it is checked or selected, or else if the trigger
/// shows its name, and available unless it says that it is disabled.
///
/// ```
/// use tabcouncil_sdk::Menu;
///
/// let models = Menu::new("model", "button.model", "[role=menuitemradio]")
///     .serving("fast", |name| name.ends_with("Mini").then_some(1))
///     .serving("strongest", |name| Menu::by_prefix(name, &["Max", "Plus"]));
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Menu {
    name: String,
    trigger: Option<String>,
    trigger_labels: Labels,
    rows: String,
    is_listed: Option<fn(&str) -> bool>,
    is_name: Option<fn(&str) -> bool>,
    name_attribute: Option<String>,
    submenu: Option<Opener>,
    more: Option<Opener>,
    by_hover: bool,
    chosen_class: Option<String>,
    shown: Option<String>,
    locked: Option<String>,
    locked_labels: Labels,
    ignores_escape: bool,
    purposes: Vec<(String, Rank)>,
}

/// A row that brings up further rows.
#[derive(Clone, Debug)]
struct Opener {
    selector: String,
    labels: Labels,
}

/// A menu that has been opened.
struct OpenMenu {
    trigger: Option<Element>,
    /// What the selectors match while it is closed, which is no part of it.
    outside: Vec<String>,
}

impl Menu {
    /// `trigger` selects what opens the menu, and `rows` its options.
    pub fn new(name: &str, trigger: &str, rows: &str) -> Self {
        Self { trigger: Some(trigger.into()), ..Self::tabs(name, rows) }
    }

    /// For rows that always show, such as tabs or radio buttons.
    pub fn tabs(name: &str, rows: &str) -> Self {
        Self { name: name.into(), rows: rows.into(), ..Self::default() }
    }

    /// The trigger's text starts with one of these, where its selector matches other controls too.
    pub fn trigger_labels(self, trigger_labels: Labels) -> Self {
        Self { trigger_labels, ..self }
    }

    /// Keeps only the rows whose names `is_listed` accepts, where the selector matches others too.
    pub fn only(self, is_listed: fn(&str) -> bool) -> Self {
        Self { is_listed: Some(is_listed), ..self }
    }

    /// Of a row's texts, the first that `is_name` accepts is its name. Without one, it is still the first.
    pub fn name_like(self, is_name: fn(&str) -> bool) -> Self {
        Self { is_name: Some(is_name), ..self }
    }

    /// The attribute that holds a row's name.
    pub fn name_attribute(self, attribute: &str) -> Self {
        Self { name_attribute: Some(attribute.into()), ..self }
    }

    /// The rows are behind the item that matches `selector` and starts with one of `labels`, if there is one.
    /// With no labels, any match will do.
    pub fn submenu(self, selector: &str, labels: Labels) -> Self {
        Self { submenu: Some(Opener { selector: selector.into(), labels }), ..self }
    }

    /// Further rows are behind such an item.
    pub fn more(self, selector: &str, labels: Labels) -> Self {
        Self { more: Some(Opener { selector: selector.into(), labels }), ..self }
    }

    /// The submenu opens under the pointer, and not on a click.
    pub fn by_hover(self) -> Self {
        Self { by_hover: true, ..self }
    }

    /// The class of the current row.
    pub fn chosen_class(self, class: &str) -> Self {
        Self { chosen_class: Some(class.into()), ..self }
    }

    /// Selects what shows the current option's name, if that is not the whole trigger.
    pub fn shown_in(self, selector: &str) -> Self {
        Self { shown: Some(selector.into()), ..self }
    }

    /// A row that also matches `selector` is not available.
    pub fn locked(self, selector: &str) -> Self {
        Self { locked: Some(selector.into()), ..self }
    }

    /// A row that holds one of these texts is not available.
    pub fn locked_labels(self, locked_labels: Labels) -> Self {
        Self { locked_labels, ..self }
    }

    /// Only another click on the trigger closes the menu.
    pub fn ignores_escape(self) -> Self {
        Self { ignores_escape: true, ..self }
    }

    /// The available row whose name gets the highest rank serves `purpose`. Of equals, the first does.
    pub fn serving(mut self, purpose: &str, rank: Rank) -> Self {
        self.purposes.push((purpose.into(), rank));
        self
    }

    /// A rank for [`Menu::serving`]: names that start with the first of `prefixes` are best.
    pub fn by_prefix(name: &str, prefixes: &[&str]) -> Option<u32> {
        let name = Element::new(name);
        prefixes
            .iter()
            .rev()
            .zip(1..)
            .filter(|(prefix, _)| name.starts_with(&[prefix]))
            .map(|(_, rank)| rank)
            .last()
    }

    /// Runs `work` with the menu open, and closes it whatever happens. `None` if the page has no such menu.
    fn while_open<T>(&self, page: &Page, work: impl FnOnce(&OpenMenu) -> Result<T>) -> Result<Option<T>> {
        let Some(selector) = &self.trigger else {
            return work(&OpenMenu { trigger: None, outside: Vec::new() }).map(Some);
        };
        let Some(trigger) = find(page, selector, self.trigger_labels)? else { return Ok(None) };
        let outside = page.visible(&self.items())?.iter().map(Element::label).collect();
        page.click(&trigger)?;
        let menu = OpenMenu { trigger: Some(trigger), outside };
        if !self.becomes(page, &menu, true, OPENS_WITHIN)? {
            page.press("Escape")?;
            return Err(Error::not_found(format!("the {} menu did not open", self.name)));
        }
        let done = work(&menu);
        self.close(page, &menu)?;
        done.map(Some)
    }

    /// Selects all that shows that the menu is open.
    fn items(&self) -> String {
        let submenu = self.submenu.iter().map(|opener| opener.selector.as_str());
        Vec::from_iter([self.rows.as_str()].into_iter().chain(submenu)).join(", ")
    }

    fn becomes(&self, page: &Page, menu: &OpenMenu, open: bool, within: Duration) -> Result<bool> {
        let look = || {
            let is_open =
                page.visible(&self.items())?.iter().any(|item| !menu.outside.contains(&item.label()));
            Ok((is_open == open).then_some(()))
        };
        Ok(page.until(within, look)?.is_some())
    }

    fn close(&self, page: &Page, menu: &OpenMenu) -> Result {
        let mut is_closed = self.becomes(page, menu, false, Duration::ZERO)?;
        for _ in 0..MOST_LEVELS {
            if !is_closed && !self.ignores_escape {
                page.press("Escape")?;
                is_closed = self.becomes(page, menu, false, CLOSES_WITHIN)?;
            }
        }
        if let Some(trigger) = menu.trigger.as_ref().filter(|_| !is_closed) {
            page.click(trigger)?;
            self.becomes(page, menu, false, CLOSES_WITHIN)?;
        }
        Ok(())
    }

    fn name_of(&self, row: &Row) -> String {
        let given = self.name_attribute.as_ref().and_then(|attribute| row.element.attribute(attribute));
        let likely = || row.texts.iter().find(|text| self.is_name.is_some_and(|is_name| is_name(text)));
        given.unwrap_or_else(|| likely().unwrap_or(&row.texts[0])).into()
    }

    /// The rows that show now, with their names.
    fn rows(&self, page: &Page, menu: &OpenMenu) -> Result<Vec<(String, Row)>> {
        let inside = rows::read(page, &self.rows)?
            .into_iter()
            .filter(|row| !menu.outside.contains(&row.element.label()));
        let named = inside.map(|row| (self.name_of(&row), row));
        Ok(named.filter(|(name, _)| self.is_listed.is_none_or(|is_listed| is_listed(name))).collect())
    }

    /// The rows once `opener` has been used, if the menu has it.
    fn rows_behind(
        &self,
        page: &Page,
        menu: &OpenMenu,
        opener: Option<&Opener>,
    ) -> Result<Vec<(String, Row)>> {
        let before = self.rows(page, menu)?;
        let Some(item) = opener.map(|it| find(page, &it.selector, it.labels)).transpose()?.flatten() else {
            return Ok(before);
        };
        if self.by_hover { page.hover(&item) } else { page.click(&item) }?;
        // Rows that were there before may only have been inert, and then no new ones come.
        let patience = if before.is_empty() || self.more.is_some() { OPENS_WITHIN } else { CLOSES_WITHIN };
        let is_new = |(name, _): &(String, Row)| before.iter().all(|(old, _)| old != name);
        page.until(patience, || Ok(self.rows(page, menu)?.iter().any(is_new).then_some(())))?;
        self.rows(page, menu)
    }

    fn choices(&self, page: &Page, rows: &[(String, Row)]) -> Result<Vec<Choice>> {
        let locked =
            self.locked.as_ref().map(|locked| page.query(&format!(":is({}):is({locked})", self.rows)));
        let locked = locked.transpose()?.unwrap_or_default();
        let choice = |(name, Row { element, texts }): &(String, Row)| {
            let is_locked = element.is_disabled()
                || element.has_class("disabled")
                || locked.iter().any(|other| other.text == element.text)
                || texts.iter().any(|text| Element::new(text).is(self.locked_labels));
            let is_chosen = self.chosen_class.as_ref().is_some_and(|class| element.has_class(class));
            Choice::new(name, element.is_on() || is_chosen, !is_locked)
        };
        Ok(rows.iter().map(choice).collect())
    }

    /// For a menu that marks no row: the longest name with which the page's label starts.
    fn mark_shown(&self, page: &Page, choices: &mut [Choice]) -> Result {
        let Some(selector) = self.shown.as_ref().or(self.trigger.as_ref()) else { return Ok(()) };
        let Some(shown) = find(page, selector, self.trigger_labels)? else { return Ok(()) };
        let named = choices.iter_mut().filter(|choice| shown.starts_with(&[&choice.name]));
        if let Some(choice) = named.max_by_key(|choice| choice.name.len()) {
            choice.current = true;
        }
        Ok(())
    }
}

impl Picker for Menu {
    fn name(&self) -> &str {
        &self.name
    }

    fn purposes(&self) -> Vec<&str> {
        self.purposes.iter().map(|(purpose, _)| purpose.as_str()).collect()
    }

    fn read(&self, page: &Page) -> Result<Vec<Choice>> {
        let read = self.while_open(page, |menu| {
            let mut choices = self.choices(page, &self.rows_behind(page, menu, self.submenu.as_ref())?)?;
            if self.more.is_some() {
                let mut further = self.choices(page, &self.rows_behind(page, menu, self.more.as_ref())?)?;
                further.retain(|choice| choices.iter().all(|listed| listed.name != choice.name));
                choices.extend(further);
            }
            Ok(choices)
        });
        let mut choices = read?.unwrap_or_default();
        if !choices.iter().any(|choice| choice.current) {
            self.mark_shown(page, &mut choices)?;
        }
        for (purpose, rank) in &self.purposes {
            let available = choices.iter_mut().filter(|choice| choice.available);
            let ranked = available.filter_map(|choice| Some((rank(&choice.name)?, choice)));
            if let Some((_, best)) = ranked.min_by_key(|(rank, _)| Reverse(*rank)) {
                best.serves.push(purpose.clone());
            }
        }
        Ok(choices)
    }

    fn choose(&self, page: &Page, name: &str) -> Result {
        let missing = || Error::model_unavailable(format!("the {} menu does not offer {name}", self.name));
        let chosen = self.while_open(page, |menu| {
            let mut rows = self.rows_behind(page, menu, self.submenu.as_ref())?;
            if rows.iter().all(|(listed, _)| listed != name) {
                rows = self.rows_behind(page, menu, self.more.as_ref())?;
            }
            // A locked row may lead to a purchase.
            let at =
                self.choices(page, &rows)?.iter().position(|choice| choice.name == name && choice.available);
            page.click(&rows[at.ok_or_else(missing)?].1.element)?;
            // Most menus then close by themselves, and a click on the trigger meanwhile would open this one again.
            if menu.trigger.is_some() {
                self.becomes(page, menu, false, CLOSES_WITHIN)?;
            }
            Ok(())
        });
        chosen?.ok_or_else(missing)
    }
}

fn find(page: &Page, selector: &str, labels: Labels) -> Result<Option<Element>> {
    Ok(page.visible(selector)?.into_iter().find(|element| labels.is_empty() || element.starts_with(labels)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::FakePage;

    fn menu() -> Menu {
        Menu::new("model", "#picker", ".row")
            .serving("strongest", |name| Menu::by_prefix(name, &["X Max", "X Pro"]))
    }

    fn page(label: &str) -> FakePage {
        let rows =
            [Element::new("X\nQuick"), Element::new("X Pro"), Element::new("X Max").with("disabled", "")];
        FakePage::new().with("#picker", [Element::new(label)]).on("click #picker[0]", ".row", rows)
    }

    #[test]
    fn reading_finds_the_current_row_and_the_best_one_that_is_not_locked() {
        let fake = page("X Pro").on("press Escape", ".row", []);
        let expected = [
            Choice::new("X", false, true),
            Choice::new("X Pro", true, true).serving("strongest", true),
            Choice::new("X Max", false, false),
        ];
        assert_eq!(menu().read(&fake.page()).unwrap(), expected);
        assert_eq!(fake.actions(), ["click #picker[0]", "press Escape"]);
        assert_eq!(menu().read(&FakePage::new().page()).unwrap(), []);
    }

    #[test]
    fn a_row_is_chosen_by_its_whole_name_and_a_locked_one_is_never_clicked() {
        let fake = page("X Pro").on("click .row[0]", ".row", []);
        menu().choose(&fake.page(), "X").unwrap();
        assert_eq!(fake.actions(), ["click #picker[0]", "click .row[0]"]);

        let fake = page("X");
        assert_eq!(
            menu().ignores_escape().choose(&fake.page(), "X Max").unwrap_err().kind,
            "model_unavailable"
        );
        assert_eq!(fake.actions(), ["click #picker[0]", "click #picker[0]"]);
    }
}
