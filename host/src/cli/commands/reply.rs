//! `tabcouncil reply`

use crate::cli::check::CheckFlag;
use crate::cli::flags::Conduct;
use crate::cli::launch::attend;
use crate::cli::render::Focus;
use crate::cli::{Context, provider_name};
use crate::model::{Exit, Reply, Tier, UserError};
use crate::service::Request;
use crate::store::RunRef;

/// Continue a run's chat, or answer its question
#[derive(Default, clap::Args)]
#[command(after_help = "Examples:
  tabcouncil reply 7 \"Use PostgreSQL 16.\"
  tabcouncil reply 8 \"Why is that a race?\" --step correctness
  tabcouncil reply 9 --provider claude --tier strongest")]
pub struct Args {
    /// The run's number or id
    pub run: String,
    /// What to say, or - for standard input
    #[arg(required_unless_present_any = ["provider", "tier"])]
    pub text: Option<String>,
    /// The step whose chat to continue; a plan or a panel needs one, and without one a council asks every member
    #[arg(long)]
    pub step: Option<String>,
    /// Give a task to this provider, in a new chat
    #[arg(long, value_parser = provider_name)]
    pub provider: Option<String>,
    /// Give a task to a model of this tier, in a new chat
    #[arg(long)]
    pub tier: Option<Tier>,
    /// Put these text files into the reply; can be repeated
    #[arg(long, value_name = "GLOB")]
    pub file: Vec<String>,
    /// Do not read piped input beside the reply
    #[arg(long)]
    pub no_stdin: bool,
    #[command(flatten)]
    pub check: CheckFlag,
    #[command(flatten)]
    pub conduct: Conduct,
}

impl Args {
    /// The request, and what to say about files that were skipped.
    pub fn request(self, context: &Context, rejoin: bool) -> Result<(Request, Vec<String>), UserError> {
        let text = self.text.map(|text| context.reader.text(&text)).transpose()?.unwrap_or_default();
        let files = context.files(&self.file, self.no_stdin)?;
        let reply = Reply {
            text: files.append_to(&text)?,
            step: self.step,
            provider: self.provider,
            tier: self.tier,
        };
        let (renewal, attach) =
            (self.conduct.renewal(context)?, self.conduct.attach(self.check.command.is_some()));
        let skipped = files.skipped.iter().map(ToString::to_string).collect();
        Ok((Request::Reply { run: RunRef(self.run), reply, renewal, rejoin, attach }, skipped))
    }

    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let errands = self.check.errands(context, &self.conduct)?;
        let (request, notes) = self.request(context, false)?;
        attend(context, request, &notes, errands.as_ref(), Focus::Reply).await
    }
}
