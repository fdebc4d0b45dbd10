//! `tabcouncil snapshot`

use serde_json::json;

use crate::cli::terminal;
use crate::input::history;
use crate::model::{Exit, UserError};
use crate::request::Context;

/// Copy a coding agent's conversation to a private file, and print its path
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil snapshot codex\n  tabcouncil snapshot opencode:ses_4f2a")]
pub struct Args {
    /// codex, claude or opencode for the current or newest conversation; add :ID for another [default: the agent that runs this]
    #[arg(value_name = "SOURCE[:ID]")]
    source: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit, UserError> {
        let source = self
            .source
            .or_else(|| history::calling_agent().map(|agent| agent.to_string()))
            .ok_or_else(|| {
                UserError::usage(
                    "cannot tell whose conversation to copy",
                    "name codex, claude or opencode, as in `tabcouncil snapshot codex`",
                )
            })?;
        let path = history::snapshot(&source, context.reader.cwd(), &context.home)?.display().to_string();
        match context.json() {
            true => terminal::print_json(&json!({ "path": path })),
            false => terminal::print(&path),
        }
        Ok(Exit::Success)
    }
}
