//! Runs a provider's hooks in an ordinary unit test.
//!
//! ```
//! use tabcouncil_sdk::{Element, testing::FakePage};
//!
//! let fake = FakePage::new()
//!     .with("#picker", [Element::new("Mini")])
//!     .on("click #picker[0]", ".row", [Element::new("Mini"), Element::new("Max")])
//!     .on("click .row[1]", "#picker", [Element::new("Max")]);
//! let page = fake.page();
//! page.click_first("#picker")?;
//! page.click_text(".row", &["Max"])?;
//! assert_eq!(page.find("#picker")?.label(), "Max");
//! # Ok::<(), tabcouncil_sdk::Error>(())
//! ```

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::page::{Gesture, Tab};
use crate::{Element, Error, Page, Result};

struct Reaction {
    action: String,
    selector: String,
    elements: Vec<Element>,
}

/// A scripted page. It knows no CSS: a selector matches what was given for that very string. It never waits.
///
/// Actions are written `click SELECTOR[INDEX]`, `hover SELECTOR[INDEX]`, `focus SELECTOR[INDEX]` and `press KEY`.
#[derive(Default)]
#[must_use]
pub struct FakePage {
    elements: RefCell<BTreeMap<String, Vec<Element>>>,
    reactions: RefCell<Vec<Reaction>>,
    actions: RefCell<Vec<String>>,
}

impl FakePage {
    /// An empty page.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes `selector` match `elements`.
    pub fn with(mut self, selector: &str, elements: impl IntoIterator<Item = Element>) -> Self {
        self.elements.get_mut().insert(selector.into(), elements.into_iter().collect());
        self
    }

    /// After `action`, makes `selector` match `elements`. Reactions to one action that change the same selector are
    /// used in turn, one each time.
    pub fn on(mut self, action: &str, selector: &str, elements: impl IntoIterator<Item = Element>) -> Self {
        let elements = elements.into_iter().collect();
        self.reactions.get_mut().push(Reaction {
            action: action.into(),
            selector: selector.into(),
            elements,
        });
        self
    }

    /// The page to give to a hook.
    pub fn page(&self) -> Page<'_> {
        Page(self)
    }

    /// What has been done to the page, in order.
    pub fn actions(&self) -> Vec<String> {
        self.actions.borrow().clone()
    }

    fn record(&self, action: String) {
        let mut changed = Vec::new();
        self.reactions.borrow_mut().retain(|reaction| {
            let due = reaction.action == action && !changed.contains(&reaction.selector);
            if due {
                changed.push(reaction.selector.clone());
                self.elements.borrow_mut().insert(reaction.selector.clone(), reaction.elements.clone());
            }
            !due
        });
        self.actions.borrow_mut().push(action);
    }
}

impl Tab for FakePage {
    fn query(&self, selector: &str) -> Result<Vec<Element>> {
        Ok(self.elements.borrow().get(selector).cloned().unwrap_or_default())
    }

    fn act(&self, gesture: Gesture, selector: &str, index: u32) -> Result {
        if index as usize >= self.query(selector)?.len() {
            return Err(Error::not_found(format!("{selector}[{index}] has gone")));
        }
        let verb = match gesture {
            Gesture::Click => "click",
            Gesture::Hover => "hover",
            Gesture::Focus => "focus",
        };
        self.record(format!("{verb} {selector}[{index}]"));
        Ok(())
    }

    fn press(&self, key: &str) -> Result {
        self.record(format!("press {key}"));
        Ok(())
    }

    fn wait(&self, selector: &str, present: bool, _timeout_ms: u32) -> Result {
        if self.query(selector)?.iter().any(|element| element.visible) != present {
            return Err(Error::new("timeout", format!("waited in vain for {selector}")));
        }
        Ok(())
    }

    fn pause(&self, _ms: u32) {}
}
