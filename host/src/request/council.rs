//! `council`: one prompt for several sites, and a chair.

use indexmap::IndexSet;

use super::context::Context;
use super::flags::{JudgeFlags, RunFlags};
use super::prepared::{PreparedRun, StartRequest};
use super::values::{self, provider_name};
use crate::model::UserError;
use crate::workflow::Job;
use crate::workflow::council::CouncilJob;

#[derive(Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct CouncilRequest {
    /// The prompt, or - for standard input
    pub prompt: String,
    /// A member; can be repeated [default: the first three that are usable]
    #[arg(long, value_parser = provider_name)]
    #[serde(deserialize_with = "values::providers")]
    pub provider: Vec<String>,
    /// Ask every site that is usable
    #[arg(long, conflicts_with = "provider")]
    pub all: bool,
    /// First have each member assess the others' answers, which it sees without their names
    #[arg(long)]
    pub review: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub judge: JudgeFlags,
    #[command(flatten)]
    #[serde(flatten)]
    pub flags: RunFlags,
}

impl StartRequest for CouncilRequest {
    fn prepare(mut self, context: &Context) -> Result<PreparedRun, UserError> {
        let prompt = context.reader.request(&self.prompt)?;
        let files = self.flags.files(context)?;
        let prompt = files.append_to(&prompt)?;
        let providers = IndexSet::<String>::from_iter(self.provider).into_iter().collect();
        self.flags.execution.judge = self.judge;
        let job = CouncilJob { prompt, providers, all: self.all, review: self.review };
        Ok(PreparedRun::new(context, Job::Council(job), self.flags).with_files(&files))
    }
}
