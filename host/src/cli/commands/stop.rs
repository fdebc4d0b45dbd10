//! `tabcouncil stop`

use crate::cli::follow::conclude;
use crate::model::{Exit, UserError};
use crate::render::Focus;
use crate::request::{Context, StopRequest};

/// Stop a run with the site's own stop control, keeping what was written so far
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil stop\n  tabcouncil stop 7")]
pub struct Args {
    #[command(flatten)]
    request: StopRequest,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let request = self.request.host_request(context).await?;
        conclude(context, context.client().follow(request, |_| (), None).await?, Focus::Run);
        Ok(Exit::Success)
    }
}
