//! What the page script finds in a turn beside its text. The field names are shared with the script.

use serde::Deserialize;

use crate::input::quoted;
use crate::model::{OutputKind, Source};

/// A longer list would bury the remedies that follow it.
const MOST_NAMED: usize = 6;

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Inventory {
    /// In the order of the page. The script knows each by its index.
    pub(super) offers: Vec<Offer>,
    pub(super) unread: Vec<UnreadPart>,
    /// How many sizeable pictures are neither of these, because the page's text links to them.
    pub linked_pictures: usize,
}

/// An output that is yet to be fetched.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Offer {
    pub from: OfferForm,
    pub title: String,
    /// Where a frame, a picture or a file is, unless only a click tells.
    pub url: Option<String>,
    pub svg: Option<String>,
    /// A control in its card, or beside the picture, downloads it.
    #[serde(default)]
    pub has_download: bool,
    /// Its card names a type of file that is not text.
    #[serde(default)]
    pub is_binary: bool,
    /// Only on a saved page: a document that shows.
    pub content: Option<DocumentContent>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum OfferForm {
    /// A document that the tab's own script can reach.
    Document,
    /// A document in a frame with an address of its own.
    Frame,
    Picture,
    Drawing,
    /// An image that never reached its final form.
    Unfinished,
    File,
}

#[derive(Debug, Deserialize)]
pub(super) struct DocumentContent {
    pub html: String,
    pub sources: Vec<Source>,
    /// What it holds that could not be read.
    pub unread: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub(super) struct UnreadPart {
    pub what: String,
    /// Matches it, for an `exclude`. Empty if there is none, or if it is known to be an output.
    pub selector: String,
}

impl Inventory {
    pub fn is_empty(&self) -> bool {
        self.offers.is_empty() && self.unread.is_empty()
    }
}

impl Offer {
    pub fn kind(&self) -> OutputKind {
        match self.from {
            OfferForm::Document | OfferForm::Frame => OutputKind::Document,
            OfferForm::Picture | OfferForm::Drawing | OfferForm::Unfinished => OutputKind::Image,
            OfferForm::File => OutputKind::File,
        }
    }

    pub fn unread(&self, why: &str) -> UnreadPart {
        let what = match (self.from, self.title.as_str()) {
            (OfferForm::Frame, _) => format!("a document in a frame ({why})"),
            (_, "") => format!("an untitled {} ({why})", self.kind()),
            (_, title) => format!("the {} {} ({why})", self.kind(), quoted(title)),
        };
        UnreadPart { what, selector: String::new() }
    }
}

/// None if everything was read.
pub(super) fn describe(parts: &[UnreadPart]) -> Option<String> {
    let named = parts.iter().take(MOST_NAMED).map(|part| match part.selector.as_str() {
        "" => part.what.clone(),
        selector => format!("{} (`{selector}`)", part.what),
    });
    let rest = (parts.len() > MOST_NAMED).then(|| format!("{} more", parts.len() - MOST_NAMED));
    let list = named.chain(rest).collect::<Vec<_>>().join(", ");
    (!parts.is_empty()).then(|| format!("the reply holds what could not be read: {list}"))
}
