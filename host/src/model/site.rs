//! What a provider plugin knows about its site.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

use super::{Mode, Picker};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub name: String,
    pub version: String,
    /// Opens a new, empty chat.
    pub start_url: String,
    /// Where the chat page may be. Nothing is typed or clicked anywhere else.
    pub origins: Vec<String>,
    /// Those of `origins` that only serve outputs: frames with documents, and files. They are never typed into.
    #[serde(default)]
    pub output_origins: Vec<String>,
    /// Where to fetch a file whose link is not on the web, such as `sandbox:/a.csv`. `{path}` stands for its path.
    pub download_url: Option<String>,
    /// Regular expressions for addresses that mean "sign in first".
    pub sign_in_urls: Vec<String>,
    /// Regular expressions for addresses of a human check.
    pub challenge_urls: Vec<String>,
    /// Regular expressions for the lasting address of one chat; a provisional address must not match.
    pub chat_urls: Vec<String>,
    /// Regular expressions for the address of a project, from which a new chat can be started.
    #[serde(default)]
    pub project_urls: Vec<String>,
    /// Where a provisional address looks like a lasting one: how long the site may take to replace it.
    #[serde(default)]
    pub provisional_url_ms: Option<u32>,
    /// A query, such as `from=history`, that a saved chat needs in order to load.
    pub reopen_query: Option<String>,
    /// Regular expressions for the addresses of the responses and WebSockets that the provider's decoder is fed.
    #[serde(default)]
    pub decoded_requests: Vec<String>,
    /// The site answers a visitor who is not signed in.
    #[serde(default)]
    pub answers_guests: bool,
    /// The site shows its editor only to a person who is signed in.
    #[serde(default)]
    pub requires_sign_in: bool,
    /// The `signed_out` part shows only once a guest has sent a prompt, so a new chat proves nothing by lacking it.
    #[serde(default)]
    pub signed_out_after_send: bool,
    /// Several can be live at once. The page decides which one applies.
    pub layouts: Vec<Layout>,
    pub notices: Vec<Notice>,
    pub suffix: Option<Suffix>,
    /// In the order in which they are set: a model before its effort.
    #[serde(default)]
    pub pickers: Vec<Picker>,
    #[serde(default)]
    pub modes: BTreeMap<String, Mode>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub name: String,
    /// CSS selectors for each part, best first.
    pub selectors: BTreeMap<Part, Vec<String>>,
    pub input: InputMethod,
    /// Whether Enter sends, should there be no send control.
    pub enter_sends: bool,
    /// The longest prompt, in UTF-16 units.
    pub max_chars: Option<u32>,
    /// Paste in pieces of at most this many UTF-16 units, since a longer paste becomes a file.
    pub paste_chunk: Option<u32>,
    /// Regular expressions for the address of the request that a send starts.
    pub send_requests: Vec<String>,
    /// Whether that request lasts as long as the answer does.
    pub request_spans_answer: bool,
    /// Regular expressions for a request that takes the prompt, and whose end says nothing about the answer's.
    #[serde(default)]
    pub channel_requests: Vec<String>,
    /// The stop control may remain after the answer has ended, so it does not prove that the site is busy.
    pub stop_lingers: bool,
    /// How long text can still arrive after the site shows that it has finished.
    pub late_text_ms: Option<u32>,
    /// Only for a site that gives no sign of the end: text unchanged for this long ends the turn.
    pub settle_ms: Option<u32>,
    /// For an app that shows its editor before it has started: a new page must be still for this long before we type.
    pub calm_ms: Option<u32>,
    /// The whole text of a button that shows only while nobody is signed in.
    #[serde(default)]
    pub sign_in_labels: Vec<String>,
    /// The site shows this design only to a visitor who is not signed in.
    #[serde(default)]
    pub for_guests: bool,
}

/// A part of a chat page. The names are the keys of `[selectors]` in a provider's `.toml`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumIter, EnumString, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Part {
    Editor,
    Send,
    Stop,
    /// Shows only while an answer is being written.
    Busy,
    /// A wrapper that holds an answer together with its action bar, and perhaps its question.
    Exchange,
    UserTurn,
    /// The prompt's own text inside a user turn.
    UserText,
    AssistantTurn,
    /// The body of an answer; one turn can have several blocks.
    Answer,
    /// Shows in a turn, or in its exchange, once the answer is complete.
    Finished,
    /// A control that shows when the site has cut an answer short.
    Continue,
    Reasoning,
    /// Anything inside an answer that is not the answer.
    Exclude,
    /// Citation chips and source lists.
    Sources,
    /// The body of a document: in the turn, in the panel that a card opens, or a frame that holds it.
    Document,
    /// Stands in the turn for a document that a click on it opens.
    DocumentCard,
    /// A document's title, in its card or near its body.
    DocumentTitle,
    /// One generated image, however many times it is drawn.
    Image,
    /// A link or a button that offers a file.
    Download,
    /// A card in the turn that waits for the person's choice or permission.
    Approval,
    /// Holds the name of the model in use.
    Model,
    SignedOut,
    Challenge,
    /// The site's own elements for notices, other than dialogs and alerts.
    Notice,
    /// A control that closes an announcement and agrees to nothing.
    Dismiss,
    FileInput,
    /// A chip for an uploaded or pasted file.
    Attachment,
    AttachmentPending,
    AttachmentFailed,
    CodeBlock,
    CodeLanguage,
    CodeText,
    CodeLine,
    /// Code that is drawn with the line end of its last line, which most sites leave off.
    CodeUntrimmed,
    Bold,
    Italic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputMethod {
    /// Chosen by the kind of editor.
    #[default]
    Auto,
    Paste,
    Insert,
}

/// Wording by which a site says that it will not answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub kind: NoticeKind,
    /// A regular expression, matched without regard to case.
    pub pattern: String,
    /// The site shows this in place of an answer, and the pattern must match all of that answer.
    #[serde(default)]
    pub as_answer: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoticeKind {
    SignedOut,
    Challenge,
    RateLimited,
    Refused,
    SiteError,
    TooLong,
    /// Looks like a block and is none, such as a warning that a limit is near.
    Harmless,
}

/// A last line that a plan step's prompt gets on this site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suffix {
    pub chinese: String,
    pub english: String,
}
