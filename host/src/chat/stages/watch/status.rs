//! Says how our turn stands after the send: it has ended, it has failed in a way that has a name, or it is too soon to
//! say. It is a plain function of the page's state and the time.

use std::time::Duration;

use tokio::time::Instant;

use super::failures::{
    SLOW_TO_SHOW, answer_too_long, check_missing_turn, check_stalled, needs_person, notice_as_answer,
    shown_failure, site_error, stopped_on_the_site,
};
use crate::chat::blockers::{BLOCKER_DEBOUNCE, check_not_blocked};
use crate::chat::delivery::Delivery;
use crate::chat::end::signs::EndSigns;
use crate::chat::end::table::{EndVerdict, LONGEST_PAUSE, decide};
use crate::chat::page::state::PageState;
use crate::chat::page::view::{NoticePlace, PageView, TurnView};
use crate::chat::response::ResponseStatus;
use crate::chat::timer::{ConditionTimer, Polled, ms};
use crate::model::limits;

/// A Continue control need only outlast a redraw, since pressing it does no harm.
const HALT_DEBOUNCE: Duration = ms(100);
/// A card may show its controls for a moment, before the site finds that the person has chosen for good.
const APPROVAL_DEBOUNCE: Duration = ms(1000);
/// On recovery, the page has had no click since the prompt was entered, so there is no slow send to wait for.
const UNSENT_ON_RECOVERY: Duration = ms(1000);

#[derive(Debug, PartialEq, Eq)]
pub enum TurnStatus {
    Ended(EndVerdict),
    /// The site has cut the answer short, and offers to go on.
    Halted,
    /// The prompt is still in the editor, and nothing that could hold it has left the page.
    NeverWent,
}

/// `continued_at` is when we last asked the site to continue.
pub fn turn_status(
    state: &PageState,
    timer: &mut ConditionTimer,
    delivery: &Delivery,
    continued_at: Option<Instant>,
) -> Polled<TurnStatus> {
    check_not_blocked(state, timer)?;
    let Some(view) = state.view.as_ref().filter(|_| state.rules.allows(&state.url)) else { return Ok(None) };
    if state.text.len() > limits::ANSWER_BYTES || state.response == ResponseStatus::TooLong {
        return Err(answer_too_long());
    }
    if let Some(question) = &view.approval {
        return timer.fail_after("approval", APPROVAL_DEBOUNCE, || needs_person(question, &state.url));
    }
    if let Some(shown) = shown_failure(state, view, timer, delivery) {
        let has_lasted = timer.lasted(shown.condition, shown.debounce);
        let text_stands = state.text_changed_at.is_none_or(|at| timer.passed(at, shown.debounce));
        return if has_lasted && text_stands { Err(shown.failure) } else { Ok(None) };
    }
    match view.turn {
        _ if view.stopped && !state.is_working() => Err(stopped_on_the_site()),
        None if delivery.never_went(state) => {
            let wait = if delivery.recovering { UNSENT_ON_RECOVERY } else { SLOW_TO_SHOW };
            Ok(timer.lasted("unsent", wait).then_some(TurnStatus::NeverWent))
        }
        None => check_missing_turn(state, view, timer, delivery),
        Some(_) if state.is_working() => Ok(None),
        Some(turn) if turn.halted => Ok(timer.lasted("halted", HALT_DEBOUNCE).then_some(TurnStatus::Halted)),
        Some(_) if continued_at.is_some_and(|at| state.text_changed_at <= Some(at)) => {
            timer.fail_after("no more", LONGEST_PAUSE, || {
                site_error("the site did not continue its answer", state)
            })
        }
        Some(turn) => check_end(state, view, turn, timer, delivery),
    }
}

/// Our turn is on the page, and the site does not show that it is working.
fn check_end(
    state: &PageState,
    view: &PageView,
    turn: TurnView,
    timer: &mut ConditionTimer,
    delivery: &Delivery,
) -> Polled<TurnStatus> {
    let notice = notice_as_answer(state);
    let alert = view.notices.iter().any(|shown| shown.place == NoticePlace::Alert && delivery.is_new(shown));
    let Some(verdict) = decide(&EndSigns::read(state, alert, delivery.recovering)) else {
        return match notice {
            Some(failure) => timer.fail_after("notice as answer", BLOCKER_DEBOUNCE, || failure),
            None => check_stalled(state, view, turn, timer, delivery),
        };
    };
    let signs_stand = timer.lasted("ended", verdict.wait);
    let text_stands = state.text_changed_at.is_none_or(|at| timer.passed(at, verdict.wait));
    if !(signs_stand && text_stands) {
        return Ok(None);
    }
    notice.map_or(Ok(Some(TurnStatus::Ended(verdict))), Err)
}
