//! Recognises what blocks a chat: a sign-in, a human check, a limit, a dialog or a missing editor.

use std::time::Duration;

use super::page::state::PageState;
use super::page::view::{NoticePlace, ShownNotice};
use super::rules::{failure_for, origin_of, quote};
use super::timer::{ConditionTimer, Polled, ms};
use crate::model::{Failure, NoticeKind, Outcome, Part};

/// A site may pass through its sign-in or its check by itself, and a page shows odd things while it starts.
pub const BLOCKER_DEBOUNCE: Duration = ms(1500);
/// A notice in known words is strong evidence, so it need only outlast a redraw.
pub const NOTICE_DEBOUNCE: Duration = ms(300);
/// Editors are known to mount some seconds after the page has loaded.
const LATE_EDITOR: Duration = ms(6000);
/// An app draws its editor in the frames after its last request has come back.
const DRAW_AFTER_FETCH: Duration = ms(500);
/// Some pages always have a request open. This is enough for a large app on a slow connection.
const LOAD_TIMEOUT: Duration = ms(30_000);

pub enum EditorAccess {
    Clear,
    /// A dialog that is no known notice covers the editor.
    Covered,
}

pub fn signed_out(why: &str) -> Failure {
    Failure::new(Outcome::SignedOut, why)
}

/// Fails once something else has taken the place of the chat, before the send or after it.
pub fn check_not_blocked(state: &PageState, timer: &mut ConditionTimer) -> Result<(), Failure> {
    let PageState { rules, url, view, .. } = state;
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
        match blocking_notice(state, |_, _| true) {
            Some(failure) => failure,
            // A site that answers guests shows its sign-in marker too, and may yet show an editor.
            None if view.signed_out && view.loaded => {
                let is_sure =
                    view.covered || view.asks_password || timer.passed(state.loaded_at, LATE_EDITOR);
                let is_due = timer.lasted("sign-in marker", BLOCKER_DEBOUNCE) && is_sure;
                return if is_due { Err(signed_out("the site asks for a sign-in")) } else { Ok(()) };
            }
            None if view.status >= 400 && view.loaded => error_page(view.status, state),
            None => return Ok(()),
        }
    };
    if timer.lasted("blocked", BLOCKER_DEBOUNCE) { Err(failure) } else { Ok(()) }
}

fn error_page(status: u16, state: &PageState) -> Failure {
    let outcome = match status {
        401 => Outcome::SignedOut,
        403 => Outcome::Challenge,
        429 => Outcome::RateLimited,
        _ => Outcome::SiteError,
    };
    Failure::new(outcome, format!("the page came with HTTP {status}{}", quoted_notice(state)))
}

/// The first notice that `counts` and that is not harmless.
pub fn blocking_notice(
    state: &PageState,
    counts: impl Fn(&ShownNotice, NoticeKind) -> bool,
) -> Option<Failure> {
    state.view.as_ref()?.notices.iter().find_map(|shown| {
        let kind = state.rules.notice(&shown.text).filter(|kind| counts(shown, *kind))?;
        failure_for(kind, &shown.text, state.utc_offset)
    })
}

/// Whether there is an editor that can be typed into.
pub fn editor_access(state: &PageState, timer: &mut ConditionTimer) -> Polled<EditorAccess> {
    check_not_blocked(state, timer)?;
    let Some(view) = state.view.as_ref().filter(|view| !view.challenge && state.rules.allows(&state.url))
    else {
        return Ok(None);
    };
    // An old error is no reason not to try, and a site that answers guests asks them to sign in all the same.
    let blocks = |_: &ShownNotice, kind| {
        matches!(kind, NoticeKind::RateLimited | NoticeKind::Challenge | NoticeKind::TooLong)
    };
    if let Some(failure) = blocking_notice(state, blocks) {
        return if timer.lasted("notice", NOTICE_DEBOUNCE) { Err(failure) } else { Ok(None) };
    }
    if view.covered {
        return Ok(Some(EditorAccess::Covered));
    }
    match &view.composer {
        Some(composer) if composer.enabled => Ok(Some(EditorAccess::Clear)),
        Some(_) if view.signed_out => timer
            .fail_after("locked", BLOCKER_DEBOUNCE, || signed_out("the editor is locked until you sign in")),
        Some(_) if state.is_working() => Ok(None),
        Some(_) => timer.fail_after("locked", LATE_EDITOR, || {
            Failure::new(Outcome::SiteError, format!("the editor stays locked{}", quoted_notice(state)))
        }),
        None => no_editor(state, timer),
    }
}

fn no_editor(state: &PageState, timer: &mut ConditionTimer) -> Polled<EditorAccess> {
    let is_loaded = state.view.as_ref().is_some_and(|view| view.loaded);
    let is_fetching = state.network.is_fetching();
    let has_waited = timer.lasted("no editor", LOAD_TIMEOUT);
    let is_settled = is_loaded && !is_fetching && timer.passed(state.loaded_at, LATE_EDITOR);
    if !(is_settled && timer.lasted("settled", DRAW_AFTER_FETCH) || has_waited) {
        return Ok(None);
    }
    Err(if is_loaded {
        Failure::page_changed(Part::Editor, format!("no editor was found{}", quoted_notice(state)))
    } else {
        Failure::new(Outcome::SiteError, "the page does not finish loading")
    })
}

/// The failure for a dialog that will not close. Only the person can tell what it wants.
pub fn stuck_dialog(state: &PageState) -> Failure {
    let notice = blocking_notice(state, |shown, _| shown.place == NoticePlace::Dialog);
    notice.unwrap_or_else(|| match state.view.as_ref().is_some_and(|view| view.signed_out) {
        true => signed_out("a dialog asks for a sign-in"),
        false => {
            Failure::new(Outcome::Challenge, format!("a dialog needs your answer{}", quoted_notice(state)))
        }
    })
}

/// A clause for a failure's detail that quotes the site's dialog or notice. Empty if there is none.
pub fn quoted_notice(state: &PageState) -> String {
    let notices = state.view.iter().flat_map(|view| &view.notices);
    let shown =
        notices.filter(|shown| !shown.text.is_empty()).min_by_key(|shown| shown.place != NoticePlace::Dialog);
    shown.map(|shown| format!("; the page says {}", quote(&shown.text))).unwrap_or_default()
}
