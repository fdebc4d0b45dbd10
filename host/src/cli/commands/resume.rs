//! `tabcouncil resume`

use crate::cli::follow::follow_and_print;
use crate::model::{Exit, UserError};
use crate::render::Focus;
use crate::request::{CheckFlag, Context, ExecutionFlags, JudgeFlags};
use crate::service::HostRequest;

/// Carry on with a run that failed or was stopped; no site gets a prompt twice
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil resume 7\n  tabcouncil resume 7 --redo analyze")]
pub struct Args {
    /// The run's number or id, or `last`
    run: String,
    /// Ask this step afresh, and then the steps whose input it changes; can be repeated
    #[arg(long, value_name = "STEP")]
    redo: Vec<String>,
    /// Take the text of this incomplete step as it is, as DEGRADED; can be repeated
    #[arg(long, value_name = "STEP")]
    accept: Vec<String>,
    #[command(flatten)]
    judge: JudgeFlags,
    #[command(flatten)]
    check: CheckFlag,
    #[command(flatten)]
    execution: ExecutionFlags,
}

impl Args {
    pub async fn run(mut self, context: &Context) -> Result<Exit, UserError> {
        self.execution.judge = self.judge;
        let client_handler = self.check.client_handler(context, &self.execution)?;
        let (caller_settings, attach) =
            (self.execution.caller_settings(context)?, self.execution.attach(client_handler.is_some()));
        let request = HostRequest::Resume {
            run: context.find_run(self.run).await?,
            redo: self.redo,
            accept: self.accept,
            caller_settings,
            attach,
        };
        follow_and_print(context, request, &[], client_handler.as_ref(), Focus::Run).await
    }
}
