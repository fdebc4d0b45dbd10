//! `tabcouncil remove`

use crate::cli::{Context, terminal};
use crate::model::{Exit, UserError};
use crate::service::Request;
use crate::store::RunRef;

/// Delete a finished run's prompts, answers and files; its receipts stay
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabcouncil remove 7")]
pub struct Args {
    /// The run's number or id
    run: String,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let number: u64 = context.client().call(&Request::Remove { run: RunRef(self.run) }).await?;
        match context.json() {
            true => terminal::print_json(&serde_json::json!({ "removed": number })),
            false => terminal::print(&format!("Removed run {number}. Its chats are still on the sites.")),
        }
        Ok(Exit::Success)
    }
}
