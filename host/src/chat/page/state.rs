//! All that the page script's views and the network have shown of one tab so far.

use tokio::time::Instant;

use super::view::{ComposerView, EditorText, PageView, TurnView, ViewUpdate};
use crate::chat::network::NetworkTracker;
use crate::chat::response::ResponseStatus;
use crate::chat::rules::SiteRules;
use crate::chat::timer::ms;
use crate::model::{Layout, Part};

/// When and how the provider's `finished` selector began to match.
#[derive(Clone, Copy, Debug)]
pub struct FinishMark {
    pub at: Instant,
    /// It came with the last text or as the site stopped working, rather than by itself during a pause.
    pub in_step: bool,
    pub text_came_later: bool,
}

pub struct PageState {
    pub rules: SiteRules,
    pub url: String,
    /// `None` until the script has pushed a view of this document.
    pub view: Option<PageView>,
    pub revision: u64,
    pub loaded_at: Instant,
    pub utc_offset: i64,
    pub network: NetworkTracker,
    pub response: ResponseStatus,
    /// Our answer so far, as plain text.
    pub text: String,
    utf16_length: usize,
    pub text_changed_at: Option<Instant>,
    /// When the site last showed that it was working.
    pub worked_at: Option<Instant>,
    pub finish: Option<FinishMark>,
    /// The text as it was before the site took it away.
    pub lost_text: String,
}

impl PageState {
    pub fn new(rules: SiteRules, url: String) -> Self {
        Self {
            rules,
            url,
            view: None,
            revision: 0,
            loaded_at: Instant::now(),
            utc_offset: 0,
            network: NetworkTracker::default(),
            response: ResponseStatus::default(),
            text: String::new(),
            utf16_length: 0,
            text_changed_at: None,
            worked_at: None,
            finish: None,
            lost_text: String::new(),
        }
    }

    pub fn layout(&self) -> &Layout {
        self.rules.layout(self.view.as_ref().map_or(0, |view| view.layout))
    }

    pub fn has_selector(&self, part: Part) -> bool {
        self.layout().selectors.get(&part).is_some_and(|selectors| !selectors.is_empty())
    }

    pub fn composer(&self) -> Option<&ComposerView> {
        self.view.as_ref()?.composer.as_ref()
    }

    pub fn turn(&self) -> Option<TurnView> {
        self.view.as_ref()?.turn
    }

    pub fn is_working(&self) -> bool {
        self.view.as_ref().is_some_and(|view| view.busy || (view.stop && !self.layout().stop_lingers))
    }

    /// A chat in which nobody has written anything.
    pub fn is_blank(&self) -> bool {
        let has_draft = self.composer().is_some_and(|composer| composer.draft != EditorText::Empty);
        !has_draft && self.view.as_ref().is_none_or(|view| view.questions == 0)
    }

    pub fn utf16_length(&self) -> usize {
        self.utf16_length
    }

    pub fn apply(&mut self, update: ViewUpdate, now: Instant) {
        let (was_watching, was_working) = (self.view.is_some(), self.is_working());
        let text_changed = self.change_text(update.kept, &update.added);
        self.view = Some(update.view);
        (self.revision, self.utc_offset) = (update.revision, update.utc_offset);
        self.loaded_at = now.checked_sub(ms(update.age_ms)).unwrap_or(now);
        if text_changed {
            self.text_changed_at = Some(now);
            self.network.note_text(now);
        }
        if was_working || self.is_working() {
            self.worked_at = Some(now);
        }
        let is_finished = self.turn().is_some_and(|turn| turn.finished) && !self.is_working();
        self.finish = is_finished.then(|| match self.finish.filter(|_| was_watching) {
            Some(finish) => FinishMark { text_came_later: finish.text_came_later || text_changed, ..finish },
            None => FinishMark {
                at: now,
                in_step: was_watching && (was_working || text_changed),
                text_came_later: false,
            },
        });
    }

    fn change_text(&mut self, kept: usize, added: &str) -> bool {
        let mut end = self.text.len();
        let mut letters = self.text.chars().rev();
        while self.utf16_length > kept
            && let Some(letter) = letters.next()
        {
            end -= letter.len_utf8();
            self.utf16_length -= letter.len_utf16();
        }
        let changed = self.text[end..] != *added;
        if kept == 0 && added.is_empty() && changed {
            self.lost_text = std::mem::take(&mut self.text);
        }
        self.text.truncate(end);
        self.text += added;
        self.utf16_length += added.encode_utf16().count();
        changed
    }
}
