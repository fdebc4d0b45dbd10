//! `tabcouncil undo`

use crate::cli::terminal;
use crate::model::{Exit, UserError};
use crate::render;
use crate::request::{Context, UndoRequest};

/// Put back the files that a refine wrote, unless you have changed one since
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabcouncil undo 7")]
pub struct Args {
    #[command(flatten)]
    request: UndoRequest,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let undone = self.request.send(context).await?;
        match context.json() {
            true => terminal::print_json(&undone),
            false => terminal::print(&render::undone(&undone)),
        }
        Ok(Exit::Success)
    }
}
