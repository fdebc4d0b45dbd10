//! `tabcouncil reply`

use crate::cli::follow::follow_and_print;
use crate::model::{Exit, UserError};
use crate::render::Focus;
use crate::request::{Context, PreparedReply, ReplyRequest};

/// Continue a run's chat, or answer its question
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tabcouncil reply 7 \"Use PostgreSQL 16.\"
  tabcouncil reply 8 \"Why is that a race?\" --step correctness
  tabcouncil reply 9 --provider claude --tier strongest")]
pub struct Args {
    #[command(flatten)]
    request: ReplyRequest,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let PreparedReply { request, notes, client_handler } = self.request.prepare(context, false).await?;
        follow_and_print(context, request, &notes, client_handler.as_ref(), Focus::Reply).await
    }
}
