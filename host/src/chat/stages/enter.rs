//! Puts the prompt into the editor by the first method that reads back intact.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::attach::await_pasted_file;
use crate::chat::blockers::check_not_blocked;
use crate::chat::editor::reach_editor;
use crate::chat::network::NetworkTracker;
use crate::chat::page::ChatPage;
use crate::chat::page::state::PageState;
use crate::chat::page::view::{EditorText, SendControl};
use crate::chat::request::ExchangeRequest;
use crate::chat::timer::ms;
use crate::model::{Failure, InputMethod, Outcome, Part};

/// Typing costs the page more with every line, and blocks it meanwhile.
const MOST_TYPED_LINES: usize = 60;
/// An editor enables Send within a few frames of getting text, so one that has not by then is in code mode.
const CODE_MODE_SHOWS: Duration = ms(400);
/// A rich editor can take a second or more to delete a long draft.
const DRAFT_CLEARS: Duration = ms(3000);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PasteMode {
    /// In pieces of the provider's `paste_chunk`, so that the site does not make the prompt into a file.
    InPieces,
    Whole,
}

/// How the editor holds the prompt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entered {
    AsText,
    AsFile,
}

impl Entered {
    pub fn note(self) -> Option<String> {
        (self == Self::AsFile).then(|| "the site made the long prompt into an attached file".into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum EntryMethod {
    /// Sets the value of a text field.
    Set,
    Paste,
    Typed,
    /// Writes lines into the editor's DOM.
    Write,
}

/// What the editor holds, against the prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum ReadBack {
    Intact,
    /// The site made the text into an attachment.
    Filed,
    Empty,
    Cut {
        kept: usize,
    },
    Altered {
        line: usize,
    },
}

impl ReadBack {
    pub fn check(self) -> Result<Self, Failure> {
        match self {
            Self::Intact | Self::Filed => Ok(self),
            Self::Empty => Err(Failure::page_changed(Part::Editor, "the editor did not take the prompt")),
            Self::Cut { kept } => Err(Failure::new(
                Outcome::TooLong,
                format!("the editor keeps only the prompt's first {kept} characters"),
            )),
            Self::Altered { line } => Err(Failure::new(
                Outcome::SiteError,
                format!("the editor altered the prompt at line {line}, so it was not sent"),
            )),
        }
    }
}

/// `None` if the site made a file of one piece of the prompt. Only a new page is rid of that file.
pub async fn run(
    page: &mut ChatPage,
    request: &ExchangeRequest,
    paste: PasteMode,
) -> Result<Option<Entered>, Failure> {
    let mut prompt = request.prompt.replace("\r\n", "\n").replace('\r', "\n");
    loop {
        let stamp = page.provider.stamp().to_owned();
        let failure = match try_methods(page, &prompt, paste).await?.check() {
            Ok(ReadBack::Filed) if paste == PasteMode::InPieces && needs_several_pieces(page, &prompt) => {
                return Ok(None);
            }
            Ok(ReadBack::Filed) => {
                await_pasted_file(page, request).await?;
                return Ok(Some(Entered::AsFile));
            }
            Ok(_) if prompt.starts_with("```") && is_in_code_mode(page).await? => {
                prompt.insert(0, '\n');
                continue;
            }
            Ok(_) => return Ok(Some(Entered::AsText)),
            Err(failure) => failure,
        };
        // A dialog that came up meanwhile explains the failure, and a fix may lift it.
        page.refresh().await?;
        if !page.state.view.as_ref().is_some_and(|view| view.covered) {
            page.await_fix(&stamp, failure).await?;
        }
        reach_editor(page).await?;
    }
}

fn needs_several_pieces(page: &ChatPage, prompt: &str) -> bool {
    page.state.layout().paste_chunk.is_some_and(|chunk| prompt.encode_utf16().count() > chunk as usize)
}

/// A rich editor can take a leading fence for a command, and then not send. A blank line before it prevents that.
async fn is_in_code_mode(page: &mut ChatPage) -> Result<bool, Failure> {
    page.refresh().await?;
    page.until(|state, timer| match state.composer() {
        Some(composer) if !composer.plain && composer.send == SendControl::Disabled => {
            Ok(timer.lasted("disabled", CODE_MODE_SHOWS).then_some(true))
        }
        _ => Ok(Some(false)),
    })
    .await
}

async fn try_methods(page: &mut ChatPage, prompt: &str, paste: PasteMode) -> Result<ReadBack, Failure> {
    check_length(page, prompt)?;
    let layout = page.state.layout();
    let is_plain = page.state.composer().is_some_and(|composer| composer.plain);
    let (methods, chunk) = (
        methods_to_try(is_plain, layout.input, prompt),
        layout.paste_chunk.filter(|_| paste == PasteMode::InPieces),
    );
    let mut best = ReadBack::Empty;
    // A paste may start an upload.
    page.state.network = NetworkTracker::default();
    for method in methods {
        if method != EntryMethod::Set {
            clear_editor(page).await?;
        }
        if method == EntryMethod::Typed && page.call("focusEditor", Value::Null).await? {
            page.tab.insert_text(prompt).await?;
        }
        match page.call("enter", json!({ "prompt": prompt, "way": method, "chunk": chunk })).await? {
            ReadBack::Empty => {}
            altered @ ReadBack::Altered { .. } => best = altered,
            decided => return Ok(decided),
        }
        page.refresh().await?;
    }
    Ok(best)
}

fn check_length(page: &ChatPage, prompt: &str) -> Result<(), Failure> {
    let state = &page.state;
    let limits = [state.layout().max_chars, state.composer().and_then(|composer| composer.max_length)];
    let length = prompt.encode_utf16().count();
    match limits.into_iter().flatten().min() {
        Some(limit) if length > limit as usize => Err(Failure::new(
            Outcome::TooLong,
            format!("the prompt has {length} characters, and the site takes {limit}"),
        )),
        _ => Ok(()),
    }
}

/// Sites bring back an unsent draft, and a method that failed leaves its text behind.
async fn clear_editor(page: &mut ChatPage) -> Result<(), Failure> {
    page.catch_up().await?;
    let is_empty =
        |state: &PageState| state.composer().is_some_and(|composer| composer.draft == EditorText::Empty);
    if is_empty(&page.state) || !page.call("focusEditor", Value::Null).await? {
        return Ok(());
    }
    page.press("Backspace").await?;
    page.until(|state, timer| {
        check_not_blocked(state, timer)?;
        let stays = || Failure::new(Outcome::SiteError, "the editor holds a draft that cannot be cleared");
        if is_empty(state) { Ok(Some(())) } else { timer.fail_after("draft", DRAFT_CLEARS, stays) }
    })
    .await
}

fn methods_to_try(is_plain: bool, preferred: InputMethod, prompt: &str) -> Vec<EntryMethod> {
    let mut methods = match preferred {
        _ if is_plain => vec![EntryMethod::Set, EntryMethod::Typed],
        InputMethod::Insert => vec![EntryMethod::Typed, EntryMethod::Paste, EntryMethod::Write],
        InputMethod::Auto | InputMethod::Paste => {
            vec![EntryMethod::Paste, EntryMethod::Typed, EntryMethod::Write]
        }
    };
    if prompt.lines().count() > MOST_TYPED_LINES {
        methods.retain(|method| *method != EntryMethod::Typed);
    }
    methods
}
