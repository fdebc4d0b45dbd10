//! `tabcouncil list`

use crate::cli::{Context, render, terminal};
use crate::model::{Exit, UserError};
use crate::service::{Request, Unparsed};

const SCREENFUL: u32 = 20;

/// List runs, newest first
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil list\n  tabcouncil list --json --limit 5")]
pub struct Args {
    /// Show this many finished runs beside the unfinished ones [default: 20 on a terminal, else all]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// Show every run
    #[arg(long, conflicts_with = "limit")]
    all: bool,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let shortened = !self.all && !context.json() && console::user_attended();
        let limit = self.limit.or(shortened.then_some(SCREENFUL));
        let (client, request) = (context.client(), Request::List { limit });
        if context.json() {
            let Unparsed(runs) = client.call(&request).await?;
            terminal::print_unparsed_json(runs);
            return Ok(Exit::Success);
        }
        let runs: Vec<render::ListedRun> = client.call(&request).await?;
        terminal::print(&render::list(&runs));
        if shortened && self.limit.is_none() && runs.len() >= SCREENFUL as usize {
            terminal::say("`tabcouncil list --all` shows older runs too");
        }
        Ok(Exit::Success)
    }
}
