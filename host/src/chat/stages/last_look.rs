//! Compares the page, just before the send, with what the stages set up. A site can reset a choice or drop a file by
//! itself, and the person can use the tab.
//!
//! To check one more thing, record it in [`Expected`], and add a line to [`Expected::find_change`].

use serde_json::Value;

use super::open::holds_turn;
use crate::chat::address::is_same_chat;
use crate::chat::controls::setup::ChatSetup;
use crate::chat::page::ChatPage;
use crate::chat::page::state::PageState;
use crate::chat::page::view::{ChipState, FileChip};
use crate::chat::request::ExchangeRequest;
use crate::input::uploads::upload_names;
use crate::model::{Failure, Outcome};

/// Fewer characters of a file's name could be in a chip's caption by chance.
const TELLING_CHARS: usize = 4;

/// Something that is no longer as it was set up.
pub struct Change {
    pub mend: Mend,
    /// For when mending has not helped.
    pub failure: Failure,
}

/// The first stage that has to be done again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mend {
    /// All of them, on a newly loaded page.
    Open,
    Configure,
    Enter,
    /// Only the choices that the page has undone.
    Controls,
}

impl Change {
    pub fn new(mend: Mend, outcome: Outcome, what: &str) -> Self {
        Self { mend, failure: Failure::new(outcome, format!("{what}, so nothing was sent")) }
    }
}

/// What the page showed as each stage ended.
#[derive(Default)]
pub struct Expected {
    url: String,
    /// Where the tab had moved to, on an earlier page of this exchange.
    moved_to: Option<String>,
    messages: usize,
    pub setup: ChatSetup,
    /// The model's label, if a provider's own hook for tiers chose the model and the page shows it.
    model: Option<String>,
    /// As much of each file's name as its chip showed.
    file_names: Vec<String>,
    chips: usize,
}

impl Expected {
    pub fn after_open(&mut self, state: &PageState) {
        *self = Self { messages: messages(state), moved_to: self.moved_to.take(), ..Self::default() };
    }

    pub async fn after_configure(&mut self, page: &mut ChatPage, setup: ChatSetup) -> Result<(), Failure> {
        // Choosing a model makes some sites change the address.
        self.url.clone_from(&page.state.url);
        self.model = if setup.model.is_some() { model_label(page).await? } else { None };
        self.setup = setup;
        Ok(())
    }

    pub fn after_attach(&mut self, state: &PageState, request: &ExchangeRequest) {
        let names = upload_names(&request.attachments);
        self.file_names = names.iter().filter_map(|name| shown_start(name, chips(state))).collect();
    }

    pub fn after_enter(&mut self, request: &ExchangeRequest, is_file: bool) {
        self.chips = request.attachments.len() + usize::from(is_file);
    }

    /// The text is checked apart from these, in the same call that finds where to click.
    pub async fn find_change(
        &mut self,
        page: &mut ChatPage,
        request: &ExchangeRequest,
    ) -> Result<Option<Change>, Failure> {
        let change = self.chat_change(page, request).await?.or_else(|| self.file_change(&page.state));
        if change.is_some() {
            return Ok(change);
        }
        self.model_change(page).await
    }

    async fn chat_change(
        &mut self,
        page: &mut ChatPage,
        request: &ExchangeRequest,
    ) -> Result<Option<Change>, Failure> {
        let has_moved = self.url != page.state.url && !is_same_chat(&self.url, &page.state.url);
        let is_ours = match request.place.bookmark() {
            Some(earlier) => !has_moved && holds_turn(page, earlier).await?,
            None => {
                // A site that gives a chat its address before the first message gives each one another.
                let earlier = if has_moved { self.moved_to.replace(page.state.url.clone()) } else { None };
                let is_own_address = earlier.is_some_and(|earlier| earlier != page.state.url);
                (!has_moved || is_own_address) && (self.messages > 0 || messages(&page.state) == 0)
            }
        };
        if is_ours {
            self.url.clone_from(&page.state.url);
        }
        Ok((!is_ours).then(|| Change::new(Mend::Open, Outcome::SiteError, "the tab went to another chat")))
    }

    fn file_change(&self, state: &PageState) -> Option<Change> {
        let chips = chips(state);
        let is_gone = |name: &String| !chips.iter().any(|chip| chip.name.contains(name));
        let what = match chips.iter().find(|chip| chip.state == ChipState::Failed) {
            Some(chip) => &format!("the site did not accept {}", chip.name),
            None if chips.len() < self.chips || self.file_names.iter().any(is_gone) => {
                "a file is no longer attached"
            }
            None if chips.len() > self.chips => "the editor holds a file that we did not attach",
            None => return None,
        };
        Some(Change::new(Mend::Open, Outcome::SiteError, what))
    }

    async fn model_change(&mut self, page: &mut ChatPage) -> Result<Option<Change>, Failure> {
        if let Some(what) = self.setup.find_undone(page).await? {
            return Ok(Some(Change::new(Mend::Controls, Outcome::ModelUnavailable, &what)));
        }
        let label = model_label(page).await?;
        if let Some((chosen, shown)) =
            self.model.as_ref().zip(label.as_ref()).filter(|(chosen, shown)| chosen != shown)
        {
            let what = format!("the site changed the model from {chosen} to {shown}");
            return Ok(Some(Change::new(Mend::Configure, Outcome::ModelUnavailable, &what)));
        }
        self.setup.note_model(page.provider.site(), label.unwrap_or_default());
        Ok(None)
    }
}

async fn model_label(page: &mut ChatPage) -> Result<Option<String>, Failure> {
    Ok(page.try_call("modelLabel", Value::Null).await?.filter(|label: &String| !label.is_empty()))
}

fn messages(state: &PageState) -> usize {
    state.view.as_ref().map_or(0, |view| view.questions)
}

fn chips(state: &PageState) -> &[FileChip] {
    state.composer().map_or(&[], |composer| &composer.chips)
}

/// The longest start of `name` that a chip shows. The rest of a caption may be a status, which changes.
fn shown_start(name: &str, chips: &[FileChip]) -> Option<String> {
    let ends = name.char_indices().map(|(at, _)| at).skip(TELLING_CHARS).chain([name.len()]);
    let starts = ends.map(|end| &name[..end]);
    starts.take_while(|start| chips.iter().any(|chip| chip.name.contains(start))).last().map(String::from)
}
