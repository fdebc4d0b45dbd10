//! `tabcouncil ask`

use crate::cli::{Context, Launch, RunFlags, provider_name};
use crate::model::UserError;
use crate::workflow::Job;
use crate::workflow::ask::AskJob;

/// Send one prompt, as written, and print the answer
#[derive(Default, clap::Args)]
#[command(after_help = "Examples:
  tabcouncil ask \"Why is the sky blue?\"
  cat error.log | tabcouncil ask \"Explain this\"
  tabcouncil ask --provider claude --only --file 'src/**/*.rs' \"Where can this deadlock?\"")]
pub struct Args {
    /// The prompt, or - for standard input
    pub prompt: String,
    /// The provider to ask; it falls back only to a `chain` that you have set
    #[arg(long, value_parser = provider_name)]
    pub provider: Option<String>,
    #[command(flatten)]
    pub flags: RunFlags,
}

impl Args {
    pub fn launch(self, context: &Context) -> Result<Launch, UserError> {
        let prompt = context.reader.request(&self.prompt)?;
        let files = self.flags.files(context)?;
        let prompt = files.append_to(&prompt)?;
        Ok(Launch::new(Job::Ask(AskJob { prompt, provider: self.provider }), self.flags).listing(&files))
    }
}
