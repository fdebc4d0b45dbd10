//! Judges a turn after the send: it has ended, it has failed in a way that has a name, or it is too soon to say.
//! Silence is never proof of the end.

use std::time::Duration;

use tokio::time::Instant;

use super::clock::{Clock, ms};
use super::heal::ending::Signs;
use super::obstacles::{WALL, blocking_notice, fail_after, signed_out, wall, what_it_says};
use super::page::Judgement;
use super::rules::{failure_for, quote};
use super::seen::{Draft, Finish, Seen, Shown, Spot, Turn, View};
use crate::model::{Failure, NoticeKind, Outcome, Part, limits};

#[cfg(test)]
mod tests;

/// How long the sign of the end must stand with the text unchanged, by what else agrees with it.
mod hold {
    use super::{Duration, ms};
    /// The network agrees. This only lets a page finish the frame that it is drawing.
    pub const CONFIRMED: Duration = ms(30);
    /// The same, on a site that is known for late text.
    pub const WARY: Duration = ms(120);
    /// Nothing agrees or disagrees. This outlasts a control that flashes up during a pause.
    pub const UNCONFIRMED: Duration = ms(1500);
    /// The request that carries the answer is still open. Some sites never close it.
    pub const CONTRADICTED: Duration = ms(8000);
}

/// A site may take a prompt and show nothing for several seconds.
const SLOW_TO_SHOW: Duration = ms(10_000);
/// A site may pause in mid-answer for this long with no sign that it is working.
const LONG_PAUSE: Duration = ms(30_000);

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    /// `settled` if the only sign was that the text stopped changing.
    Ended { settled: bool },
    /// The site has cut the answer short, and offers to go on.
    Halted,
    /// The prompt is still in the editor, and nothing that could hold it has left the page.
    NeverWent,
}

/// What was so before the send, and what has been proved since.
#[derive(Default)]
pub struct Ending {
    pub before: View,
    pub arrived: bool,
    pub turn_seen: bool,
    /// We did not see the send, so we know nothing of the traffic that it started.
    pub recovering: bool,
    /// When we last asked the site to continue.
    pub continued_at: Option<Instant>,
    /// The end was found without the provider's own sign of it.
    pub healed: bool,
}

impl Ending {
    pub fn judge(&mut self, seen: &Seen, clock: &mut Clock) -> Judgement<Verdict> {
        self.turn_seen |= seen.turn().is_some();
        self.arrived |= self.turn_seen || seen.traffic.send().is_some();
        wall(seen, clock)?;
        let Some(view) = seen.view.as_ref().filter(|_| seen.rules.allows(&seen.url)) else { return Ok(None) };
        if seen.text.len() > limits::ANSWER_BYTES {
            return Err(answer_too_long());
        }
        if let Some((condition, span, failure)) = self.trouble(seen, view, clock) {
            return fail_after(clock, condition, span, || failure);
        }
        match view.turn {
            _ if view.stopped && !seen.is_working() => Err(stopped_on_the_site()),
            None => self.without_turn(seen, view, clock),
            Some(_) if seen.is_working() => Ok(None),
            Some(turn) if turn.halted => Ok(clock.lasted("halted", ms(100)).then_some(Verdict::Halted)),
            Some(turn) => self.at_rest(seen, turn, clock),
        }
    }

    /// Whether the prompt certainly stayed in the page.
    pub fn never_went(&self, seen: &Seen) -> bool {
        let still_there = seen.composer().is_some_and(|composer| match composer.draft {
            Draft::Ours => true,
            Draft::Empty => !composer.chips.is_empty(),
            Draft::Other => false,
        });
        // Having missed the traffic, we know only if the send control was never used.
        let is_known = !self.recovering || seen.composer().is_some_and(|composer| composer.untouched);
        still_there && is_known && !self.arrived && !seen.is_working() && !seen.traffic.may_have_sent
    }

