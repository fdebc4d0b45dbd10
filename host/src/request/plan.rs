//! `run`: a plan, or a request for which a model is to write one.

use std::collections::BTreeMap;

use super::context::Context;
use super::flags::{JudgeFlags, RunFlags};
use super::prepared::{PreparedRun, StartRequest};
use crate::input::check_prompt_size;
use crate::model::UserError;
use crate::workflow::Job;
use crate::workflow::plan::PlanJob;

#[derive(Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct PlanRequest {
    /// A plan file, the plan's JSON itself, or - for standard input
    #[arg(required_unless_present = "decompose")]
    pub plan: Option<String>,
    /// Have a model write the plan for this request, or - for standard input
    #[arg(long, value_name = "TEXT", conflicts_with = "plan")]
    pub decompose: Option<String>,
    /// Give a value to the plan's variable NAME; can be repeated
    #[arg(long, value_name = "NAME=VALUE", conflicts_with = "decompose")]
    pub var: Vec<String>,
    /// Exit with 3 unless every step was answered as planned
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub judge: JudgeFlags,
    #[command(flatten)]
    #[serde(flatten)]
    pub flags: RunFlags,
}

impl StartRequest for PlanRequest {
    fn prepare(mut self, context: &Context) -> Result<PreparedRun, UserError> {
        let plan =
            self.plan.map(|plan| context.reader.plan(&plan, &self.var)).transpose()?.unwrap_or_default();
        let decompose = self.decompose.map(|request| context.reader.request(&request)).transpose()?;
        if plan.subtasks.is_empty() == decompose.is_none() {
            return Err(UserError::usage("give either a plan or --decompose", "see `tabcouncil run --help`"));
        }
        let files =
            self.flags.files_beside(context, plan.subtasks.iter().any(|step| !step.files.is_empty()))?;
        files.append_to(decompose.as_deref().unwrap_or_default())?;
        let shared_bytes = files.after(String::new()).len();
        let reader = context.reader.excluding(&self.flags.file);
        let mut step_files = BTreeMap::new();
        for step in &plan.subtasks {
            let own = reader.files(&step.files)?;
            let bytes = own.after(step.prompt.clone()).len() + shared_bytes;
            check_prompt_size(bytes, &format!("the prompt of step {}", step.id))?;
            step_files.extend((!step.files.is_empty()).then(|| (step.id.clone(), own)));
        }
        self.flags.execution.judge = self.judge;
        self.flags.execution.exclude.extend(plan.exclude.iter().cloned());
        let job = PlanJob { plan, decompose, files, step_files, strict: self.strict };
        let mut prepared = PreparedRun::new(context, Job::Plan(job.clone()), self.flags);
        prepared.warnings = job.plan.warnings;
        if prepared.flags.dry_run && job.decompose.is_some() {
            prepared
                .notes
                .push("a dry run does not ask the planner, so this is the fixed four-role plan".into());
        }
        Ok(job.step_files.values().chain([&job.files]).fold(prepared, PreparedRun::with_files))
    }
}
