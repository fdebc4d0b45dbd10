//! `tabcouncil wait`

use std::time::Duration;

use crate::cli::follow::conclude;
use crate::cli::progress::ProgressDisplay;
use crate::model::{Exit, RunView, UserError};
use crate::render::Focus;
use crate::request::{Context, WaitRequest};
use crate::service::{Attach, FollowOutcome, HostRequest};

/// Wait until a run ends or needs you, and exit as it does; Ctrl-C leaves it running
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil wait 7\n  tabcouncil wait 7 --timeout 90s")]
pub struct Args {
    #[command(flatten)]
    request: WaitRequest,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let WaitRequest { run, timeout, .. } = self.request;
        let (client, run) = (context.client().within(timeout), context.find_run(run).await?);
        let mut display = ProgressDisplay::new();
        let request = HostRequest::Wait { run: run.clone(), attach: Attach::Watch };
        let waiting = client.follow(request, |event| display.show(event), None);
        let followed = tokio::time::timeout(timeout.unwrap_or(Duration::MAX), waiting).await;
        drop(display);
        if let Ok(followed) = followed {
            return Ok(conclude(context, followed?, Focus::Run));
        }
        let run: RunView = client.call(&HostRequest::Wait { run, attach: Attach::No }).await?;
        let is_active = run.state.is_active();
        let exit = conclude(context, FollowOutcome::Ended(Box::new(run)), Focus::Run);
        Ok(if is_active { Exit::StillRunning } else { exit })
    }
}