    fn is_new(&self, shown: &Shown) -> bool {
        !self.before.notices.iter().any(|old| old.text == shown.text)
    }

    /// A failure that the page or the network shows, and for how long it must show it.
    fn trouble(
        &self,
        seen: &Seen,
        view: &View,
        clock: &mut Clock,
    ) -> Option<(&'static str, Duration, Failure)> {
        let is_whole = seen.finish.is_some() && !seen.text.is_empty();
        let is_stalled = !seen.is_working() || seen.text_changed_at.is_none_or(|at| clock.passed(at, WALL));
        let counts = |shown: &Shown, kind| match shown.place {
            Spot::Turn => !seen.is_working(),
            Spot::Alert => is_stalled,
            // The last answer that a quota allows comes together with the news that it is used up.
            _ if is_whole && kind != NoticeKind::SiteError => false,
            _ => is_stalled && self.is_new(shown),
        };
        if let Some(failure) = blocking_notice(seen, counts) {
            return Some(("notice", ms(300), failure));
        }
        if view.signed_out && view.covered && !is_whole && !seen.is_working() {
            return Some(("sign-in", ms(1000), signed_out("a dialog asks for a sign-in")));
        }
        if let Some((status, retry_after)) = seen.traffic.send().and_then(|request| request.refusal) {
            return Some(("refused", WALL, refusal(status, retry_after, seen)));
        }
        let cut = seen.traffic.cut.as_ref().filter(|cut| cut.ours || !(is_whole || seen.is_working()))?;
        let detail = format!("the answer's stream was cut ({}){}", cut.error, what_it_says(seen));
        let span = if seen.is_working() { LONG_PAUSE } else { WALL };
        Some(("cut", span, Failure::new(Outcome::SiteError, detail)))
    }

    fn without_turn(&self, seen: &Seen, view: &View, clock: &mut Clock) -> Judgement<Verdict> {
        if self.never_went(seen) {
            let patience = if self.recovering { ms(1000) } else { SLOW_TO_SHOW };
            return Ok(clock.lasted("unsent", patience).then_some(Verdict::NeverWent));
        }
        let is_streaming = seen.traffic.send().is_some_and(|request| request.ended_at.is_none());
        if seen.is_working() || is_streaming {
            return Ok(None);
        }
        let part = if seen.knows(Part::UserTurn) || seen.knows(Part::UserText) {
            Part::UserTurn
        } else {
            Part::Answer
        };
        let not_found =
            || Failure::page_changed(part, "our prompt and its answer were not found in the chat");
        if view.answers > self.before.answers && !(self.turn_seen && view.questions > 0) {
            return fail_after(clock, "strange turn", ms(2500), not_found);
        }
        if self.turn_seen || self.recovering {
            let is_loading =
                !seen.traffic.is_silent() && seen.traffic.open().any(|request| request.pieces == 0);
            let is_new_page = !view.loaded || is_loading || !clock.passed(seen.loaded_at, SLOW_TO_SHOW);
            let span = if is_new_page || !self.turn_seen { SLOW_TO_SHOW } else { ms(2000) };
            let what = match (self.recovering, self.arrived) {
                (false, _) => "the site took the answer away",
                (true, true) => "the chat no longer shows our prompt",
                (true, false) => "the chat does not show whether our prompt went",
            };
            return fail_after(clock, "gone", span, || site_error(what, seen));
        }
        if let Some(failure) = self.unknown_notice(view).filter(|_| seen.traffic.is_idle()) {
            return fail_after(clock, "unknown notice", SLOW_TO_SHOW, || failure);
        }
        match (self.arrived || seen.worked_at.is_some(), seen.traffic.is_idle()) {
            (true, true) if seen.worked_at.is_some() => {
                fail_after(clock, "came and went", ms(4000), not_found)
            }
            (true, true) => fail_after(clock, "not shown", SLOW_TO_SHOW, not_found),
            (false, true) => fail_after(clock, "no sign", LONG_PAUSE, || {
                site_error("the site shows no sign of the prompt", seen)
            }),
            (_, false) => Ok(None),
        }
    }

