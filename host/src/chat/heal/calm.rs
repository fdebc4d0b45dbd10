//! Waits for an app to finish starting. Some show their editor first, and lose a prompt that is sent so early.

use std::time::Duration;

use serde_json::json;
use tokio::time::Instant;

use crate::chat::clock::ms;
use crate::chat::page::Page;
use crate::model::Failure;

/// A page that was loaded this long ago has started.
const STARTED: Duration = ms(20_000);
/// Some pages are never still.
const LONGEST_WAIT: Duration = ms(6000);

impl Page {
    /// Only for a layout with `calm_ms`, whose plugin knows of no better sign.
    pub async fn await_calm(&mut self) -> Result<(), Failure> {
        let Some(calm) = self.seen.layout().calm_ms.filter(|calm| *calm > 0) else { return Ok(()) };
        let deadline = (self.seen.loaded_at + STARTED).min(Instant::now() + LONGEST_WAIT);
        while Instant::now() < deadline {
            let last_ended_at = self.seen.traffic.last_ended_at;
            let Some(changed) = self.try_call::<bool>("nextChange", json!(calm)).await? else { break };
            let traffic = &self.seen.traffic;
            let is_fetching = traffic.open().any(|request| request.pieces == 0 && !request.writes);
            if !changed && !is_fetching && traffic.last_ended_at == last_ended_at {
                break;
            }
        }
        Ok(())
    }
}
