//! `tabcouncil verify`

use crate::cli::terminal;
use crate::model::{Exit, UserError};
use crate::request::Context;
use crate::service::{HostRequest, Verification};

/// Check that a run id or a receipt line was really issued here (exit 0 or 1)
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tabcouncil verify ac-5f0c2a9d41e7b386
  tabcouncil run plan.json | tail -n 1 | tabcouncil verify -")]
pub struct Args {
    /// A run id, `last`, a receipt line, or - for standard input
    receipt: String,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let receipt = match self.receipt.trim().eq_ignore_ascii_case("last") {
            true => context.find_runs(vec![self.receipt]).await?.remove(0).run_id,
            false => context.reader.text(&self.receipt)?,
        };
        let request = HostRequest::Verify { receipt };
        let verification: Verification = context.client().call(&request).await?;
        match &verification.receipt {
            _ if context.json() => terminal::print_json(&verification),
            Some(receipt) => {
                terminal::print(&format!("genuine: {}\n{}", verification.detail, receipt.line()))
            }
            None => terminal::print(&format!("not genuine: {}", verification.detail)),
        }
        Ok(if verification.genuine { Exit::Success } else { Exit::BadInput })
    }
}
