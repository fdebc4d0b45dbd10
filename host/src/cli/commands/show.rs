//! `tabcouncil show`

use crate::cli::launch::print_run;
use crate::cli::render::{self, Focus};
use crate::cli::{Context, terminal};
use crate::model::{Exit, RunView, UserError};
use crate::service::{Detail, Request};
use crate::store::RunRef;

/// Show a run as it stands, or one of its steps in full
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil show 7\n  tabcouncil show 7 research")]
pub struct Args {
    /// The run's number or id
    run: String,
    /// A step's id
    step: Option<String>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let detail = self.step.clone().map_or(Detail::Usual, Detail::Step);
        let run: RunView = context.client().call(&Request::Show { run: RunRef(self.run), detail }).await?;
        match &run.steps[..] {
            [step] if self.step.is_some() && !context.json() => terminal::print(&render::step_in_full(step)),
            _ => print_run(context, &run, Focus::Run),
        }
        Ok(Exit::Success)
    }
}
