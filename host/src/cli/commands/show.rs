//! `tabcouncil show`

use crate::cli::follow::print_run;
use crate::cli::terminal;
use crate::model::{Exit, UserError};
use crate::render::Focus;
use crate::request::{Context, SaveFlag, ShowRequest};

/// Show a run as it stands, or one of its steps in full
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tabcouncil show 7\n  tabcouncil show 7 research\n  tabcouncil show 8 --diff | git apply"
)]
pub struct Args {
    #[command(flatten)]
    request: ShowRequest,
    #[command(flatten)]
    save: SaveFlag,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        if self.request.diff {
            let patch = self.request.patch(context).await?;
            match context.json() {
                true => terminal::print_json(&serde_json::json!({ "diff": String::from_utf8_lossy(&patch) })),
                false => terminal::print_bytes(&patch),
            }
            return Ok(Exit::Success);
        }
        let run = self.request.fetch(context).await?;
        self.save.copy(context, &run)?.iter().for_each(|line| terminal::say(line));
        Ok(print_run(context, &run, if self.request.step.is_some() { Focus::Step } else { Focus::Run }))
    }
}
