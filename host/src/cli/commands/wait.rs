//! `tabcouncil wait`

use std::time::Duration;

use indexmap::IndexSet;
use tokio::time::Instant;

use crate::cli::follow::conclude;
use crate::cli::progress::ProgressDisplay;
use crate::cli::terminal;
use crate::model::{Exit, UserError};
use crate::render::{self, Focus};
use crate::request::{Context, SaveFlag, WaitRequest};
use crate::service::{Attach, FollowOutcome, HostRequest};
use crate::store::RunRef;

/// Wait until runs end or need you, and exit as they do; Ctrl-C leaves them running
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil wait last\n  tabcouncil wait 7 8 9 --timeout 90s")]
pub struct Args {
    #[command(flatten)]
    request: WaitRequest,
    /// More runs to wait for
    more: Vec<String>,
    #[command(flatten)]
    save: SaveFlag,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        self.save.folder(context)?;
        let WaitRequest { run, timeout, .. } = self.request;
        if self.more.is_empty() {
            return Ok(print(
                context,
                wait_for(context, context.find_run(run).await?, timeout, &self.save).await?,
            ));
        }
        if self.request.format.output.is_some() {
            return Err(UserError::usage("--output prints one run's review", "wait for each run by itself"));
        }
        let began = Instant::now();
        let named = context.find_runs([vec![run], self.more].concat()).await?;
        let (mut exits, mut runs) = (Vec::new(), Vec::new());
        for number in IndexSet::<u64>::from_iter(named.iter().map(|run| run.number)) {
            let left = timeout.map(|timeout| timeout.saturating_sub(began.elapsed()));
            match wait_for(context, number.into(), left, &self.save).await? {
                FollowOutcome::HostStopped => return Ok(print(context, FollowOutcome::HostStopped)),
                FollowOutcome::Ended(run) if context.json() => {
                    exits.push(if run.state.is_active() { Exit::StillRunning } else { run.exit() });
                    render::receipt(&run).inspect(|line| terminal::say(line));
                    runs.push(run);
                }
                ended => exits.push(print(context, ended)),
            }
        }
        if context.json() {
            terminal::print_json(&runs);
        }
        let unsuccessful = exits.into_iter().filter(|exit| *exit != Exit::Success);
        Ok(unsuccessful.min_by_key(|exit| *exit != Exit::StillRunning).unwrap_or(Exit::Success))
    }
}

/// When the time is up, gives the run as it stands.
async fn wait_for(
    context: &Context,
    run: RunRef,
    timeout: Option<Duration>,
    save: &SaveFlag,
) -> Result<FollowOutcome, UserError> {
    let client = context.client().within(timeout);
    let mut display = ProgressDisplay::new();
    let request = HostRequest::Wait { run: run.clone(), attach: Attach::Watch };
    let waiting = client.follow(request, |event| display.show(event), None);
    let followed = match tokio::time::timeout(timeout.unwrap_or(Duration::MAX), waiting).await {
        Ok(followed) => followed?,
        Err(_) => FollowOutcome::Ended(client.call(&HostRequest::Wait { run, attach: Attach::No }).await?),
    };
    drop(display);
    // An earlier run may have used up the time, though this one has ended.
    if let FollowOutcome::Ended(run) = &followed
        && !run.state.is_active()
    {
        save.copy(context, run)?.iter().for_each(|line| terminal::say(line));
    }
    Ok(followed)
}

fn print(context: &Context, followed: FollowOutcome) -> Exit {
    let is_active = matches!(&followed, FollowOutcome::Ended(run) if run.state.is_active());
    let exit = conclude(context, followed, Focus::Run);
    if is_active { Exit::StillRunning } else { exit }
}
