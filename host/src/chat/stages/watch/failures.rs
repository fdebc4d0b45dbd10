//! The ways in which a turn fails after the send, and how long each must show before it counts.

use std::time::Duration;

use crate::chat::blockers::{BLOCKER_DEBOUNCE, NOTICE_DEBOUNCE, blocking_notice, quoted_notice, signed_out};
use crate::chat::delivery::Delivery;
use crate::chat::end::table::LONGEST_PAUSE;
use crate::chat::page::state::PageState;
use crate::chat::page::view::{NoticePlace, PageView, ShownNotice, TurnView};
use crate::chat::rules::{failure_for, quote};
use crate::chat::timer::{ConditionTimer, Polled, ms};
use crate::model::{Failure, NoticeKind, Outcome, Part, limits};

/// A site may take a prompt and show nothing for several seconds.
pub const SLOW_TO_SHOW: Duration = ms(10_000);
/// A site may invite a guest to sign in just before it starts to answer.
const SIGN_IN_DIALOG_DEBOUNCE: Duration = ms(1000);
/// A site may draw the reply's frame a moment before our message.
const REPLY_BEFORE_PROMPT: Duration = ms(2500);
/// A site may drop our turn briefly while it moves the chat to its own address.
const TURN_REDRAWS: Duration = ms(2000);
/// The site has worked and stopped, and no request is open, so all that is left for it to do is to draw.
const DRAW_AFTER_WORK: Duration = ms(4000);
/// The request that spans the answer has ended. This outlasts the wait in which healing would find the end.
const MARK_AFTER_ANSWER: Duration = ms(2500);
/// The network has gone quiet, but the page may be typing out text that it holds before it marks the end.
const MARK_AFTER_SILENCE: Duration = ms(5000);
/// The same with nothing shown yet, as on a site that is slow to begin drawing.
const TEXT_AFTER_SILENCE: Duration = ms(8000);

/// In a slow mode, a site may end its request or lose its stream, and go on working with nothing to show for this long.
const SLOW_WORK_PAUSE: Duration = Duration::from_secs(60 * 60);

pub struct ShownFailure {
    /// Its name for the timer.
    pub condition: &'static str,
    /// How long it must show, with no new text.
    pub debounce: Duration,
    pub failure: Failure,
}

/// A failure that the page or the network shows now.
pub fn shown_failure(
    state: &PageState,
    view: &PageView,
    timer: &mut ConditionTimer,
    delivery: &Delivery,
) -> Option<ShownFailure> {
    let found = |condition, debounce, failure| Some(ShownFailure { condition, debounce, failure });
    let is_whole = state.finish.is_some() && !state.text.is_empty();
    let is_stalled =
        !state.is_working() || state.text_changed_at.is_none_or(|at| timer.passed(at, BLOCKER_DEBOUNCE));
    // Where Stop may linger, only an open request shows that it is meant.
    let is_trying = state.is_working() || (view.stop && state.network.send().is_some_and(|send| !send.ended));
    let streamed = state.response.failure().filter(|_| !view.turn.is_some_and(|turn| turn.halted));
    let counts = |shown: &ShownNotice, kind| match shown.place {
        NoticePlace::Turn => !state.is_working(),
        NoticePlace::Alert => is_stalled,
        // The last answer that a quota allows comes together with the news that it is used up.
        _ if is_whole && (kind != NoticeKind::SiteError || state.response.is_finished()) => false,
        _ => is_stalled && delivery.is_new(shown),
    };
    if let Some(failure) = blocking_notice(state, counts) {
        let failure = more_exact(failure, streamed.cloned());
        let has_dialog = view.notices.iter().any(|shown| shown.place == NoticePlace::Dialog);
        return match retry_timeout(failure.outcome).filter(|_| is_trying && !has_dialog) {
            Some(wait) => found("notice while trying", wait, failure),
            None => found("notice", NOTICE_DEBOUNCE, failure),
        };
    }
    if view.signed_out && view.covered && !is_whole && !state.is_working() {
        return found("sign-in", SIGN_IN_DIALOG_DEBOUNCE, signed_out("a dialog asks for a sign-in"));
    }
    if view.signed_out && state.rules.site.signed_out_after_send && state.text.is_empty() {
        return found(
            "sign-in",
            BLOCKER_DEBOUNCE,
            signed_out("the site asks for a sign-in in place of an answer"),
        );
    }
    if let Some((status, retry_after)) = state.network.refusal() {
        let failure = more_exact(http_error(status, retry_after, state), streamed.cloned());
        return match is_trying && status >= 500 {
            true => found("refused while trying", SLOW_TO_SHOW, failure),
            false => found("refused", BLOCKER_DEBOUNCE, failure),
        };
    }
    if let Some(failure) = streamed {
        let failure = more_exact(failure.clone(), notice_as_answer(state));
        let may_pass = retry_timeout(failure.outcome);
        return match is_trying {
            true => found("bad end while trying", may_pass.unwrap_or(SLOW_TO_SHOW), failure),
            // The page may yet offer to continue, or try again by itself.
            false if failure.outcome == Outcome::SiteError => found("bad end", BLOCKER_DEBOUNCE, failure),
            false => found("bad end", NOTICE_DEBOUNCE, failure),
        };
    }
    let broken =
        state.network.broken.as_ref().filter(|broken| broken.ours || !(is_whole || state.is_working()))?;
    // A site that still shows that it is working may be reconnecting.
    let reconnects_within =
        if delivery.bookmark.setup.awaits_result { SLOW_WORK_PAUSE } else { LONGEST_PAUSE };
    let debounce = if state.is_working() { reconnects_within } else { BLOCKER_DEBOUNCE };
    found("cut", debounce, site_error(&format!("the answer's stream was cut ({})", broken.error), state))
}

