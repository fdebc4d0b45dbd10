//! Decides what becomes of the tab once the exchange is over.

use std::time::Duration;

use crate::chat::delivery::Delivery;
use crate::chat::page::ChatPage;
use crate::chat::page::state::PageState;
use crate::chat::request::ChatTarget;
use crate::chat::tabs::AfterUse;
use crate::chat::timer::ms;
use crate::model::{Failure, Outcome, Sent};

/// How long the tab stays in the chat. A role may ask again at once, and a site may still be saving the chat.
const STAY_AFTER_ANSWER: Duration = ms(400);
/// A conversation that has had one follow-up is likely to have another, once the person has read and typed.
const STAY_AFTER_FOLLOW_UP: Duration = ms(120_000);

pub fn after_answer(page: &ChatPage, target: &ChatTarget, delivery: &Delivery) -> AfterUse {
    let pause =
        if matches!(target, ChatTarget::Continue(_)) { STAY_AFTER_FOLLOW_UP } else { STAY_AFTER_ANSWER };
    match delivery.bookmark.url {
        Some(_) => AfterUse::Renew { provider: page.provider.clone(), pause },
        // Without an address, this tab is the only way back to the chat.
        None => AfterUse::Keep { spare: Some(page.provider.clone()) },
    }
}

pub fn after_failure(state: &PageState, delivery: &Delivery, failure: &Failure) -> AfterUse {
    match (failure.outcome, failure.sent) {
        _ if was_taken_away(state, delivery) => AfterUse::Disown,
        (Outcome::BrowserLost, Sent::No) => AfterUse::Close,
        (Outcome::SignedOut | Outcome::Challenge, Sent::No) => AfterUse::HandOver,
        (_, Sent::No)
        | (Outcome::Cancelled | Outcome::Refused | Outcome::RateLimited | Outcome::TooLong, _) => {
            AfterUse::Used
        }
        _ if delivery.bookmark.cut_short.is_some() => AfterUse::Used,
        _ => AfterUse::Keep { spare: None },
    }
}

/// After the send, a page that is neither our chat nor a way back to it is one that the person went to.
fn was_taken_away(PageState { rules, url, .. }: &PageState, delivery: &Delivery) -> bool {
    let is_elsewhere =
        url.starts_with("http") && !(rules.allows(url) || rules.is_sign_in(url) || rules.is_challenge(url));
    delivery.address.was_left || (delivery.attempted && is_elsewhere)
}
