//! `tabcouncil remove`

use indexmap::IndexSet;
use serde_json::json;

use super::chat::history;
use crate::cli::terminal;
use crate::model::{ErrorKind, Exit, UserError};
use crate::request::Context;
use crate::service::{HostRequest, Removed};

/// Erase finished runs' prompts, answers and files; their receipts stay
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil remove 7\n  tabcouncil remove 3 4 last")]
pub struct Args {
    /// Each run's number or id, or `last`
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<String>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let is_one = self.runs.len() == 1;
        let mut numbers = IndexSet::new();
        // All are checked first, so that a wrong name removes nothing.
        for run in context.find_runs(self.runs).await? {
            if run.state.is_unfinished() {
                return Err(Removed::refusal(run.number, run.state));
            }
            numbers.insert(run.number);
        }
        for number in &numbers {
            remove(context, *number).await?;
        }
        let listed = Vec::from_iter(numbers.iter().map(u64::to_string)).join(", ");
        match (context.json(), numbers.len()) {
            (true, _) if is_one => terminal::print_json(&json!({ "removed": numbers[0] })),
            (true, _) => terminal::print_json(&json!({ "removed": numbers })),
            (false, 1) => {
                terminal::print(&format!("Removed run {listed}. Its chats are still on the sites."))
            }
            (false, _) => {
                terminal::print(&format!("Removed runs {listed}. Their chats are still on the sites."))
            }
        }
        Ok(Exit::Success)
    }
}

async fn remove(context: &Context, number: u64) -> Result<(), UserError> {
    let removed: Removed = context.client().call(&HostRequest::Remove { run: number.into() }).await?;
    let incomplete = |place: &std::path::Path, cause: String, hint: &str| {
        let message =
            format!("run {number} is removed, but its text may remain in {}: {cause}", place.display());
        UserError::new(ErrorKind::Store, message, hint)
    };
    history::forget(&context.home, &removed)
        .map_err(|error| incomplete(&history::path(&context.home), error.to_string(), "delete that file"))?;
    let hint = "close any program that has the file open; the next `remove` erases it";
    removed.leftovers.map_or(Ok(()), |cause| Err(incomplete(&context.home.database(), cause, hint)))
}
