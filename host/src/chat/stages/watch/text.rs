//! Reads a turn that has ended from the page, and sets the response's text beside it.

use std::time::Duration;

use crate::chat::page::ChatPage;
use crate::chat::page::view::TurnContent;
use crate::chat::response::{ChosenText, ResponseReading, choose_text};
use crate::chat::stages::collect::to_markdown;
use crate::chat::timer::ms;
use crate::model::Failure;

/// A page that types out text which it already holds does not pause for this long.
const PAGE_CATCHES_UP: Duration = ms(1500);

/// `None` if the turn has changed since `revision`.
pub async fn read_text(
    page: &mut ChatPage,
    revision: u64,
    reading: ResponseReading,
) -> Result<Option<(TurnContent, ChosenText)>, Failure> {
    let Some(content) = page.read(Some(revision)).await? else { return Ok(None) };
    let markdown = to_markdown(content.html.clone()).await;
    let text =
        choose_text(markdown, content.sources.clone(), content.inventory.linked_pictures, reading).await;
    let is_current = !text.page_may_lag || stays_unchanged(page).await?;
    Ok(is_current.then_some((content, text)))
}

async fn stays_unchanged(page: &mut ChatPage) -> Result<bool, Failure> {
    let changed_at = page.state.text_changed_at;
    page.until(|state, timer| {
        Ok(match state.text_changed_at == changed_at {
            true => changed_at.is_none_or(|at| timer.passed(at, PAGE_CATCHES_UP)).then_some(true),
            false => Some(false),
        })
    })
    .await
}

/// A response that says that the answer failed has its text exactly, even if the page has taken that away.
pub fn with_streamed_partial(failure: Failure, reading: ResponseReading) -> Failure {
    match reading {
        ResponseReading::Decoded(decoded) => {
            Failure { partial: decoded.text.filter(|text| !text.trim().is_empty()), ..failure }
        }
        _ => failure,
    }
}
