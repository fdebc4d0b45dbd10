//! What a caller gives for one prompt, and what it gets back.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::bookmark::{Bookmark, Observer};
use super::heal::findings::Findings;
use super::markdown::Loss;
use super::outputs::AnswerOutputs;
use super::response::DecoderResult;
use crate::model::{AnswerSource, Source, TierWish};
use crate::plugin::Registry;

pub struct ExchangeRequest {
    pub registry: Registry,
    pub provider: String,
    pub prompt: String,
    pub attachments: Vec<PathBuf>,
    /// Where the reply's documents, images and files go. Without one, only its text is read.
    pub output_folder: Option<PathBuf>,
    /// This and the next five set up a new chat. A follow-up keeps what its chat began with.
    pub tier: Option<TierWish>,
    /// A model or an effort, by the name that the site shows. Without it, nothing is sent.
    pub model: Option<String>,
    /// Without any of these, nothing is sent.
    pub modes: Vec<String>,
    /// These are turned on where the site has them.
    pub preferred_modes: Vec<String>,
    pub temporary: bool,
    /// The person's own chat or project, to be opened in place of the start page.
    pub address: Option<String>,
    pub place: ChatTarget,
    /// Whether a new chat may go on where the page shows that nobody is signed in.
    pub allow_guest: bool,
    pub heal: bool,
    /// Also work out selectors for what healing finds.
    pub study: bool,
    /// How long to wait for a newer plugin when a part of the page cannot be found.
    pub wait_for_fix: Option<Duration>,
    pub upload_timeout: Option<Duration>,
    pub deadline: Instant,
    /// Presses the site's own stop control, and keeps the partial text.
    pub cancel: CancellationToken,
    pub observer: Arc<dyn Observer>,
}

impl ExchangeRequest {
    /// Tells the caller of a step that is worth a line of its own.
    pub(super) fn report(&self, text: impl Into<String>) {
        self.observer.progress(text.into(), false);
    }
}

/// The chat that a prompt goes to, or went to.
#[derive(Clone, Debug)]
pub enum ChatTarget {
    NewChat,
    /// A follow-up in the chat of that answer.
    Continue(Bookmark),
    /// Reads the answer to a prompt that may have gone. It never sends.
    Recover(Bookmark),
}

impl ChatTarget {
    pub(super) fn bookmark(&self) -> Option<&Bookmark> {
        match self {
            Self::NewChat => None,
            Self::Continue(bookmark) | Self::Recover(bookmark) => Some(bookmark),
        }
    }
}

#[derive(Clone, Debug)]
pub struct ChatAnswer {
    pub markdown: String,
    pub source: AnswerSource,
    pub decoder: DecoderResult,
    pub reasoning: Option<String>,
    pub sources: Vec<Source>,
    pub outputs: AnswerOutputs,
    pub model: Option<String>,
    pub bookmark: Bookmark,
    /// A part of the page was found without the provider's selectors.
    pub healed: bool,
    /// Empty unless the request set `study`.
    pub findings: Findings,
    /// The only sign of the end was that the text stopped changing.
    pub settled: bool,
    /// What the page did not keep of the model's text. Empty for a text that came from the response.
    pub lost: Vec<Loss>,
    pub notes: Vec<String>,
    /// The stamp of the provider that read it.
    pub plugin: String,
    /// Milliseconds by phase: `connect`, `load`, `entry`, `answer`, `end_detection`, `extraction`.
    pub timings: BTreeMap<String, u64>,
}