    fn unknown_notice(&self, view: &View) -> Option<Failure> {
        let shown = view.notices.iter().find(|shown| shown.place != Spot::Turn && self.is_new(shown))?;
        Some(Failure::new(Outcome::SiteError, format!("the site says {}", quote(&shown.text))))
    }

    /// Our turn is on the page, and the site does not show that it is working.
    fn at_rest(&mut self, seen: &Seen, turn: Turn, clock: &mut Clock) -> Judgement<Verdict> {
        let has_grown = self.continued_at.is_none_or(|at| seen.text_changed_at > Some(at));
        if !has_grown {
            return fail_after(clock, "no more", LONG_PAUSE, || {
                site_error("the site did not continue its answer", seen)
            });
        }
        let notice = seen
            .rules
            .notice_as_answer(&seen.text)
            .and_then(|kind| failure_for(kind, &seen.text, seen.utc_offset));
        let own = self.proof(seen, turn);
        let signs = Signs::of(seen).filter(|_| seen.finish.is_none() && !seen.text.is_empty());
        let healed = signs.and_then(Signs::proof).filter(|(hold, _)| own.is_none_or(|(own, _)| *hold < own));
        self.healed = healed.is_some() && seen.knows(Part::Finished);
        if let Some((hold, settled)) = healed.or(own).filter(|_| !self.is_alarmed(seen)) {
            let stands = clock.lasted("ended", hold);
            if !(seen.text_changed_at.is_none_or(|at| clock.passed(at, hold)) && stands) {
                return Ok(None);
            }
            return notice.map_or(Ok(Some(Verdict::Ended { settled })), Err);
        }
        match notice {
            Some(failure) => fail_after(clock, "notice as answer", WALL, || failure),
            None => self.stalled(seen, turn, clock),
        }
    }

    /// If the turn shows that it has ended: for how long that must stand, and whether settled text is all the proof.
    fn proof(&self, seen: &Seen, turn: Turn) -> Option<(Duration, bool)> {
        let layout = seen.layout();
        if let Some(finish) = seen.finish.filter(|_| turn.blocks > 0) {
            // An answer can be a picture, but more often its text is still to come.
            let least = if seen.text.is_empty() { ms(3000) } else { Duration::ZERO };
            return Some((self.hold(seen, finish).max(least), false));
        }
        if seen.text.is_empty() {
            return None;
        }
        let settling = layout.settle_ms.map(|settle| (ms(settle.into()), true));
        if seen.knows(Part::Finished) {
            return settling;
        }
        let late = ms(layout.late_text_ms.unwrap_or(0).into());
        let is_carried =
            seen.traffic.open().any(|request| request.is_send || request.writes || request.pieces > 0);
        let has_signs = seen.knows(Part::Stop) || seen.knows(Part::Busy);
        match seen.traffic.send() {
            Some(request) if request.ended_at.is_some() && layout.request_spans_answer => {
                Some((late.max(hold::WARY), false))
            }
            Some(request) if request.ended_at.is_none() && layout.request_spans_answer => None,
            _ if seen.worked_at.is_some() && is_carried => Some((LONG_PAUSE, false)),
            _ if seen.worked_at.is_some() => Some((late.max(hold::UNCONFIRMED), false)),
            _ if has_signs || self.recovering => settling.or(Some((hold::CONTRADICTED, true))),
            _ => settling,
        }
    }

    /// Without the site's own mark of the end, a new alert in our turn may say that the answer has failed, in any words.
    fn is_alarmed(&self, seen: &Seen) -> bool {
        let mut notices = seen.view.iter().flat_map(|view| &view.notices);
        seen.finish.is_none() && notices.any(|shown| shown.place == Spot::Alert && self.is_new(shown))
    }

