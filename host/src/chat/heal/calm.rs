//! Waits for an app to finish starting. Some show their editor first, and lose a prompt that is sent so early.

use std::time::Duration;

use serde_json::json;
use tokio::time::Instant;

use crate::chat::page::ChatPage;
use crate::chat::timer::ms;
use crate::model::Failure;

/// Even a slow app has started this long after its page loaded, so a tab that stood ready waits no more.
const STARTED: Duration = ms(20_000);
/// Some pages are never still, and every prompt on one pays this wait.
const LONGEST_WAIT: Duration = ms(6000);

/// Only for a layout with `calm_ms`, whose plugin knows of no better sign.
pub async fn await_calm(page: &mut ChatPage) -> Result<(), Failure> {
    let Some(calm) = page.state.layout().calm_ms.filter(|calm| *calm > 0) else { return Ok(()) };
    let deadline = (page.state.loaded_at + STARTED).min(Instant::now() + LONGEST_WAIT);
    while Instant::now() < deadline {
        let last_ended_at = page.state.network.last_ended_at;
        let Some(changed) = page.try_call::<bool>("nextChange", json!(calm)).await? else { break };
        let network = &page.state.network;
        if !changed && !network.is_fetching() && network.last_ended_at == last_ended_at {
            break;
        }
    }
    Ok(())
}
