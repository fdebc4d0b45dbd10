//! `tabcouncil resume`

use crate::cli::Context;
use crate::cli::check::CheckFlag;
use crate::cli::flags::{Conduct, JudgeFlags};
use crate::cli::launch::attend;
use crate::cli::render::Focus;
use crate::model::{Exit, UserError};
use crate::service::Request;
use crate::store::RunRef;

/// Carry on with a run that failed or was stopped; no site gets a prompt twice
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil resume 7\n  tabcouncil resume 7 --redo analyze")]
pub struct Args {
    /// The run's number or id
    run: String,
    /// Ask this step afresh, and then the steps whose input it changes; can be repeated
    #[arg(long, value_name = "STEP")]
    redo: Vec<String>,
    #[command(flatten)]
    judge: JudgeFlags,
    #[command(flatten)]
    check: CheckFlag,
    #[command(flatten)]
    conduct: Conduct,
}

impl Args {
    pub async fn run(mut self, context: &Context) -> Result<Exit, UserError> {
        self.conduct.judge = self.judge;
        let errands = self.check.errands(context, &self.conduct)?;
        let (renewal, attach) = (self.conduct.renewal(context)?, self.conduct.attach(errands.is_some()));
        let request = Request::Resume { run: RunRef(self.run), redo: self.redo, renewal, attach };
        attend(context, request, &[], errands.as_ref(), Focus::Run).await
    }
}
