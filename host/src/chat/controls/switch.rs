//! Works a mode's switch from its description, which a plugin or a `.toml` gave.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::control::{OFF, ON, is_invisible, unavailable};
use super::opening::is_at;
use crate::chat::page::ChatPage;
use crate::chat::timer::ms;
use crate::model::{ControlOption, Failure, Mode, Outcome};
use crate::plugin::{ElementInfo, PageAccess, PageError, PageOp};

/// A menu draws its rows within a few frames, so this is ample on a busy machine.
const OPENS_WITHIN: Duration = ms(2500);
/// A menu's closing animation is over by then.
const CLOSES_WITHIN: Duration = ms(300);
/// No event says that a menu has more rows than before, so they are counted about every other frame.
const BETWEEN_COUNTS: Duration = ms(30);

pub struct Switch<'a> {
    page: &'a ChatPage,
    name: &'a str,
    mode: &'a Mode,
}

/// A visible match of a selector.
struct Found<'a> {
    selector: &'a str,
    index: u32,
    element: ElementInfo,
}

impl<'a> Switch<'a> {
    pub fn of(page: &'a ChatPage, name: &'a str) -> Option<Self> {
        Some(Self { page, name, mode: page.provider.site().modes.get(name)? })
    }

    /// Its two options, or none if the page has no such switch.
    pub async fn read(&self) -> Result<Vec<ControlOption>, Failure> {
        let state = match self.is_shown_on().await? {
            true => Some((true, true)),
            false => self.with_switch(None).await?.map(|switch| (is_on(&switch), !is_disabled(&switch))),
        };
        let Some((on, works)) = state else { return Ok(Vec::new()) };
        let option = |name: &str, current, serves| ControlOption {
            name: name.into(),
            current,
            available: works || current,
            serves,
        };
        let on_for = self.mode.on_for.iter().cloned().chain([self.name.into()]).collect();
        Ok(vec![option(ON, on, on_for), option(OFF, !on, self.mode.off_for.clone())])
    }

    /// Clicks the switch, unless it already is as wanted.
    pub async fn set(&self, on: bool) -> Result<(), Failure> {
        match self.find(self.mode.on.as_deref()).await? {
            Some(_) if on => Ok(()),
            // A chip for a mode from a menu is also the way to turn it off.
            Some(chip) if self.mode.menu.is_some() => self.click(&chip).await,
            sign => {
                let found = self.with_switch(Some(&|switch| (sign.is_some() || is_on(switch)) != on)).await?;
                found.map(drop).ok_or_else(|| unavailable(format!("the page has no {} switch", self.name)))
            }
        }
    }

    async fn is_shown_on(&self) -> Result<bool, Failure> {
        if self.find(self.mode.on.as_deref()).await?.is_some() {
            return Ok(true);
        }
        let start_url = &self.page.provider.site().start_url;
        let is_there = self.mode.url.as_ref().is_some_and(|url| is_at(start_url, url, &self.page.tab.url()));
        Ok(is_there && self.visible(self.mode.off.as_deref()).await?.is_empty())
    }

    /// Finds the switch, in its menu if need be, and clicks it if `needs_click` says so. Returns it as it was.
    async fn with_switch(
        &self,
        needs_click: Option<&(dyn Fn(&ElementInfo) -> bool + Sync)>,
    ) -> Result<Option<ElementInfo>, Failure> {
        let selector = self.mode.switch.as_deref();
        let mut found = self.find(selector).await?;
        let menu =
            self.visible(self.mode.menu.as_deref()).await?.into_iter().next().filter(|_| found.is_none());
        let closed = self.visible(selector).await?.len();
        if let Some(menu) = &menu {
            self.click(menu).await?;
            self.counts(|count| count > closed, OPENS_WITHIN).await?;
            found = self.find(selector).await?;
        }
        let clicked = found.as_ref().filter(|switch| needs_click.is_some_and(|needs| needs(&switch.element)));
        if let Some(switch) = clicked {
            self.click(switch).await?;
        }
        if let Some(menu) = &menu {
            let is_closed = |count| count <= closed;
            // Most menus close by themselves after a click, and some ignore Escape.
            if !(clicked.is_some() && self.counts(is_closed, CLOSES_WITHIN).await?) {
                self.page.press("Escape").await?;
                if !self.counts(is_closed, CLOSES_WITHIN).await? {
                    self.click(menu).await?;
                    self.counts(is_closed, CLOSES_WITHIN).await?;
                }
            }
        }
        Ok(found.map(|switch| switch.element))
    }

