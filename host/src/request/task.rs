//! `task`: a piece of work, whose size decides its tier and whether it runs in the background.

use super::context::Context;
use super::flags::RunFlags;
use super::prepared::{PreparedRun, StartRequest};
use super::values::{self, provider_name};
use crate::config::TaskConfig;
use crate::input::check_prompt_size;
use crate::model::{TierWish, UserError};
use crate::workflow::Job;
use crate::workflow::task::{TaskJob, routing};

#[derive(Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct TaskRequest {
    /// What to do, or - for standard input
    pub text: String,
    /// The provider to ask; it falls back only to a `chain` that you have set
    #[arg(long, value_parser = provider_name)]
    #[serde(deserialize_with = "values::provider")]
    pub provider: Option<String>,
    /// Have the result checked against the task, and then for quality, in other chats
    #[arg(long)]
    pub review: bool,
    /// Background that the worker needs
    #[arg(long, value_name = "TEXT")]
    pub context: Option<String>,
    /// Something to achieve; can be repeated
    #[arg(long, value_name = "TEXT")]
    pub goal: Vec<String>,
    /// A rule to keep to; can be repeated
    #[arg(long, value_name = "TEXT")]
    pub constraint: Vec<String>,
    /// What the output should look like
    #[arg(long, value_name = "TEXT")]
    pub format: Option<String>,
    /// When the task is complete
    #[arg(long, value_name = "TEXT")]
    pub done_when: Option<String>,
    /// How many steps it has, in place of the estimate
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    #[serde(deserialize_with = "values::at_least_one")]
    pub steps: Option<u32>,
    /// Stay with the task however large it is
    #[arg(long, conflicts_with = "background")]
    pub foreground: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub flags: RunFlags,
}

impl StartRequest for TaskRequest {
    fn prepare(mut self, context: &Context) -> Result<PreparedRun, UserError> {
        let config = context.config()?.task;
        let optional = |text: &Option<String>| match text.as_deref() {
            None | Some("") => Ok(String::new()),
            Some(text) => context.reader.text(text),
        };
        let each =
            |texts: &[String]| texts.iter().map(|text| context.reader.text(text)).collect::<Result<_, _>>();
        let mut job = TaskJob {
            text: context.reader.request(&self.text)?,
            context: (self.context.as_deref().filter(|text| !text.is_empty()))
                .map_or(Ok(String::new()), |text| context.reader.request(text))?,
            goals: each(&self.goal)?,
            constraints: each(&self.constraint)?,
            format: optional(&self.format)?,
            done_when: optional(&self.done_when)?,
            provider: self.provider.clone(),
            tier: None,
            review: self.review,
            max_review_rounds: config.max_review_rounds,
        };
        let files = self.flags.files(context)?;
        job.context = files.append_to(&job.context)?;
        check_prompt_size(job.text.len() + job.context.len(), "the task with its context")?;
        let notes = [self.choose_background(&job, &config), self.choose_tier(&mut job, &config)];
        Ok(PreparedRun::new(context, Job::Task(job), self.flags).with_files(&files).with_notes(notes))
    }
}

impl TaskRequest {
    fn choose_background(&mut self, job: &TaskJob, config: &TaskConfig) -> String {
        let size = routing::size(job, self.steps, config);
        let is_awaited = self.foreground || self.flags.execution.answer;
        let background = &mut self.flags.execution.background;
        let why = if *background || is_awaited {
            "as you asked".into()
        } else {
            *background = !size.is_small;
            match size.steps > config.foreground_steps {
                _ if size.is_small => "as it is small".into(),
                true => format!("as it has {} steps", size.steps),
                false => format!("as it is long (about {} tokens)", size.tokens),
            }
        };
        format!("it runs in the {}, {why}", if *background { "background" } else { "foreground" })
    }

    fn choose_tier(&self, job: &mut TaskJob, config: &TaskConfig) -> String {
        if let Some(model) = &self.flags.model {
            return format!("it uses the model {}, as you asked", crate::input::quoted(model));
        }
        if let Some(tier) = self.flags.tier {
            return format!("it uses the {tier} tier, as you asked");
        }
        let (tier, why) =
            config.tier.map_or_else(|| routing::tier(job), |tier| (tier, "the config says so".into()));
        job.tier = Some(TierWish::Preferred(tier));
        format!("it prefers the {tier} tier, as {why}")
    }
}
