//! `tabcouncil remove`

use super::chat::history;
use crate::cli::terminal;
use crate::model::{ErrorKind, Exit, UserError};
use crate::request::Context;
use crate::service::{HostRequest, Removed};
use crate::store::RunRef;

/// Erase a finished run's prompts, answers and files; its receipts stay
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabcouncil remove 7")]
pub struct Args {
    /// The run's number or id
    run: String,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let removed: Removed = context.client().call(&HostRequest::Remove { run: RunRef(self.run) }).await?;
        let number = removed.number;
        let incomplete = |place: &std::path::Path, cause: String, hint: &str| {
            let message =
                format!("run {number} is removed, but its text may remain in {}: {cause}", place.display());
            UserError::new(ErrorKind::Store, message, hint)
        };
        history::forget(&context.home, &removed).map_err(|error| {
            incomplete(&history::path(&context.home), error.to_string(), "delete that file")
        })?;
        if let Some(cause) = removed.leftovers {
            let hint = "close any program that has the file open; the next `remove` erases it";
            return Err(incomplete(&context.home.database(), cause, hint));
        }
        match context.json() {
            true => terminal::print_json(&serde_json::json!({ "removed": number })),
            false => terminal::print(&format!("Removed run {number}. Its chats are still on the sites.")),
        }
        Ok(Exit::Success)
    }
}