    /// Whether the number of switches that show comes to be as expected in time.
    async fn counts(&self, is_expected: impl Fn(usize) -> bool, within: Duration) -> Result<bool, Failure> {
        let deadline = Instant::now() + within;
        while !is_expected(self.visible(self.mode.switch.as_deref()).await?.len()) {
            if Instant::now() >= deadline {
                return Ok(false);
            }
            sleep(BETWEEN_COUNTS).await;
        }
        Ok(true)
    }

    /// The first visible match that has one of the mode's labels, if it has any.
    async fn find(&self, selector: Option<&'a str>) -> Result<Option<Found<'a>>, Failure> {
        let labels = &self.mode.labels;
        let is_ours = |Found { element, .. }: &Found| {
            let captions = [Some(element.text.as_str()), attribute(element, "aria-label")];
            let is_named = |caption| labels.iter().any(|label| has_label(caption, label));
            labels.is_empty() || captions.into_iter().flatten().any(is_named)
        };
        Ok(self.visible(selector).await?.into_iter().find(is_ours))
    }

    async fn visible(&self, selector: Option<&'a str>) -> Result<Vec<Found<'a>>, Failure> {
        let Some(selector) = selector else { return Ok(Vec::new()) };
        let matches = self.perform(PageOp::Query { selector: selector.into() }).await?.into_iter().zip(0..);
        let visible = matches.filter(|(element, _)| element.visible);
        Ok(visible.map(|(element, index)| Found { selector, index, element }).collect())
    }

    async fn click(&self, found: &Found<'_>) -> Result<(), Failure> {
        self.perform(PageOp::Click { selector: found.selector.into(), index: found.index }).await.map(drop)
    }

    async fn perform(&self, op: PageOp) -> Result<Vec<ElementInfo>, Failure> {
        let access = self.page.access();
        access.perform(&self.page.provider.site().origins, op).await.map_err(|error| match error {
            PageError::Lost(detail) => Failure::new(Outcome::BrowserLost, detail),
            other => unavailable(format!("the {} switch cannot be used: {other}", self.name)),
        })
    }
}

fn attribute<'a>(element: &'a ElementInfo, name: &str) -> Option<&'a str> {
    element.attributes.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
}

fn is_on(element: &ElementInfo) -> bool {
    ["aria-pressed", "aria-checked", "aria-selected"]
        .iter()
        .any(|name| attribute(element, name) == Some("true"))
        || matches!(attribute(element, "data-state"), Some("on" | "checked"))
        || attribute(element, "class")
            .is_some_and(|classes| classes.split_whitespace().any(|it| it == "selected"))
}

fn is_disabled(element: &ElementInfo) -> bool {
    attribute(element, "disabled").is_some() || attribute(element, "aria-disabled") == Some("true")
}

/// Whether `caption` is `label`, perhaps followed by a description. "Search chats" is not "Search".
fn has_label(caption: &str, label: &str) -> bool {
    let caption: String = caption.trim().chars().filter(|letter| !is_invisible(*letter)).collect();
    let Some((_, rest)) =
        caption.split_at_checked(label.len()).filter(|(start, _)| start.eq_ignore_ascii_case(label))
    else {
        return false;
    };
    let runs_on = rest.starts_with(char::is_uppercase);
    runs_on || !rest.trim_start_matches([' ', '-']).starts_with(char::is_alphanumeric)
}

#[test]
fn a_label_matches_whole_though_a_description_may_follow() {
    for caption in ["search", " Search\nFind news", "SearchFind news", "Search, click to remove", "Search ×"]
    {
        assert!(has_label(caption, "Search"), "{caption}");
    }
    for (caption, label) in
        [("Research", "Search"), ("Search chats", "Search"), ("Thinking", "Think"), ("思考研究", "思考")]
    {
        assert!(!has_label(caption, label), "{caption}");
    }
}
