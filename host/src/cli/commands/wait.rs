//! `tabcouncil wait`

use std::time::Duration;

use crate::cli::Context;
use crate::cli::launch::{conclude, print_run};
use crate::cli::progress::ProgressDisplay;
use crate::cli::render::Focus;
use crate::input::parse_duration;
use crate::model::{Exit, RunView, UserError};
use crate::service::{Attach, Request};
use crate::store::RunRef;

/// Wait until a run ends or needs you, and exit as it does; Ctrl-C leaves it running
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil wait 7\n  tabcouncil wait 7 --timeout 90s")]
pub struct Args {
    /// The run's number or id
    run: String,
    /// Give up waiting after this long, with exit status 4; the run goes on
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    timeout: Option<Duration>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let (client, run) = (context.client().within(self.timeout), RunRef(self.run));
        let mut display = ProgressDisplay::new();
        let request = Request::Wait { run: run.clone(), attach: Attach::Watch };
        let waiting = client.follow(request, |event| display.show(event), None);
        let followed = tokio::time::timeout(self.timeout.unwrap_or(Duration::MAX), waiting).await;
        drop(display);
        if let Ok(followed) = followed {
            return Ok(conclude(context, followed?, Focus::Run));
        }
        let run: RunView = client.call(&Request::Wait { run, attach: Attach::No }).await?;
        print_run(context, &run, Focus::Run);
        Ok(if run.state.is_active() { Exit::StillRunning } else { run.exit() })
    }
}
