//! Cuts a result into pages that fit a client's limit. Each page ends with the run's standing and its receipt.

use rmcp::model::{CallToolResult, ContentBlock};

use crate::input::estimate_tokens;
use crate::model::{RunView, StepView, UserError};
use crate::render::{self, Focus};
use crate::request::Format;

/// By our estimate, which runs low on code. Clients start to warn or to cut at about 10,000.
const PAGE_TOKENS: usize = 6000;
/// The receipt of a very large plan would crowd out every page, so it is paged with the rest.
const FOOTER_TOKENS: usize = 1500;

pub(super) struct Document {
    body: String,
    /// The call that gives its other pages.
    source: Option<String>,
    notes: String,
    footer: String,
}

impl Document {
    pub fn plain(body: String, source: Option<String>) -> Self {
        Self { body, source, notes: String::new(), footer: String::new() }
    }

    pub fn of_run(run: &RunView) -> Self {
        let text = render::run(run, Focus::Run);
        let whole = render::paragraphs([text.result, text.aside]);
        let receipt = render::receipt(run).unwrap_or_default();
        let body = whole.strip_suffix(&receipt).unwrap_or(&whole).trim_end();
        Self::about(run, body, format!("`show` with run {}", run.number))
    }

    pub fn of_step(run: &RunView, step: &StepView) -> Self {
        Self::about(
            run,
            &render::step_in_full(step),
            format!("`show` with run {}, step {:?}", run.number, step.id),
        )
    }

    /// For `answer` and `output`. `step` names the run's last step, if only that is wanted.
    pub fn formatted(run: &RunView, step: Option<&str>, format: Format) -> Result<Self, UserError> {
        let text = render::formatted(run, step.map_or(Focus::Run, |_| Focus::Step), format)?;
        let step = step.map(|id| format!(", step {id:?}")).unwrap_or_default();
        let source = format!("`show` with run {}{step} and the same `answer` or `output`", run.number);
        let remarks =
            text.aside.strip_suffix(&render::receipt(run).unwrap_or_default()).unwrap_or(&text.aside);
        Ok(Self::about(run, &text.result, source).noting(&[remarks.trim_end().into()]))
    }

    fn about(run: &RunView, body: &str, source: String) -> Self {
        let RunView { number, state, .. } = run;
        let next = if state.is_active() { format!(" Call `wait` with run {number}.") } else { String::new() };
        let standing = format!("Run {number}: {state}.{next}");
        let receipt = render::receipt(run).unwrap_or_default();
        let (body, receipt) = match estimate_tokens(&receipt) > FOOTER_TOKENS {
            true => (render::paragraphs([&receipt, body]), "The receipt starts the first page.".into()),
            false => (body.into(), receipt),
        };
        Self { footer: render::lines([standing, receipt]), ..Self::plain(body, Some(source)) }
    }

    pub fn noting(self, notes: &[String]) -> Self {
        let notes = render::lines([self.notes.clone(), notes.join("\n")]);
        Self { notes: notes[..fitting(&notes, FOOTER_TOKENS / 3)].into(), ..self }
    }

    /// Pages count from 1.
    pub fn page(&self, number: usize) -> Result<CallToolResult, UserError> {
        let pages = split(&self.body, PAGE_TOKENS - estimate_tokens(&self.footer));
        let count = pages.len();
        let page = number.checked_sub(1).and_then(|index| pages.get(index)).ok_or_else(|| {
            UserError::usage(
                format!("there is no page {number}"),
                format!("ask for a page from 1 to {count}"),
            )
        })?;
        let position = match &self.source {
            _ if count == 1 => String::new(),
            None => {
                format!("Cut short: this is the first of {count} pages. The command line prints them all.")
            }
            Some(_) if number == count => format!("Page {number} of {count}."),
            Some(source) => {
                format!("Page {number} of {count}. For the next, call {source}, page {}.", number + 1)
            }
        };
        let footer = render::lines([self.notes.clone(), position, self.footer.clone()]);
        let blocks = [*page, &footer].into_iter().filter(|text| !text.is_empty());
        Ok(CallToolResult::success(blocks.map(ContentBlock::text).collect()))
    }
}

/// At least one page. Together they are `text`, exactly.
fn split(mut text: &str, tokens: usize) -> Vec<&str> {
    let mut pages = Vec::new();
    loop {
        let most = fitting(text, tokens);
        if most == text.len() {
            pages.push(text);
            return pages;
        }
        let end = text[..most].rfind('\n').filter(|at| *at > most / 2).map_or(most, |at| at + 1);
        pages.push(&text[..end]);
        text = &text[end..];
    }
}

/// The length of the longest start of `text` that `estimate_tokens` puts within `tokens`.
fn fitting(text: &str, tokens: usize) -> usize {
    let mut quarters = 0;
    let over = text.char_indices().find(|(_, character)| {
        quarters += if character.is_ascii() { 1 } else { 4 };
        quarters > tokens * 4
    });
    over.map_or(text.len(), |(at, _)| at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_fit_and_lose_nothing() {
        for text in [String::new(), "a".repeat(1000), "字😀".repeat(300), "a line of text\n".repeat(100)] {
            let pages = split(&text, 50);
            assert_eq!(pages.concat(), text);
            assert!(pages.iter().all(|page| estimate_tokens(page) <= 50));
        }
        assert_eq!(split("first line\nsecond line", 4), ["first line\n", "second line"]);
    }
}