/// How long a site that still shows Stop may take to get over such a failure. `None` for one that does not pass.
fn retry_timeout(outcome: Outcome) -> Option<Duration> {
    match outcome {
        Outcome::SiteError => Some(LONGEST_PAUSE),
        Outcome::RateLimited => Some(SLOW_TO_SHOW),
        _ => None,
    }
}

/// Of two accounts of one failure, the one that names a cause, with any time at which to try again.
fn more_exact(first: Failure, second: Option<Failure>) -> Failure {
    match second {
        Some(second) if first.outcome == Outcome::SiteError && second.outcome != first.outcome => second,
        Some(second) if second.outcome == first.outcome => {
            Failure { retry_after: second.retry_after.or(first.retry_after), ..first }
        }
        _ => first,
    }
}

/// The whole of the text is one of the site's notices, and the response does not show that the model wrote it.
pub fn notice_as_answer(state: &PageState) -> Option<Failure> {
    let kind = state.rules.notice_as_answer(&state.text)?;
    failure_for(kind, &state.text, state.utc_offset)
        .filter(|_| !state.response.confirms_answer(&state.text, kind))
}

/// The prompt may have gone, but the page does not show our turn. Fails once nothing could still bring it.
pub fn check_missing_turn<T>(
    state: &PageState,
    view: &PageView,
    timer: &mut ConditionTimer,
    delivery: &Delivery,
) -> Polled<T> {
    let network = &state.network;
    if state.is_working() || network.send().is_some_and(|request| !request.ended) {
        return Ok(None);
    }
    let finds_prompts = state.has_selector(Part::UserTurn) || state.has_selector(Part::UserText);
    let part = if finds_prompts { Part::UserTurn } else { Part::Answer };
    let not_found = || Failure::page_changed(part, "our prompt and its answer were not found in the chat");
    // The selectors found our turn before, and still find others.
    let was_seen = delivery.turn_seen || delivery.bookmark.turn_seen;
    if view.answers > delivery.view_before.answers && !(was_seen && view.questions > 0) {
        return timer.fail_after("strange turn", REPLY_BEFORE_PROMPT, not_found);
    }
    if delivery.turn_seen || delivery.recovering {
        let is_loading = network.open().any(|request| request.chunks == 0);
        let is_new_page = !view.loaded || is_loading || !timer.passed(state.loaded_at, SLOW_TO_SHOW);
        let wait = if is_new_page || !delivery.turn_seen { SLOW_TO_SHOW } else { TURN_REDRAWS };
        let what = match (delivery.recovering, delivery.arrived) {
            (false, _) => "the site took the answer away",
            (true, true) => "the chat no longer shows our prompt with its first answer",
            (true, false) => "the chat does not show whether our prompt went",
        };
        return timer.fail_after("gone", wait, || site_error(what, state));
    }
    if !network.is_idle() {
        Ok(None)
    } else if let Some(failure) = unknown_notice(view, delivery) {
        timer.fail_after("unknown notice", SLOW_TO_SHOW, || failure)
    } else if state.worked_at.is_some() {
        timer.fail_after("came and went", DRAW_AFTER_WORK, not_found)
    } else if delivery.arrived {
        timer.fail_after("not shown", SLOW_TO_SHOW, not_found)
    } else {
        timer.fail_after("no sign", LONGEST_PAUSE, || {
            site_error("the site shows no sign of the prompt", state)
        })
    }
}