    fn hold(&self, seen: &Seen, finish: Finish) -> Duration {
        let (layout, traffic) = (seen.layout(), &seen.traffic);
        let late = layout.late_text_ms.map(|late| ms(late.into()));
        let unconfirmed = hold::UNCONFIRMED.max(late.unwrap_or_default());
        let request_ended = traffic.send().map(|request| request.ended_at.is_some());
        let is_confirmed = match request_ended {
            Some(false) => return hold::CONTRADICTED.max(unconfirmed),
            Some(true) => {
                layout.request_spans_answer || traffic.is_silent() || (finish.in_step && traffic.is_idle())
            }
            None => finish.in_step && traffic.is_idle(),
        };
        match late {
            _ if finish.text_came_later || !is_confirmed => unconfirmed,
            // Late text has to come from somewhere.
            Some(_) if traffic.has_streamed() && traffic.is_silent() => hold::WARY,
            Some(late) => late.max(hold::CONFIRMED),
            None => hold::CONFIRMED,
        }
    }

    /// There is no proof of the end. Once nothing could still bring one, a part of the page must have changed.
    fn stalled(&self, seen: &Seen, turn: Turn, clock: &mut Clock) -> Judgement<Verdict> {
        let Some(view) = &seen.view else { return Ok(None) };
        let shows_something =
            !seen.text.is_empty() || view.notices.iter().any(|shown| shown.place == Spot::Turn);
        let send = seen.traffic.send();
        let has_ended = match send {
            Some(request) => request.ended_at.is_some(),
            None => {
                seen.traffic.may_have_sent && seen.traffic.is_silent() && seen.layout().settle_ms.is_none()
            }
        };
        let patience = match send {
            Some(_) if !has_ended => return Ok(None),
            _ if turn.finished && shows_something => WALL,
            Some(_) if seen.layout().request_spans_answer => ms(2500),
            _ if has_ended && seen.traffic.is_silent() => ms(if shows_something { 5000 } else { 8000 }),
            _ if turn.finished => SLOW_TO_SHOW,
            _ if (shows_something || seen.worked_at.is_some()) && seen.traffic.is_idle() => LONG_PAUSE,
            _ => return Ok(None),
        };
        let is_still = seen.text_changed_at.is_none_or(|at| clock.passed(at, patience));
        if !(clock.lasted("stalled", patience) && is_still) {
            return Ok(None);
        }
        Err(match self.unknown_notice(view) {
            Some(failure) if !turn.finished => failure,
            _ if !seen.text.is_empty() => {
                Failure::page_changed(Part::Finished, "the answer never showed that it was finished")
            }
            _ if turn.blocks > 0 => site_error("the site gave an empty answer", seen),
            _ if turn.replied || !seen.knows(Part::AssistantTurn) => {
                Failure::page_changed(Part::Answer, "the reply has no text where the plugin looks for it")
            }
            _ => Failure::page_changed(Part::AssistantTurn, "no reply was found after our prompt"),
        })
    }
}

pub fn answer_too_long() -> Failure {
    Failure::new(
        Outcome::TooLong,
        format!("the answer is past the limit of {} MiB", limits::ANSWER_BYTES / limits::MIB),
    )
}

fn stopped_on_the_site() -> Failure {
    Failure::new(Outcome::SiteError, "the answer was stopped on the site")
}

fn site_error(what: &str, seen: &Seen) -> Failure {
    Failure::new(Outcome::SiteError, format!("{what}{}", what_it_says(seen)))
}

fn refusal(status: u16, retry_after: Option<Duration>, seen: &Seen) -> Failure {
    let outcome = match status {
        401 => Outcome::SignedOut,
        413 => Outcome::TooLong,
        429 => Outcome::RateLimited,
        _ => Outcome::SiteError,
    };
    let detail = format!("the site answered the prompt with HTTP {status}{}", what_it_says(seen));
    Failure { retry_after: retry_after.filter(|_| status == 429), ..Failure::new(outcome, detail) }
}
