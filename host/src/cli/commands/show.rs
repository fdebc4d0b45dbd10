//! `tabcouncil show`

use crate::cli::follow::print_run;
use crate::cli::terminal;
use crate::model::{Exit, UserError};
use crate::render::{self, Focus};
use crate::request::{Context, ShowRequest};

/// Show a run as it stands, or one of its steps in full
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil show 7\n  tabcouncil show 7 research")]
pub struct Args {
    #[command(flatten)]
    request: ShowRequest,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let run = self.request.fetch(context).await?;
        match &run.steps[..] {
            [step] if self.request.step.is_some() && !context.json() => {
                terminal::print(&render::step_in_full(step))
            }
            _ => print_run(context, &run, Focus::Run),
        }
        Ok(Exit::Success)
    }
}