/// Our turn shows no proof of its end. Once nothing could still bring one, a part of the page must have changed.
pub fn check_stalled<T>(
    state: &PageState,
    view: &PageView,
    turn: TurnView,
    timer: &mut ConditionTimer,
    delivery: &Delivery,
) -> Polled<T> {
    let (network, layout) = (&state.network, state.layout());
    let shows_something =
        !state.text.is_empty() || view.notices.iter().any(|shown| shown.place == NoticePlace::Turn);
    let has_ended = match network.send() {
        Some(request) => request.ended,
        None => network.may_have_sent && network.is_silent() && layout.settle_ms.is_none(),
    };
    let only_reasoned = turn.finished && turn.reasoned && !shows_something;
    let wait = match network.send() {
        _ if only_reasoned && network.may_bring_more() => SLOW_TO_SHOW,
        _ if only_reasoned => MARK_AFTER_ANSWER,
        Some(_) if !has_ended => return Ok(None),
        _ if turn.finished && shows_something => BLOCKER_DEBOUNCE,
        Some(_) if layout.request_spans_answer => MARK_AFTER_ANSWER,
        _ if has_ended && network.is_silent() && shows_something => MARK_AFTER_SILENCE,
        _ if has_ended && network.is_silent() => TEXT_AFTER_SILENCE,
        _ if turn.finished => SLOW_TO_SHOW,
        _ if (shows_something || state.worked_at.is_some()) && network.is_idle() => LONGEST_PAUSE,
        _ => return Ok(None),
    };
    let may_be_at_work =
        delivery.bookmark.setup.awaits_result && !turn.finished && unknown_notice(view, delivery).is_none();
    let wait = if may_be_at_work { SLOW_WORK_PAUSE } else { wait };
    let is_still = state.text_changed_at.is_none_or(|at| timer.passed(at, wait));
    if !(timer.lasted("stalled", wait) && is_still) {
        return Ok(None);
    }
    Err(match unknown_notice(view, delivery) {
        Some(failure) if !turn.finished => failure,
        _ if !state.text.is_empty() => {
            Failure::page_changed(Part::Finished, "the answer never showed that it was finished")
        }
        _ if only_reasoned => site_error("the site stopped before it wrote an answer", state),
        _ if turn.blocks > 0 => site_error("the site gave an empty answer", state),
        _ if turn.replied || !state.has_selector(Part::AssistantTurn) => {
            Failure::page_changed(Part::Answer, "the reply has no text where the plugin looks for it")
        }
        _ => Failure::page_changed(Part::AssistantTurn, "no reply was found after our prompt"),
    })
}

/// Something that the site has said since the send, in words that the provider does not know.
fn unknown_notice(view: &PageView, delivery: &Delivery) -> Option<Failure> {
    let shown =
        view.notices.iter().find(|shown| shown.place != NoticePlace::Turn && delivery.is_new(shown))?;
    Some(Failure::new(Outcome::SiteError, format!("the site says {}", quote(&shown.text))))
}

pub fn answer_too_long() -> Failure {
    Failure::new(
        Outcome::TooLong,
        format!("the answer is past the limit of {} MiB", limits::ANSWER_BYTES / limits::MIB),
    )
}

pub fn stopped_on_the_site() -> Failure {
    Failure::new(Outcome::SiteError, "the answer was stopped on the site")
}

pub fn needs_person(question: &str, url: &str) -> Failure {
    let detail = format!(
        "the site waits for your choice: {}. Choose in its tab, at <{url}>, and resume",
        quote(question)
    );
    Failure::new(Outcome::NeedsPerson, detail)
}

pub fn site_error(what: &str, state: &PageState) -> Failure {
    Failure::new(Outcome::SiteError, format!("{what}{}", quoted_notice(state)))
}

fn http_error(status: u16, retry_after: Option<Duration>, state: &PageState) -> Failure {
    let outcome = match status {
        401 => Outcome::SignedOut,
        413 => Outcome::TooLong,
        429 => Outcome::RateLimited,
        _ => Outcome::SiteError,
    };
    let detail = format!("the site answered the prompt with HTTP {status}{}", quoted_notice(state));
    Failure { retry_after: retry_after.filter(|_| status == 429), ..Failure::new(outcome, detail) }
}
