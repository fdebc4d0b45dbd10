//! `ask`: one prompt for one site.

use super::context::Context;
use super::flags::RunFlags;
use super::prepared::{PreparedRun, StartRequest};
use super::values::{self, provider_name};
use crate::model::UserError;
use crate::workflow::Job;
use crate::workflow::ask::AskJob;

#[derive(Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct AskRequest {
    /// The prompt, or - for standard input
    pub prompt: String,
    /// The provider to ask; it falls back only to a `chain` that you have set
    #[arg(long, value_parser = provider_name)]
    #[serde(deserialize_with = "values::provider")]
    pub provider: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub flags: RunFlags,
}

impl StartRequest for AskRequest {
    fn prepare(self, context: &Context) -> Result<PreparedRun, UserError> {
        let prompt = context.reader.request(&self.prompt)?;
        let files = self.flags.files(context)?;
        let prompt = files.append_to(&prompt)?;
        Ok(PreparedRun::new(context, Job::Ask(AskJob { prompt, provider: self.provider }), self.flags)
            .with_files(&files))
    }
}
