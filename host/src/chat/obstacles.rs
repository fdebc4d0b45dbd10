//! Judges what stands between us and a chat: a sign-in, a human check, a limit, a dialog or a missing editor.

use std::time::Duration;

use super::clock::{Clock, ms};
use super::page::Judgement;
use super::rules::{failure_for, origin_of, quote};
use super::seen::{Seen, Shown, Spot};
use crate::model::{Failure, NoticeKind, Outcome, Part};

/// A site may pass through its sign-in or its check by itself, and a page shows odd things while it starts.
pub const WALL: Duration = ms(1500);
/// Editors are known to mount some seconds after the page has loaded.
const LATE_EDITOR: Duration = ms(6000);
const STILL_LOADING: Duration = ms(30_000);

pub enum Way {
    Clear,
    /// A dialog that is no known notice covers the editor.
    Covered,
}

pub fn signed_out(why: &str) -> Failure {
    Failure::new(Outcome::SignedOut, why)
}

/// What takes the place of the chat, before the send or after it.
pub fn wall(seen: &Seen, clock: &mut Clock) -> Result<(), Failure> {
    let Seen { rules, url, view, .. } = seen;
    let is_web = url.starts_with("http");
    let failure = if rules.is_challenge(url) || view.as_ref().is_some_and(|view| view.challenge) {
        Failure::new(Outcome::Challenge, "the site wants a human check")
    } else if rules.is_sign_in(url) {
        signed_out("the site shows its sign-in page")
    } else if is_web && !rules.allows(url) {
        signed_out(&format!("the site led to {}, which may want a sign-in or a consent", origin_of(url)))
    } else if !is_web {
        Failure::new(Outcome::SiteError, "the page could not be loaded")
    } else {
        let Some(view) = view.as_ref().filter(|view| view.composer.is_none() && view.turn.is_none()) else {
            return Ok(());
        };
        match blocking_notice(seen, |_, _| true) {
            Some(failure) => failure,
            // A site that answers guests shows its sign-in marker too, and may yet show an editor.
            None if view.signed_out && view.loaded => {
                let is_sure = view.covered || view.asks_password || clock.passed(seen.loaded_at, LATE_EDITOR);
                let is_due = clock.lasted("sign-in marker", WALL) && is_sure;
                return if is_due { Err(signed_out("the site asks for a sign-in")) } else { Ok(()) };
            }
            None if view.status >= 400 && view.loaded => error_page(view.status, seen),
            None => return Ok(()),
        }
    };
    if clock.lasted("wall", WALL) { Err(failure) } else { Ok(()) }
}

fn error_page(status: u16, seen: &Seen) -> Failure {
    let outcome = match status {
        401 => Outcome::SignedOut,
        403 => Outcome::Challenge,
        429 => Outcome::RateLimited,
        _ => Outcome::SiteError,
    };
    Failure::new(outcome, format!("the page came with HTTP {status}{}", what_it_says(seen)))
}

/// The first notice that `counts` and that is not harmless.
pub fn blocking_notice(seen: &Seen, counts: impl Fn(&Shown, NoticeKind) -> bool) -> Option<Failure> {
    seen.view.as_ref()?.notices.iter().find_map(|shown| {
        let kind = seen.rules.notice(&shown.text).filter(|kind| counts(shown, *kind))?;
        failure_for(kind, &shown.text, seen.utc_offset)
    })
}

/// Whether there is an editor that can be typed into.
pub fn way_to_editor(seen: &Seen, clock: &mut Clock) -> Judgement<Way> {
    wall(seen, clock)?;
    let Some(view) = seen.view.as_ref().filter(|view| !view.challenge && seen.rules.allows(&seen.url)) else {
        return Ok(None);
    };
    // An old error is no reason not to try, and a site that answers guests asks them to sign in all the same.
    let blocks = |_: &Shown, kind| {
        matches!(kind, NoticeKind::RateLimited | NoticeKind::Challenge | NoticeKind::TooLong)
    };
    if let Some(failure) = blocking_notice(seen, blocks) {
        return if clock.lasted("notice", ms(300)) { Err(failure) } else { Ok(None) };
    }
    if view.covered {
        return Ok(Some(Way::Covered));
    }
    match &view.composer {
        Some(composer) if composer.enabled => Ok(Some(Way::Clear)),
        Some(_) if view.signed_out => {
            fail_after(clock, "locked", WALL, || signed_out("the editor is locked until you sign in"))
        }
        Some(_) if seen.is_working() => Ok(None),
        Some(_) => fail_after(clock, "locked", LATE_EDITOR, || {
            Failure::new(Outcome::SiteError, format!("the editor stays locked{}", what_it_says(seen)))
        }),
        None => no_editor(seen, clock),
    }
}

fn no_editor(seen: &Seen, clock: &mut Clock) -> Judgement<Way> {
    let is_loaded = seen.view.as_ref().is_some_and(|view| view.loaded);
    let is_fetching = seen.traffic.open().any(|request| request.pieces == 0 && !request.writes);
    let has_waited = clock.lasted("no editor", STILL_LOADING);
    let is_settled = is_loaded && !is_fetching && clock.passed(seen.loaded_at, LATE_EDITOR);
    if !(is_settled && clock.lasted("settled", ms(500)) || has_waited) {
        return Ok(None);
    }
    Err(if is_loaded {
        Failure::page_changed(Part::Editor, format!("no editor was found{}", what_it_says(seen)))
    } else {
        Failure::new(Outcome::SiteError, "the page does not finish loading")
    })
}

/// For a dialog that has stayed. Only the person can tell what it wants.
pub fn stuck_dialog(seen: &Seen) -> Failure {
    let notice = blocking_notice(seen, |shown, _| shown.place == Spot::Dialog);
    notice.unwrap_or_else(|| match seen.view.as_ref().is_some_and(|view| view.signed_out) {
        true => signed_out("a dialog asks for a sign-in"),
        false => {
            Failure::new(Outcome::Challenge, format!("a dialog needs your answer{}", what_it_says(seen)))
        }
    })
}

/// A clause that quotes the site, or nothing.
pub fn what_it_says(seen: &Seen) -> String {
    let notices = seen.view.iter().flat_map(|view| &view.notices);
    let shown =
        notices.filter(|shown| !shown.text.is_empty()).min_by_key(|shown| shown.place != Spot::Dialog);
    shown.map(|shown| format!("; the page says {}", quote(&shown.text))).unwrap_or_default()
}

pub fn fail_after<T>(
    clock: &mut Clock,
    condition: &'static str,
    span: Duration,
    failure: impl FnOnce() -> Failure,
) -> Judgement<T> {
    if clock.lasted(condition, span) { Err(failure()) } else { Ok(None) }
}
