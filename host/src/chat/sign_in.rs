//! What a page that has an editor shows about who is signed in.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::clock::{Clock, ms};
use super::obstacles::{signed_out, wall};
use super::page::Judgement;
use super::seen::Seen;
use crate::model::{Failure, Part};

/// An app draws its sign-in button in the frames after its request for the account has come back.
const QUIET_FOR: Duration = ms(400);
/// Some pages always have a request open.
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

pub fn shows_signed_out(seen: &Seen) -> bool {
    seen.view.as_ref().is_some_and(|view| view.signed_out || view.offers_sign_in || seen.layout().for_guests)
}

/// Fails on a page that shows that nobody is signed in, even if it would answer.
pub fn refuse_guest(seen: &Seen) -> Result<(), Failure> {
    if shows_signed_out(seen) { Err(signed_out("the page shows that you are not signed in")) } else { Ok(()) }
}

/// Waits until a sign-in button has had its time to appear.
pub fn once_settled(seen: &Seen, clock: &mut Clock) -> Judgement<SignIn> {
    wall(seen, clock)?;
    let Some(view) = &seen.view else { return Ok(None) };
    let site = &seen.rules.site;
    if shows_signed_out(seen) {
        return Ok(Some(if site.answers_guests { SignIn::Guest } else { SignIn::SignedOut }));
    }
    let has_waited = clock.lasted("starting", LONGEST_WAIT);
    let is_fetching = seen.traffic.open().any(|request| request.pieces == 0);
    if !(view.loaded && !is_fetching && clock.lasted("quiet", QUIET_FOR) || has_waited) {
        return Ok(None);
    }
    let knows_marker = seen.knows(Part::SignedOut) || !seen.layout().sign_in_labels.is_empty();
    // Where the editor's selector is stale, the marker's may be too, and its absence says nothing.
    let is_proven = site.requires_sign_in || (knows_marker && !view.healed.contains(&Part::Editor));
    Ok(Some(if is_proven { SignIn::SignedIn } else { SignIn::Unknown }))
}
