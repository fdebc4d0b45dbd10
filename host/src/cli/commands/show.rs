//! `tabcouncil show`

use crate::cli::follow::print_run;
use crate::cli::terminal;
use crate::model::{Exit, UserError};
use crate::render::Focus;
use crate::request::{Context, ShowRequest};

/// Show a run as it stands, or one of its steps in full
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tabcouncil show 7\n  tabcouncil show 7 research\n  tabcouncil show 8 --diff | git apply"
)]
pub struct Args {
    #[command(flatten)]
    request: ShowRequest,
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
        Ok(print_run(context, &run, if self.request.step.is_some() { Focus::Step } else { Focus::Run }))
    }
}
