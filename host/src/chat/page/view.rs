//! What the page script tells the host. The field names are shared with the script.

use serde::Deserialize;

use crate::chat::outputs::Inventory;
use crate::model::{Part, Source};

/// Pushed whenever the view or the answer's text has changed.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ViewUpdate {
    /// Which call of `watch` this follows from. An update from an earlier one is out of date.
    pub epoch: u64,
    /// Counts the changes to our turn.
    pub revision: u64,
    /// The time since the page finished loading.
    pub age_ms: u64,
    /// The page's time zone, in minutes.
    pub utc_offset: i64,
    pub view: PageView,
    /// The answer's text is the first `kept` UTF-16 units of what it was, and then `added`.
    pub kept: usize,
    pub added: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageView {
    pub layout: usize,
    pub loaded: bool,
    /// The HTTP status with which the document came.
    pub status: u16,
    pub composer: Option<ComposerView>,
    /// The stop control shows.
    pub stop: bool,
    /// Somebody pressed the stop control, or a key that does the same, during our turn.
    pub stopped: bool,
    pub busy: bool,
    /// What a card in our turn says that waits for the person's choice.
    pub approval: Option<String>,
    /// Something modal keeps a person from the editor.
    pub covered: bool,
    pub signed_out: bool,
    /// A button has one of the provider's `sign_in_labels`. Looked for only before the send.
    #[serde(default)]
    pub offers_sign_in: bool,
    pub asks_password: bool,
    pub challenge: bool,
    pub notices: Vec<ShownNotice>,
    /// How many messages of the user's the chat shows.
    pub questions: usize,
    /// How many elements look like answers, while none is known to be ours.
    pub answers: usize,
    pub turn: Option<TurnView>,
    /// How the page has shown our turn, to be kept in its mark.
    #[serde(default)]
    pub seen: Option<serde_json::Value>,
    /// The parts that were found without selectors in this view.
    pub healed: Vec<Part>,
    /// Whether healing is on. The fields below are sent only then.
    #[serde(default)]
    pub healing: bool,
    #[serde(default)]
    pub studying: bool,
    /// The editor was locked after the send, and is not now.
    #[serde(default)]
    pub unlocked: bool,
    #[serde(default)]
    pub action_bar: ActionBar,
    /// The only control under the answer offers to try again.
    #[serde(default)]
    pub only_retry: bool,
}

/// The editor and the controls around it.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ComposerView {
    /// A text field, rather than a rich editor.
    pub plain: bool,
    pub enabled: bool,
    pub max_length: Option<u32>,
    pub draft: EditorText,
    /// No key or click has reached the page since our turn was marked or, before that, since it loaded.
    pub untouched: bool,
    pub send: SendControl,
    pub chips: Vec<FileChip>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EditorText {
    Empty,
    /// The prompt that we have tried to send.
    Ours,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SendControl {
    Missing,
    Disabled,
    Ready,
}

/// An attached file, as the composer shows it.
#[derive(Clone, Debug, Deserialize)]
pub struct FileChip {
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
pub struct ShownNotice {
    pub place: NoticePlace,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoticePlace {
    Dialog,
    Banner,
    /// A banner inside our own turn.
    Alert,
    /// Whatever else our turn shows beside its answer and reasoning.
    Turn,
    /// The title or text of a page that has no chat on it.
    Page,
}

/// Our prompt and its reply.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct TurnView {
    pub replied: bool,
    /// How many elements hold the answer.
    pub blocks: usize,
    /// It shows reasoning, or notes on its progress.
    pub reasoned: bool,
    /// The provider's `finished` selector matches.
    pub finished: bool,
    /// A control offers to continue the answer.
    pub halted: bool,
}

/// Controls under the answer that were not there while it grew. Healing finds them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ActionBar {
    #[default]
    Absent,
    /// It came with the first text, so it may be there whether the answer is whole or not.
    WithText,
    AfterText,
}

/// The content of a turn, which the script reads when asked.
#[derive(Debug, Deserialize)]
pub struct TurnContent {
    pub html: String,
    pub sources: Vec<Source>,
    /// Why the page does not hold the whole of it.
    pub incomplete: Option<String>,
    pub inventory: Inventory,
    pub reasoning: String,
    pub model: String,
}
