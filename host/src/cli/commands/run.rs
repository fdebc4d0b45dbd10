//! `tabcouncil run`

use std::collections::BTreeMap;

use crate::cli::flags::JudgeFlags;
use crate::cli::{Context, Launch, RunFlags};
use crate::input::check_prompt_size;
use crate::model::UserError;
use crate::workflow::Job;
use crate::workflow::plan::PlanJob;

/// Run a plan: steps on several sites, each as soon as its inputs are there
#[derive(Default, clap::Args)]
#[command(after_help = r#"Examples:
  tabcouncil run plan.json
  tabcouncil run --decompose "Should we move from SQLite to PostgreSQL?"
  tabcouncil run '{"subtasks": [{"id": "a", "prompt": "Name a prime."}]}'"#)]
pub struct Args {
    /// A plan file, the plan's JSON itself, or - for standard input
    #[arg(required_unless_present = "decompose")]
    pub plan: Option<String>,
    /// Have a model write the plan for this request, or - for standard input
    #[arg(long, value_name = "TEXT", conflicts_with = "plan")]
    pub decompose: Option<String>,
    /// Exit with 3 unless every step's trust is FULL
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub judge: JudgeFlags,
    #[command(flatten)]
    pub flags: RunFlags,
}

impl Args {
    pub fn launch(mut self, context: &Context) -> Result<Launch, UserError> {
        let plan = self.plan.map(|plan| context.reader.plan(&plan)).transpose()?.unwrap_or_default();
        let decompose = self.decompose.map(|request| context.reader.request(&request)).transpose()?;
        if plan.subtasks.is_empty() == decompose.is_none() {
            return Err(UserError::usage("give either a plan or --decompose", "see `tabcouncil run --help`"));
        }
        let files = self.flags.files(context)?;
        files.append_to(decompose.as_deref().unwrap_or_default())?;
        let shared_bytes = files.after(String::new()).len();
        let mut step_files = BTreeMap::new();
        for step in &plan.subtasks {
            let own = context.reader.files(&step.files)?;
            let bytes = own.after(step.prompt.clone()).len() + shared_bytes;
            check_prompt_size(bytes, &format!("the prompt of step {}", step.id))?;
            step_files.extend((!step.files.is_empty()).then(|| (step.id.clone(), own)));
        }
        self.flags.conduct.judge = self.judge;
        self.flags.conduct.exclude.extend(plan.exclude.iter().cloned());
        let job = PlanJob { plan, decompose, files, step_files, strict: self.strict };
        let mut launch = Launch::new(Job::Plan(job.clone()), self.flags);
        launch.warnings = job.plan.warnings;
        if launch.flags.dry_run && job.decompose.is_some() {
            launch
                .notes
                .push("a dry run does not ask the planner, so this is the fixed four-role plan".into());
        }
        Ok(job.step_files.values().chain([&job.files]).fold(launch, Launch::listing))
    }
}
