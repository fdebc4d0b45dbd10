//! `tabcouncil plugin remove`

use serde_json::json;

use crate::cli::terminal;
use crate::model::{Exit, UserError};
use crate::render;
use crate::request::Context;

/// Delete an installed plugin and its approvals; an embedded one of that name comes back
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabcouncil plugin remove kimi")]
pub struct Args {
    /// A plugin's name, or the name of one of its files, such as kimi.toml
    name: String,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let files = super::registry(context).await?.remove(&self.name).await?;
        if context.json() {
            terminal::print_json(&json!({ "removed": files }));
        } else if files.is_empty() {
            terminal::print(&format!("Took back the approvals of {}.", self.name));
        } else {
            terminal::print(&render::lines(files.iter().map(|file| format!("Removed {}.", file.display()))));
        }
        Ok(Exit::Success)
    }
}
