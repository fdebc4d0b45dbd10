//! `tabcouncil council`

use indexmap::IndexSet;

use crate::cli::flags::JudgeFlags;
use crate::cli::{Context, Launch, RunFlags, provider_name};
use crate::model::UserError;
use crate::workflow::Job;
use crate::workflow::council::CouncilJob;

/// Put one prompt to several sites at once, and get one verdict that keeps the dissent
#[derive(Default, clap::Args)]
#[command(after_help = "Examples:
  tabcouncil council \"Should we move from SQLite to PostgreSQL?\"
  tabcouncil council --provider claude --provider gemini --review --file src/lock.rs \"Can this deadlock?\"")]
pub struct Args {
    /// The prompt, or - for standard input
    pub prompt: String,
    /// A member; can be repeated [default: the first three that are usable]
    #[arg(long, value_parser = provider_name)]
    pub provider: Vec<String>,
    /// Ask every site that is usable
    #[arg(long, conflicts_with = "provider")]
    pub all: bool,
    /// First have each member assess the others' answers, which it sees without their names
    #[arg(long)]
    pub review: bool,
    #[command(flatten)]
    pub judge: JudgeFlags,
    #[command(flatten)]
    pub flags: RunFlags,
}

impl Args {
    pub fn launch(mut self, context: &Context) -> Result<Launch, UserError> {
        let prompt = context.reader.request(&self.prompt)?;
        let files = self.flags.files(context)?;
        let prompt = files.append_to(&prompt)?;
        let providers = IndexSet::<String>::from_iter(self.provider).into_iter().collect();
        self.flags.conduct.judge = self.judge;
        let job = CouncilJob { prompt, providers, all: self.all, review: self.review };
        Ok(Launch::new(Job::Council(job), self.flags).listing(&files))
    }
}
