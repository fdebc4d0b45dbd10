//! `tabcouncil stop`

use crate::cli::Context;
use crate::cli::launch::conclude;
use crate::cli::render::Focus;
use crate::model::{Exit, UserError};
use crate::service::Request;
use crate::store::RunRef;

/// Stop a run with the site's own stop control, keeping what was written so far
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil stop\n  tabcouncil stop 7")]
pub struct Args {
    /// The run's number or id [default: the newest unfinished run started from this directory]
    run: Option<String>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let request = Request::Stop { run: self.run.map(RunRef), directory: context.reader.cwd().into() };
        conclude(context, context.client().follow(request, |_| (), None).await?, Focus::Run);
        Ok(Exit::Success)
    }
}
