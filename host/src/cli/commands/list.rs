//! `tabcouncil list`

use crate::cli::terminal;
use crate::model::{Exit, UserError};
use crate::render;
use crate::request::{Context, ListRequest, SHORT_LIST};
use crate::service::Unparsed;

/// List runs, newest first
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil list\n  tabcouncil list --json --limit 5")]
pub struct Args {
    #[command(flatten)]
    request: ListRequest,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let is_short = !self.request.all && !context.json() && console::user_attended();
        let (client, request) = (context.client(), self.request.host_request(context, is_short));
        if context.json() {
            let Unparsed(runs) = client.call(&request).await?;
            terminal::print_unparsed_json(runs);
            return Ok(Exit::Success);
        }
        let runs: Vec<render::ListedRun> = client.call(&request).await?;
        terminal::print(&render::list(&runs));
        if is_short && self.request.limit.is_none() && runs.len() >= SHORT_LIST as usize {
            terminal::say("`tabcouncil list --all` shows older runs too");
        }
        Ok(Exit::Success)
    }
}
