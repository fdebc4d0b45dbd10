//! What a page that has an editor shows about who is signed in.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::blockers::{check_not_blocked, signed_out};
use super::page::state::PageState;
use super::request::{ChatTarget, ExchangeRequest};
use super::timer::{ConditionTimer, Polled, ms};
use crate::model::{Failure, Part};

/// An app draws its sign-in button in the frames after its request for the account has come back.
const QUIET_FOR: Duration = ms(400);
/// Some pages always have a request open. The request for the account is among the first, and is over by now.
const LONGEST_WAIT: Duration = ms(4000);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SignIn {
    SignedIn,
    /// Signed out, on a site that answers all the same.
    Guest,
    SignedOut,
    /// The provider knows no sign, or the page is not the one that it knows.
    Unknown,
}

pub fn shows_signed_out(state: &PageState) -> bool {
    state
        .view
        .as_ref()
        .is_some_and(|view| view.signed_out || view.offers_sign_in || state.layout().for_guests)
}

/// Fails if the request needs an account and the page shows that nobody is signed in, even if it would answer.
pub fn refuse_guest(state: &PageState, request: &ExchangeRequest) -> Result<(), Failure> {
    let needs_account = !request.allow_guest && matches!(request.place, ChatTarget::NewChat);
    if needs_account && shows_signed_out(state) {
        return Err(signed_out("the page shows that you are not signed in"));
    }
    Ok(())
}

/// Waits until a sign-in button has had its time to appear.
pub fn once_settled(state: &PageState, timer: &mut ConditionTimer) -> Polled<SignIn> {
    check_not_blocked(state, timer)?;
    let Some(view) = &state.view else { return Ok(None) };
    let site = &state.rules.site;
    if shows_signed_out(state) {
        return Ok(Some(if site.answers_guests { SignIn::Guest } else { SignIn::SignedOut }));
    }
    let has_waited = timer.lasted("starting", LONGEST_WAIT);
    let is_fetching = state.network.open().any(|request| request.chunks == 0);
    if !(view.loaded && !is_fetching && timer.lasted("quiet", QUIET_FOR) || has_waited) {
        return Ok(None);
    }
    let knows_marker = (state.has_selector(Part::SignedOut) && !site.signed_out_after_send)
        || !state.layout().sign_in_labels.is_empty();
    // Where the editor's selector is stale, the marker's may be too, and its absence says nothing.
    let is_proven = site.requires_sign_in || (knows_marker && !view.healed.contains(&Part::Editor));
    Ok(Some(if is_proven { SignIn::SignedIn } else { SignIn::Unknown }))
}
