//! What the page held at the end of an exchange, so that `plugin test` can tell a wrong reading from an odd answer.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tokio::time::Instant;

use super::bookmark::Observer;
use super::page::ChatPage;
use super::timer::ms;
use crate::model::{Failure, Outcome, Part};

/// A site may ask its server before it stops, and then draw the text that it already has.
const STOP_TAKES: Duration = ms(4000);
/// Longer than the gaps in an answer that is being written.
const STILL_FOR: Duration = ms(1000);
/// A site that still shows that it is working after this long has not stopped.
const LONGEST_WAIT: Duration = ms(8000);

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Inspection {
    pub layout: String,
    /// For each part, the selector that found it.
    pub matched: BTreeMap<Part, String>,
    pub healed: Vec<Part>,
    /// The provider has patterns for the request that a send starts, and none matched.
    pub missed_send_request: bool,
    pub shown: ShownTurn,
    /// Only for an exchange that was cancelled.
    #[serde(skip)]
    pub stopping: Option<Stopping>,
}

/// What our turn shows, apart from its reasoning.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ShownTurn {
    pub code: Vec<ShownCode>,
    /// The text of each cell, by row.
    pub tables: Vec<Vec<Vec<String>>>,
    /// The TeX of each, where the page keeps it.
    pub formulas: Vec<Option<String>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ShownCode {
    pub text: String,
    /// No element holds the code alone, so the text may include a language's name and the captions of buttons.
    pub may_have_header: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Stopping {
    pub was_pressed: bool,
    /// The site went on for longer than it would if it had been stopped, or had been about to end.
    pub went_on: bool,
}

/// Does nothing unless the observer asks for it. `failure` is how the exchange ended, if it did not answer.
pub async fn report(page: &mut ChatPage, observer: &dyn Observer, failure: Option<&Failure>) {
    if !observer.wants_inspection() {
        return;
    }
    let stopping = match failure.map(|failure| failure.outcome) {
        Some(Outcome::Cancelled) => watch_stopping(page).await.ok(),
        _ => None,
    };
    let found: Inspection = page.call("inspect", Value::Null).await.unwrap_or_default();
    let layout = page.state.layout();
    observer.inspected(Inspection {
        layout: layout.name.clone(),
        healed: page.healed.clone(),
        missed_send_request: !layout.send_requests.is_empty() && page.state.network.send().is_none(),
        stopping,
        ..found
    });
}

async fn watch_stopping(page: &mut ChatPage) -> Result<Stopping, Failure> {
    let began = Instant::now();
    page.refresh().await?;
    page.until(|state, timer| {
        let was_pressed = state.view.as_ref().is_some_and(|view| view.stopped);
        let changed_at = state.text_changed_at.unwrap_or(began).max(began);
        let may_be_over = !state.is_working() && (was_pressed || !state.has_selector(Part::Finished));
        let is_over = state.finish.is_some() || (may_be_over && timer.passed(changed_at, STILL_FOR));
        let went_on = !is_over || changed_at - began > if was_pressed { STOP_TAKES } else { STILL_FOR };
        Ok((is_over || timer.passed(began, LONGEST_WAIT)).then_some(Stopping { was_pressed, went_on }))
    })
    .await
}
