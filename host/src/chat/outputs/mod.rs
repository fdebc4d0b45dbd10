//! All that a turn holds beside its text. The page script takes an [`Inventory`] of a turn that has ended, and
//! [`collect`] fetches each output in it. Whatever is neither read nor fetched is named, and the answer is then not whole.

mod collector;
mod document;
mod inventory;
mod reading;
mod transfer;

use std::io;

use serde::{Deserialize, Serialize};

pub use self::collector::collect;
use self::document::Document;
pub use self::inventory::Inventory;
use self::inventory::{OfferForm, UnreadPart, describe};
use super::markdown::{self, Loss};
use super::request::ChatAnswer;
use crate::browser::BrowserError;
use crate::model::{Failure, Outcome, Output, OutputKind, Sent, Source};

/// What an answer has beside the turn's own text.
#[derive(Clone, Debug, Default)]
pub struct AnswerOutputs {
    pub saved: Vec<Output>,
    /// Where the documents begin in the answer's Markdown, if it has any.
    pub documents_start: Option<usize>,
    /// What could not be read, or why the end is in doubt. With this, the answer may be only a part of the reply.
    pub unread: Option<String>,
    /// `unread` names parts of the page, which an `exclude` could pass over.
    pub names_parts: bool,
}

impl ChatAnswer {
    /// For a caller that has no use for a part of a reply.
    pub fn whole(mut self) -> Result<Self, Failure> {
        let Some(unread) = self.outputs.unread.take() else { return Ok(self) };
        Err(Failure {
            partial: Some(self.markdown),
            ..Failure::new(Outcome::Incomplete, unread).sent(Sent::Yes)
        })
    }
}

/// The outputs of one turn. The documents are kept apart until the turn's own text is settled.
#[derive(Default)]
pub struct Collected {
    saved: Vec<Output>,
    documents: Vec<Document>,
    sources: Vec<Source>,
    lost: Vec<Loss>,
    notes: Vec<String>,
    unread: Vec<UnreadPart>,
}

/// An output on a page that is only looked at.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SeenOutput {
    pub kind: OutputKind,
    pub title: String,
}

/// Why one output is not in hand.
enum Missed {
    /// The other outputs, and the text, still stand.
    Unread(String),
    /// The page or the browser is lost.
    Failed(Failure),
}

impl From<Failure> for Missed {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<BrowserError> for Missed {
    fn from(error: BrowserError) -> Self {
        Self::Failed(error.into())
    }
}

impl From<io::Error> for Missed {
    fn from(error: io::Error) -> Self {
        Self::Unread(format!("it could not be saved: {error}"))
    }
}

impl Collected {
    /// Whether the turn holds nothing but its text.
    pub fn is_empty(&self) -> bool {
        self.saved.is_empty() && self.unread.is_empty()
    }

    /// `doubt` says why the turn may not have ended with a whole answer.
    pub fn add_to(self, answer: &mut ChatAnswer, doubt: Option<String>) {
        let documents_start = append(&mut answer.markdown, &self.documents);
        // A reply that is only pictures still needs a text, for all that reads answers.
        if answer.markdown.trim().is_empty() {
            answer.markdown = self.saved.iter().map(link_to).collect::<Vec<_>>().join("\n\n");
        }
        for source in self.sources {
            if answer.sources.iter().all(|known| known.url != source.url) {
                answer.sources.push(source);
            }
        }
        for loss in self.lost {
            if !answer.lost.contains(&loss) {
                answer.notes.push(loss.note().into());
                answer.lost.push(loss);
            }
        }
        answer.notes.extend(self.notes);
        let reasons = describe(&self.unread).into_iter().chain(doubt);
        let unread = reasons.reduce(|parts, doubt| format!("{parts}; {doubt}"));
        let names_parts = !self.unread.is_empty();
        answer.outputs = AnswerOutputs { saved: self.saved, documents_start, unread, names_parts };
    }
}

/// Returns where the documents begin. One that the text already has, as a stream may give it, is not repeated.
fn append(text: &mut String, documents: &[Document]) -> Option<usize> {
    let is_in_text =
        |document: &&Document| document.text.lines().count() > 1 && text.contains(document.text.trim());
    let added: Vec<_> =
        documents.iter().filter(|document| !is_in_text(document)).map(|new| &*new.markdown).collect();
    if added.is_empty() {
        return None;
    }
    *text = if text.trim().is_empty() { String::new() } else { format!("{}\n\n", text.trim_end()) };
    let start = text.len();
    *text += &added.join("\n\n");
    Some(start)
}

/// By its name alone, which is also what a later step's upload and a copy are called.
fn link_to(output: &Output) -> String {
    let name = output.path.file_name().unwrap_or_default().to_string_lossy();
    let mark = if output.kind == OutputKind::Image { "!" } else { "" };
    format!("{mark}[{}](<{name}>)", output.title.replace(['[', ']', '\\', '<', '`'], ""))
}

/// For a page on which nothing can be opened or fetched: adds the documents that show to `text`, and returns all the
/// outputs, and what could not be read.
pub fn survey(
    Inventory { offers, mut unread, .. }: Inventory,
    text: &mut String,
) -> (Vec<SeenOutput>, Option<String>) {
    let mut documents = Vec::new();
    for offer in &offers {
        match (&offer.content, offer.from) {
            (Some(content), _) => {
                documents.push(Document::shown(&offer.title, &markdown::from_html(&content.html)));
                unread.extend(content.unread.iter().map(|what| offer.unread(&format!("it holds {what}"))));
            }
            (None, OfferForm::Document | OfferForm::Frame) => {
                unread.push(offer.unread("only the live page can open it"))
            }
            (None, _) => {}
        }
    }
    append(text, &documents);
    let seen = offers.into_iter().map(|offer| SeenOutput { kind: offer.kind(), title: offer.title });
    (seen.collect(), describe(&unread))
}
