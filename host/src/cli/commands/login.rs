//! `tabcouncil login`

use crate::cli::{Context, terminal};
use crate::model::{Exit, UserError};
use crate::service::Request;

/// Open the sites in Chrome, for you to sign in or pass a check
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil login\n  tabcouncil login kimi")]
pub struct Args {
    /// The sites to open [default: those in the chain]
    #[arg(value_name = "PROVIDER")]
    providers: Vec<String>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let exit = super::smoke::visit(context, self.providers, Request::Login).await?;
        if exit == Exit::Success && !context.json() {
            terminal::say("Sign in to the sites that you use, then check them with `tabcouncil smoke`.");
        }
        Ok(exit)
    }
}
