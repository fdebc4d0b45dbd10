//! Passes a run's growing answers to a caller that shows them.

use super::Service;
use super::connection::Caller;
use super::handlers::encode;
use super::protocol::Event;
use crate::model::UserError;

impl Service {
    /// Returns when the run is no longer being worked on.
    pub(super) async fn send_live_text(&self, run: u64, caller: &mut Caller) -> Result<String, UserError> {
        let Some(mut handle) = self.handles.lock().get(&run).cloned() else { return encode(&()) };
        let mut viewer = handle.live.answers.view();
        loop {
            tokio::select! {
                Some(changes) = viewer.changes() => for change in changes {
                    caller.send(Event::LiveText(change)).await?;
                },
                _ = handle.ended.changed() => return encode(&()),
                error = caller.left() => return Err(error),
            }
        }
    }
}
