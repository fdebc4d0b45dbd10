//! Puts the prompt into the editor by the first way that reads back intact.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::clock::ms;
use super::exchange::Talk;
use super::obstacles::{fail_after, wall};
use super::seen::{Control, Draft, Seen};
use super::traffic::Traffic;
use crate::model::{Failure, InputMethod, Outcome, Part};

/// Typing costs the page more with every line, and blocks it meanwhile.
const MOST_TYPED_LINES: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Way {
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

impl Talk<'_> {
    pub async fn enter_prompt(&mut self) -> Result<ReadBack, Failure> {
        let mut prompt = self.request.prompt.replace("\r\n", "\n").replace('\r', "\n");
        let mut in_pieces = true;
        loop {
            let stamp = self.page.provider.stamp().to_owned();
            let failure = match self.try_ways(&prompt, in_pieces).await?.check() {
                // The site made a file of one piece. Only a new page is rid of that.
                Ok(ReadBack::Filed) if in_pieces && self.is_pasted_in_pieces(&prompt) => {
                    in_pieces = false;
                    self.start_over().await?;
                    continue;
                }
                Ok(ReadBack::Filed) => return self.await_pasted_file().await.map(|()| ReadBack::Filed),
                Ok(_) if prompt.starts_with("```") && self.is_in_code_mode().await? => {
                    prompt.insert(0, '\n');
                    continue;
                }
                Ok(intact) => return Ok(intact),
                Err(failure) => failure,
            };
            // A dialog that came up meanwhile explains the failure, and a fix may lift it.
            self.page.refresh().await?;
            if !self.page.seen.view.as_ref().is_some_and(|view| view.covered) {
                self.page.await_fix(&stamp, failure).await?;
            }
            self.page.reach_editor().await?;
        }
    }

    fn is_pasted_in_pieces(&self, prompt: &str) -> bool {
        self.page
            .seen
            .layout()
            .paste_chunk
            .is_some_and(|chunk| prompt.encode_utf16().count() > chunk as usize)
    }

    /// A rich editor can take a leading fence for a command, and then not send. A blank line before it prevents that.
    async fn is_in_code_mode(&mut self) -> Result<bool, Failure> {
        self.page.refresh().await?;
        self.page
            .until(|seen, clock| match seen.composer() {
                Some(composer) if !composer.plain && composer.send == Control::Disabled => {
                    Ok(clock.lasted("disabled", ms(400)).then_some(true))
                }
                _ => Ok(Some(false)),
            })
            .await
    }

    async fn try_ways(&mut self, prompt: &str, in_pieces: bool) -> Result<ReadBack, Failure> {
        self.check_length(prompt)?;
        let layout = self.page.seen.layout();
        let is_plain = self.page.seen.composer().is_some_and(|composer| composer.plain);
        let (ways, chunk) = (ways(is_plain, layout.input, prompt), layout.paste_chunk.filter(|_| in_pieces));
        let mut best = ReadBack::Empty;
        // A paste may start an upload.
        self.page.seen.traffic = Traffic::default();
        for way in ways {
            if way != Way::Set {
                self.clear_editor().await?;
            }
            if way == Way::Typed && self.page.call("focusEditor", Value::Null).await? {
                self.page.tab.insert_text(prompt).await?;
            }
            match self.page.call("enter", json!({ "prompt": prompt, "way": way, "chunk": chunk })).await? {
                ReadBack::Empty => {}
                altered @ ReadBack::Altered { .. } => best = altered,
                decided => return Ok(decided),
            }
            self.page.refresh().await?;
        }
        Ok(best)
    }

    fn check_length(&self, prompt: &str) -> Result<(), Failure> {
        let seen = &self.page.seen;
        let limits = [seen.layout().max_chars, seen.composer().and_then(|composer| composer.max_length)];
        let length = prompt.encode_utf16().count();
        match limits.into_iter().flatten().min() {
            Some(limit) if length > limit as usize => Err(Failure::new(
                Outcome::TooLong,
                format!("the prompt has {length} characters, and the site takes {limit}"),
            )),
            _ => Ok(()),
        }
    }

    /// Sites bring back an unsent draft, and a way that failed leaves its text behind.
    async fn clear_editor(&mut self) -> Result<(), Failure> {
        self.page.catch_up().await?;
        let is_empty = |seen: &Seen| seen.composer().is_some_and(|composer| composer.draft == Draft::Empty);
        if is_empty(&self.page.seen) || !self.page.call("focusEditor", Value::Null).await? {
            return Ok(());
        }
        self.page.press("Backspace").await?;
        self.page
            .until(|seen, clock| {
                wall(seen, clock)?;
                let stays =
                    || Failure::new(Outcome::SiteError, "the editor holds a draft that cannot be cleared");
                if is_empty(seen) { Ok(Some(())) } else { fail_after(clock, "draft", ms(3000), stays) }
            })
            .await
    }
}

fn ways(is_plain: bool, method: InputMethod, prompt: &str) -> Vec<Way> {
    let mut ways = match method {
        _ if is_plain => vec![Way::Set, Way::Typed],
        InputMethod::Insert => vec![Way::Typed, Way::Paste, Way::Write],
        InputMethod::Auto | InputMethod::Paste => vec![Way::Paste, Way::Typed, Way::Write],
    };
    if prompt.lines().count() > MOST_TYPED_LINES {
        ways.retain(|way| *way != Way::Typed);
    }
    ways
}
