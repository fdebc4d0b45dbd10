//! The views that the page script pushes, and all that they and the network have shown so far.

use serde::Deserialize;
use tokio::time::Instant;

use super::clock::ms;
use super::heal::ending::ActionBar;
use super::rules::Rules;
use super::traffic::Traffic;
use crate::model::{Layout, Part};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Push {
    /// Which request to watch it answers.
    pub epoch: u64,
    pub revision: u64,
    /// Since the page finished loading.
    pub age_ms: u64,
    pub utc_offset: i64,
    pub view: View,
    /// The answer's text is the first `kept` UTF-16 units of what it was, and then `added`.
    pub kept: usize,
    pub added: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub layout: usize,
    pub loaded: bool,
    /// The HTTP status with which the document came.
    pub status: u16,
    pub composer: Option<Composer>,
    pub stop: bool,
    /// Somebody pressed the stop control, or a key that does the same, during our turn.
    pub stopped: bool,
    pub busy: bool,
    /// Something modal keeps a person from the editor.
    pub covered: bool,
    pub signed_out: bool,
    /// A button has one of the provider's `sign_in_labels`. Looked for only before the send.
    #[serde(default)]
    pub offers_sign_in: bool,
    pub asks_password: bool,
    pub challenge: bool,
    pub notices: Vec<Shown>,
    pub questions: usize,
    /// How many elements look like answers, while none is known to be ours.
    pub answers: usize,
    pub turn: Option<Turn>,
    pub healed: Vec<Part>,
    /// Whether healing is on. The rest are its signs.
    #[serde(default)]
    pub healing: bool,
    #[serde(default)]
    pub studying: bool,
    /// The editor was locked after the send, and is not now.
    #[serde(default)]
    pub unlocked: bool,
    #[serde(default)]
    pub action_bar: ActionBar,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Composer {
    /// A text field, rather than a rich editor.
    pub plain: bool,
    pub enabled: bool,
    pub max_length: Option<u32>,
    pub draft: Draft,
    /// No key or click has reached the page since our turn was marked or, before that, since it loaded.
    pub untouched: bool,
    pub send: Control,
    pub chips: Vec<Chip>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Draft {
    Empty,
    /// The prompt that we have tried to send.
    Ours,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    Missing,
    Disabled,
    Ready,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Chip {
    pub name: String,
    pub state: ChipState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChipState {
    Pending,
    Ready,
    Failed,
}

/// Something that the site itself says.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Shown {
    pub place: Spot,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spot {
    Dialog,
    Banner,
    /// A banner inside our own turn.
    Alert,
    /// Whatever else our turn shows beside its answer and reasoning.
    Turn,
    /// The title or text of a page that has no chat on it.
    Page,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct Turn {
    pub replied: bool,
    pub blocks: usize,
    pub finished: bool,
    /// A control offers to continue the answer.
    pub halted: bool,
}

/// How the sign that our turn is finished came up.
#[derive(Clone, Copy, Debug)]
pub struct Finish {
    pub at: Instant,
    /// It came with the last text or as the site stopped working, rather than by itself during a pause.
    pub in_step: bool,
    pub text_came_later: bool,
}

pub struct Seen {
    pub rules: Rules,
    pub url: String,
    /// `None` until the script has spoken in this document.
    pub view: Option<View>,
    pub revision: u64,
    pub loaded_at: Instant,
    pub utc_offset: i64,
    pub traffic: Traffic,
    /// Our answer so far, as plain text.
    pub text: String,
    text_units: usize,
    pub text_changed_at: Option<Instant>,
    /// When the site last showed that it was working.
    pub worked_at: Option<Instant>,
    pub finish: Option<Finish>,
    /// The text as it was before the site took it away.
    pub lost_text: String,
}

impl Seen {
    pub fn new(rules: Rules, url: String) -> Self {
        Self {
            rules,
            url,
            view: None,
            revision: 0,
            loaded_at: Instant::now(),
            utc_offset: 0,
            traffic: Traffic::default(),
            text: String::new(),
            text_units: 0,
            text_changed_at: None,
            worked_at: None,
            finish: None,
            lost_text: String::new(),
        }
    }

    pub fn layout(&self) -> &Layout {
        self.rules.layout(self.view.as_ref().map_or(0, |view| view.layout))
    }

    pub fn knows(&self, part: Part) -> bool {
        self.layout().selectors.get(&part).is_some_and(|selectors| !selectors.is_empty())
    }

    pub fn composer(&self) -> Option<&Composer> {
        self.view.as_ref()?.composer.as_ref()
    }

    pub fn turn(&self) -> Option<Turn> {
        self.view.as_ref()?.turn
    }

    pub fn is_working(&self) -> bool {
        self.view.as_ref().is_some_and(|view| view.busy || (view.stop && !self.layout().stop_lingers))
    }

    /// A chat in which nobody has written anything.
    pub fn is_blank(&self) -> bool {
        let has_draft = self.composer().is_some_and(|composer| composer.draft != Draft::Empty);
        !has_draft && self.view.as_ref().is_none_or(|view| view.questions == 0)
    }

    pub fn text_units(&self) -> usize {
        self.text_units
    }

    pub fn take(&mut self, push: Push, now: Instant) {
        let (was_watching, was_working) = (self.view.is_some(), self.is_working());
        let text_changed = self.change_text(push.kept, &push.added);
        self.view = Some(push.view);
        (self.revision, self.utc_offset) = (push.revision, push.utc_offset);
        self.loaded_at = now.checked_sub(ms(push.age_ms)).unwrap_or(now);
        if text_changed {
            self.text_changed_at = Some(now);
            self.traffic.carriage.note_text(now);
        }
        if was_working || self.is_working() {
            self.worked_at = Some(now);
        }
        let is_finished = self.turn().is_some_and(|turn| turn.finished) && !self.is_working();
        self.finish = is_finished.then(|| match self.finish.filter(|_| was_watching) {
            Some(finish) => Finish { text_came_later: finish.text_came_later || text_changed, ..finish },
            None => Finish {
                at: now,
                in_step: was_watching && (was_working || text_changed),
                text_came_later: false,
            },
        });
    }

    fn change_text(&mut self, kept: usize, added: &str) -> bool {
        let mut end = self.text.len();
        let mut letters = self.text.chars().rev();
        while self.text_units > kept
            && let Some(letter) = letters.next()
        {
            end -= letter.len_utf8();
            self.text_units -= letter.len_utf16();
        }
        let changed = self.text[end..] != *added;
        if kept == 0 && added.is_empty() && changed {
            self.lost_text = std::mem::take(&mut self.text);
        }
        self.text.truncate(end);
        self.text += added;
        self.text_units += added.encode_utf16().count();
        changed
    }
}
