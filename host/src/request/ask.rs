//! `ask`: one prompt for one site, or for each of many files.

use super::context::Context;
use super::flags::RunFlags;
use super::prepared::{PreparedRun, StartRequest};
use super::values::{self, provider_name};
use crate::input::check_prompt_size;
use crate::model::UserError;
use crate::workflow::Job;
use crate::workflow::ask::AskJob;
use crate::workflow::each::EachJob;

#[derive(Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct AskRequest {
    /// The prompt, or - for standard input
    pub prompt: String,
    /// The provider to ask; it falls back only to a `chain` that you have set. With --each, it can be repeated
    #[arg(long, value_parser = provider_name)]
    #[serde(deserialize_with = "values::providers")]
    pub provider: Vec<String>,
    /// Ask once for each of these text files, on whichever site is free; `!GLOB` leaves some out; can be repeated
    #[arg(long, value_name = "GLOB")]
    pub each: Vec<String>,
    /// Ask in this chat or project of your own; the address picks the provider
    #[arg(long, value_name = "URL", conflicts_with_all = ["temporary", "each"])]
    #[serde(skip)]
    pub chat: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub flags: RunFlags,
}

impl AskRequest {
    fn prepare_each(self, context: &Context, prompt: String) -> Result<PreparedRun, UserError> {
        let files = context.reader.excluding(&self.flags.file).separate_files(&self.each)?;
        let shared = self.flags.files_beside(context, true)?;
        let providers = Vec::from_iter(indexmap::IndexSet::<String>::from_iter(self.provider));
        let job = EachJob { prompt, files: files.files.clone(), shared: shared.clone(), providers };
        for file in &job.files {
            check_prompt_size(job.prompt_for(file).len(), &format!("the prompt for {}", file.path))?;
        }
        Ok(PreparedRun::new(context, Job::Each(job), self.flags).with_files(&files).with_files(&shared))
    }
}

impl StartRequest for AskRequest {
    fn prepare(mut self, context: &Context) -> Result<PreparedRun, UserError> {
        self.flags.chat_address = self.chat.as_deref().map(values::chat_address).transpose()?;
        let prompt = context.reader.request(&self.prompt)?;
        if !self.each.is_empty() {
            return self.prepare_each(context, prompt);
        }
        if self.provider.len() > 1 {
            let hint = "name one; `tabcouncil council` puts one prompt to several";
            return Err(UserError::usage("without --each, `ask` takes only one --provider", hint));
        }
        let provider = self.provider.first().cloned();
        let files = self.flags.files(context)?;
        let prompt = files.append_to(&prompt)?;
        Ok(PreparedRun::new(context, Job::Ask(AskJob { prompt, provider }), self.flags).with_files(&files))
    }
}
