//! What is known of whether the prompt went, and where to. The stages add to it, and it outlives one that fails or is
//! cancelled, so that the failure can say whether it is safe to ask again.

use tokio_util::sync::CancellationToken;

use super::address::ChatAddress;
use super::bookmark::{Bookmark, TabVisit};
use super::page::state::PageState;
use super::page::view::{EditorText, PageView, ShownNotice};
use super::stages::last_look::Expected;

pub struct Delivery {
    /// As the caller was last told it.
    pub bookmark: Bookmark,
    pub address: ChatAddress,
    /// The send control has been used, so the prompt may have gone.
    pub attempted: bool,
    /// There is proof that the site got the prompt.
    pub arrived: bool,
    /// Fires on that proof.
    pub on_arrival: CancellationToken,
    /// The page has shown our turn while this exchange was watching.
    pub turn_seen: bool,
    /// An earlier exchange made the send, so we know nothing of the requests that it started.
    pub recovering: bool,
    /// The page just before the send.
    pub view_before: PageView,
    /// What was set up for the send, which must still hold when it is made or tried again.
    pub expected: Expected,
}

impl Delivery {
    /// For a prompt that is yet to go, to the chat at `chat_url` or to a new one.
    pub fn unsent(start_url: &str, chat_url: Option<String>) -> Self {
        Self {
            bookmark: Bookmark { url: chat_url.clone(), ..Bookmark::default() },
            address: ChatAddress::new(start_url, chat_url),
            attempted: false,
            arrived: false,
            on_arrival: CancellationToken::new(),
            turn_seen: false,
            recovering: false,
            view_before: PageView::default(),
            expected: Expected::default(),
        }
    }

    /// For a prompt that an earlier exchange may have sent, and that is now looked for in the tab of `visit`.
    pub fn recovered(start_url: &str, bookmark: &Bookmark, visit: TabVisit) -> Self {
        Self {
            bookmark: Bookmark { visit: Some(visit), ..bookmark.clone() },
            attempted: true,
            arrived: bookmark.arrived,
            recovering: true,
            ..Self::unsent(start_url, bookmark.url.clone())
        }
    }

    /// Keeps any proof of arrival that the page or the network shows now.
    pub fn note_proof(&mut self, state: &PageState) {
        self.turn_seen |= state.turn().is_some();
        self.arrived |= self.turn_seen || state.network.send().is_some();
        if self.arrived {
            self.on_arrival.cancel();
        }
    }

    /// Whether the prompt certainly stayed in the page.
    pub fn never_went(&self, state: &PageState) -> bool {
        let still_there = state.composer().is_some_and(|composer| match composer.draft {
            EditorText::Ours => true,
            EditorText::Empty => !composer.chips.is_empty(),
            EditorText::Other => false,
        });
        // Having missed the requests, we know only if the send control was never used.
        let is_known = !self.recovering || state.composer().is_some_and(|composer| composer.untouched);
        still_there && is_known && !self.arrived && !state.is_working() && !state.network.may_have_sent
    }

    /// Whether a notice came up after the send.
    pub fn is_new(&self, notice: &ShownNotice) -> bool {
        !self.view_before.notices.iter().any(|old| old.text == notice.text)
    }
}
