//! Tells the caller what watching has learnt.

use std::time::Duration;

use tokio::time::Instant;

use crate::chat::bookmark::{Observer, keep_sighting};
use crate::chat::delivery::Delivery;
use crate::chat::page::state::PageState;
use crate::chat::timer::{ConditionTimer, ms};

/// Often enough to look live in a terminal, without a message for every word.
const PROGRESS_EVERY: Duration = ms(250);

/// Has the bookmark stored again if there is new proof of the send, or a new address.
pub fn update_bookmark(state: &PageState, delivery: &mut Delivery, observer: &dyn Observer) {
    let Delivery { bookmark, address, arrived, turn_seen, .. } = delivery;
    let has_just_arrived = *arrived && !bookmark.arrived;
    let looks_different = state.view.as_ref().is_some_and(|view| keep_sighting(&mut bookmark.mark, view));
    if has_just_arrived
        || looks_different
        || address.url != bookmark.url
        || (*turn_seen && !bookmark.turn_seen)
    {
        bookmark.url.clone_from(&address.url);
        bookmark.provisional = address.is_provisional(state);
        bookmark.arrived = true;
        bookmark.turn_seen |= *turn_seen;
        observer.sent(bookmark);
    }
    if has_just_arrived {
        observer.progress("sent".into(), false);
    }
}

/// The length of the answer as it was last reported.
pub struct TextProgress {
    length: usize,
    at: Instant,
}

impl TextProgress {
    pub fn new() -> Self {
        Self { length: 0, at: Instant::now() }
    }

    pub fn report(&mut self, state: &PageState, timer: &mut ConditionTimer, observer: &dyn Observer) {
        if state.utf16_length() != self.length && (self.length == 0 || timer.passed(self.at, PROGRESS_EVERY))
        {
            (self.length, self.at) = (state.utf16_length(), Instant::now());
            observer.progress(format!("writing, {} characters", with_commas(self.length)), true);
        }
    }
}

fn with_commas(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", with_commas(number / 1000), number % 1000)
    }
}
