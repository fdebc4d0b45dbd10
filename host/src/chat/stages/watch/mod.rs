//! Waits until our turn has ended, and reads it. On the way it repeats a send that provably did nothing, and asks the
//! site to continue an answer that it has halted.

mod failures;
mod live_text;
mod progress;
mod status;
#[cfg(test)]
mod tests;
mod text;

use std::mem::discriminant;
use std::time::Duration;

use tokio::time::Instant;

pub use self::failures::answer_too_long;
use self::live_text::LiveTextReader;
use self::progress::{TextProgress, update_bookmark};
use self::status::{TurnStatus, turn_status};
use self::text::{read_text, with_streamed_partial};
use super::send;
use crate::chat::blockers::{quoted_notice, signed_out};
use crate::chat::delivery::Delivery;
use crate::chat::end::doubt::EndDoubt;
use crate::chat::end::table::EndVerdict;
use crate::chat::page::ChatPage;
use crate::chat::page::state::PageState;
use crate::chat::page::view::TurnContent;
use crate::chat::request::ExchangeRequest;
use crate::chat::response::{ChosenText, ResponseReading};
use crate::chat::timer::ms;
use crate::model::{Failure, Outcome, Part};

/// A send is tried again only on proof that the last one did nothing.
const MOST_SENDS: u32 = 2;
const MOST_CONTINUES: u32 = 20;
/// The response overtakes a verdict once or twice. A decoder that changes its mind more often cannot hold up the turn.
const MOST_RECHECKS: u32 = 4;
/// A site may take as long to react to Continue as to a prompt.
const CONTINUE_TIMEOUT: Duration = ms(10_000);

pub struct EndedTurn {
    pub content: TurnContent,
    pub text: ChosenText,
    pub verdict: EndVerdict,
    pub doubt: Option<EndDoubt>,
    /// When the site last did anything for this turn.
    pub ended_at: Instant,
    /// When we were sure of that.
    pub detected_at: Instant,
    pub note: Option<String>,
}

pub async fn run(
    page: &mut ChatPage,
    request: &ExchangeRequest,
    delivery: &mut Delivery,
) -> Result<EndedTurn, Failure> {
    let (mut sends, mut continues, mut continued_at) = (1, 0, None);
    let mut rechecks = 0;
    let mut progress = TextProgress::new();
    let mut live_text = LiveTextReader::start(page.tab.clone(), request.observer.clone());
    loop {
        let status = page.until(|state, timer| {
            delivery.note_proof(state);
            let status = turn_status(state, timer, delivery, continued_at);
            let is_about_to_show = delivery.arrived && !delivery.turn_seen && !delivery.recovering;
            delivery.address.follow(state, state.turn().is_some() || is_about_to_show, Instant::now())?;
            update_bookmark(state, delivery, &*request.observer);
            progress.report(state, timer, &*request.observer);
            live_text.follow(state);
            status
        });
        let status = status.await;
        // The decoder may have been a moment behind the page. Only a normal end leaves a finished turn as it was.
        let (judged, revision) = (discriminant(&page.state.response), page.state.revision);
        let reading = page.read_response().await;
        if let ResponseReading::Decoded(decoded) = &reading {
            request.observer.quotas(&decoded.quotas);
        }
        let response = &page.state.response;
        let is_confirmed = matches!(status, Ok(TurnStatus::Ended(_))) && response.is_finished();
        if discriminant(response) != judged && !is_confirmed && rechecks < MOST_RECHECKS {
            rechecks += 1;
            continue;
        }
        let status = match status {
            Ok(status) => status,
            Err(failure) if response.failure().is_some() => {
                return Err(with_streamed_partial(failure, reading));
            }
            Err(failure) => return Err(failure),
        };
        match status {
            TurnStatus::Ended(verdict) => {
                let (state, detected_at) = (&page.state, Instant::now());
                let activity = [state.finish.map(|finish| finish.at), state.text_changed_at, state.worked_at];
                let ended_at = activity.into_iter().flatten().max().unwrap_or(detected_at);
                // A turn that has changed since the verdict needs a new one.
                let Some((content, text)) = read_text(page, revision, reading).await? else { continue };
                let doubt = EndDoubt::find(&page.state, verdict, &text.decoder);
                let note = (continues > 0)
                    .then(|| "the site cut the answer short, and was asked to continue".into());
                return Ok(EndedTurn { content, text, verdict, doubt, ended_at, detected_at, note });
            }
            TurnStatus::Halted => {
                continues += 1;
                continued_at = Some(press_continue(page, continues).await?);
            }
            TurnStatus::NeverWent if delivery.recovering => {
                delivery.attempted = false;
                return Err(Failure::new(Outcome::SiteError, "the prompt was still in the editor, unsent"));
            }
            TurnStatus::NeverWent if sends == MOST_SENDS => return Err(send_ignored(&page.state)),
            TurnStatus::NeverWent => {
                sends += 1;
                send::retry(page, request, delivery).await?;
            }
        }
    }
}

/// Returns when it asked, once the site has reacted. `count` includes this time.
async fn press_continue(page: &mut ChatPage, count: u32) -> Result<Instant, Failure> {
    let cut_short = || Failure::new(Outcome::SiteError, "the site cut the answer short, and would not go on");
    page.discard_response_end().await;
    page.state.network.forget_requests();
    let asked_at = Instant::now();
    if count > MOST_CONTINUES || !page.click(Part::Continue).await? {
        return Err(cut_short());
    }
    page.until(|state, timer| {
        match state.turn().is_some_and(|turn| turn.halted) && state.text_changed_at < Some(asked_at) {
            true => timer.fail_after("halted", CONTINUE_TIMEOUT, cut_short),
            false => Ok(Some(asked_at)),
        }
    })
    .await
}

fn send_ignored(state: &PageState) -> Failure {
    if state.view.as_ref().is_some_and(|view| view.signed_out) {
        return signed_out("the site does not send until you sign in");
    }
    Failure::new(
        Outcome::SiteError,
        format!("the site does not react to its send control{}", quoted_notice(state)),
    )
}
