//! Completes a failure: stops the site if that is wanted, keeps the partial text, and says whether the prompt went.

use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::collect::to_markdown;
use super::watch::answer_too_long;
use crate::chat::bookmark::{Bookmark, Observer};
use crate::chat::delivery::Delivery;
use crate::chat::page::ChatPage;
use crate::chat::page::state::PageState;
use crate::chat::timer::ms;
use crate::model::{Failure, Outcome, Part, Sent, limits};

/// For pressing Stop and reading the partial text. The outcome is already decided, and the caller is waiting for it.
const CLEANUP_TIMEOUT: Duration = ms(4000);
/// Just after the send, the stop control may be yet to come. This leaves most of `CLEANUP_TIMEOUT` for the reading.
const STOP_APPEARS: Duration = ms(1000);

pub async fn run(
    page: &mut ChatPage,
    observer: &dyn Observer,
    delivery: &mut Delivery,
    mut failure: Failure,
) -> Failure {
    // If time ran out while a fix was awaited, the cause is what needed the fix.
    let awaited = page.fixes.take().and_then(|fixes| fixes.awaited);
    if let (Outcome::Timeout, Some((unfixed, _))) = (failure.outcome, awaited) {
        failure = unfixed;
    }
    if delivery.attempted && !delivery.address.was_left {
        let _ = timeout(CLEANUP_TIMEOUT, stop_and_read(page, observer, delivery, &mut failure)).await;
        failure.partial = partial_text(&page.state, delivery, failure.partial.take());
    }
    if failure.outcome == Outcome::Timeout {
        failure.detail += how_far(&page.state, delivery);
    }
    failure.sent = was_sent(page, delivery, failure.outcome);
    failure
}

/// Stops the site if its answer is no longer wanted, and reads what it has written.
async fn stop_and_read(
    page: &mut ChatPage,
    observer: &dyn Observer,
    delivery: &mut Delivery,
    failure: &mut Failure,
) -> Result<(), Failure> {
    let Delivery { bookmark, address, .. } = delivery;
    if page.state.network.broken.as_ref().is_some_and(|broken| broken.ours)
        && failure.outcome == Outcome::SiteError
    {
        mark_cut_short(bookmark, observer, "its stream was cut");
    }
    if page.state.view.as_ref().is_some_and(|view| view.stopped) {
        mark_cut_short(bookmark, observer, "it was stopped");
    }
    if page.state.response.failure().is_some() && !page.state.turn().is_some_and(|turn| turn.halted) {
        mark_cut_short(bookmark, observer, "its response said so");
    }
    page.refresh().await?;
    address.follow(&page.state, page.state.turn().is_some(), Instant::now())?;
    let has_just_shown = page.state.turn().is_some() && !bookmark.turn_seen;
    if has_just_shown || bookmark.url != address.url {
        bookmark.turn_seen |= has_just_shown;
        (bookmark.url, bookmark.arrived) = (address.url.clone(), true);
        observer.sent(bookmark);
    }
    let is_unwanted = failure.outcome == Outcome::Cancelled || *failure == answer_too_long();
    if is_unwanted && page.state.finish.is_none() {
        mark_cut_short(bookmark, observer, "it was stopped");
        let shows = page.until(|state, timer| {
            let shows = state.view.as_ref().is_some_and(|view| view.stop);
            Ok((shows || state.turn().is_some() || timer.lasted("no stop", STOP_APPEARS)).then_some(()))
        });
        shows.await?;
        page.click(Part::Stop).await?;
    }
    if failure.partial.is_none()
        && page.state.text.len() <= limits::ANSWER_BYTES
        && let Some(content) = page.read(None).await?
    {
        failure.partial = Some(to_markdown(content.html).await).filter(|text| !text.trim().is_empty());
    }
    Ok(())
}

/// Without this, a later recovery would see an answer that looks finished.
fn mark_cut_short(bookmark: &mut Bookmark, observer: &dyn Observer, why: &str) {
    bookmark.cut_short = Some(why.into());
    if bookmark.arrived {
        observer.sent(bookmark);
    }
}

/// The Markdown if the page could still be read, or else the plain text that it had pushed.
fn partial_text(state: &PageState, delivery: &Delivery, markdown: Option<String>) -> Option<String> {
    let plain = [&state.text, &state.lost_text].into_iter().find(|text| !text.is_empty());
    let mut text = markdown.or_else(|| plain.filter(|_| !delivery.address.was_left).cloned())?;
    text.truncate(text.floor_char_boundary(limits::ANSWER_BYTES));
    Some(text)
}

fn how_far(state: &PageState, delivery: &Delivery) -> &'static str {
    match (delivery.attempted, state.turn()) {
        (false, _) if state.composer().is_none() => " before the page showed an editor",
        (false, _) => " before the prompt was sent",
        (true, None) => " before the site showed the prompt",
        (true, Some(_)) if state.text.is_empty() => " before the answer began",
        (true, Some(_)) => " before the answer was finished",
    }
}

fn was_sent(page: &ChatPage, delivery: &Delivery, outcome: Outcome) -> Sent {
    // Only a failure that the page has shown for a while rules out a send that is merely slow.
    let is_shown = !matches!(outcome, Outcome::Timeout | Outcome::Cancelled | Outcome::BrowserLost);
    if delivery.arrived || page.turn_seen || (delivery.attempted && page.state.network.send().is_some()) {
        Sent::Yes
    } else if !delivery.attempted || (is_shown && !delivery.recovering && delivery.never_went(&page.state)) {
        Sent::No
    } else {
        Sent::Unknown
    }
}
