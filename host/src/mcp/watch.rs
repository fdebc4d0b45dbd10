//! Stays with a run for a bounded time, and passes its progress on to the client.

use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::sync::mpsc;

use crate::model::{Progress, RunView, UserError};
use crate::service::{Attach, Client, Event, FollowOutcome, HostRequest};

/// Some clients give up on a call that is silent for a minute, so this is well under that.
const HEARTBEAT: Duration = Duration::from_secs(15);

/// The run once it has ended, or as it stands after `wait`.
pub(super) async fn watch(
    client: &Client,
    request: HostRequest,
    wait: Duration,
    caller: &RequestContext<RoleServer>,
) -> Result<RunView, UserError> {
    let client = client.clone().within(Some(wait));
    let (sender, mut events) = mpsc::unbounded_channel();
    let following = client.follow(request, |event| drop(sender.send(event)), None);
    let time_up = tokio::time::sleep(wait);
    tokio::pin!(following, time_up);
    let (mut number, mut told) = (None, 0);
    loop {
        let message = tokio::select! {
            followed = &mut following => match followed? {
                FollowOutcome::Ended(run) => return Ok(*run),
                FollowOutcome::HostStopped => {
                    return Err(UserError::run("the user stopped the background host", "`list` starts it again, and its runs carry on"));
                }
            },
            // Only once there is a number to give back.
            () = &mut time_up, if number.is_some() => break,
            Some(event) = events.recv() => match event {
                Event::Accepted(run) => format!("run {} ({})", number.insert(run.number), run.run_id),
                Event::Progress(Progress { step: Some(step), text, .. }) => format!("{step}: {text}"),
                Event::Progress(progress) => progress.text,
                Event::ClientRequest(_) | Event::Notice(_) | Event::LiveText(_) => continue,
            },
            () = tokio::time::sleep(HEARTBEAT) => "still working".into(),
        };
        if let Some(token) = caller.meta.get_progress_token() {
            told += 1;
            let progress = ProgressNotificationParam::new(token, f64::from(told)).with_message(message);
            // A client that has gone cancels the call.
            let _ = caller.peer.notify_progress(progress).await;
        }
    }
    client.call(&HostRequest::Wait { run: number.unwrap_or_default().into(), attach: Attach::No }).await
}
