//! The kinds of run. Each is a short function over the durable step.

pub mod arbitration;
pub mod ask;
pub mod council;
pub mod each;
pub mod judge;
pub mod panel;
pub mod plan;
pub mod planner;
pub mod refine;
pub mod task;

use std::borrow::Borrow;
use std::time::Duration;

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};

use crate::engine::{Run, RunError, RunScope, StepSpec};
use crate::model::{Ending, RunKind, RunOptions, StepView, UserError};

/// Everything that a run was asked to do, with its inputs already read. It is stored, so fields can only be added.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    Ask(ask::AskJob),
    Plan(plan::PlanJob),
    Panel(panel::PanelJob),
    Refine(Box<refine::RefineJob>),
    Task(task::TaskJob),
    Council(council::CouncilJob),
    Each(each::EachJob),
}

impl Job {
    /// The steps of a plan that the caller gave.
    pub fn planned_steps(&self) -> &[crate::input::PlanStep] {
        match self {
            Self::Plan(job) => &job.plan.subtasks,
            _ => &[],
        }
    }

    /// For the whole run, each time that it is started or resumed.
    pub fn time_limit(&self, options: &RunOptions) -> Option<Duration> {
        let limit = options.time_limit()?;
        match self {
            // The default is meant for one answer.
            Self::Each(job) if options.timeout_is_default => limit.checked_mul(job.files.len() as u32),
            _ => Some(limit),
        }
    }

    pub fn workflow(&self) -> &dyn Workflow {
        match self {
            Self::Ask(job) => job,
            Self::Plan(job) => job,
            Self::Panel(job) => job,
            Self::Refine(job) => job.as_ref(),
            Self::Task(job) => job,
            Self::Council(job) => job,
            Self::Each(job) => job,
        }
    }
}

pub trait Workflow: Send + Sync {
    fn kind(&self) -> RunKind;

    /// The text whose first words name the run in a list.
    fn subject(&self) -> &str;

    /// The providers that the caller named.
    fn named_providers(&self) -> Vec<&str>;

    /// The providers that a plan asks for, which a `chain` can rule out.
    fn planned_providers(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Refuses a job that cannot run, before anything is sent. Returns warnings.
    fn check<'a>(&'a self, _scope: &'a RunScope) -> BoxFuture<'a, Result<Vec<String>, UserError>> {
        Box::pin(async { Ok(Vec::new()) })
    }

    /// The steps that `--dry-run` shows, with stand-ins for answers that are not known yet.
    fn foreseen_steps<'a>(&'a self, scope: &'a RunScope) -> BoxFuture<'a, Result<Vec<StepSpec>, UserError>>;

    fn run<'a>(&'a self, run: &'a Run) -> BoxFuture<'a, Result<Ending, RunError>>;
}

/// Sends each reply that names a step to that step's chat, whatever the kind of run. Returns why the last one got
/// no answer, if it got none.
pub async fn answer_follow_ups(run: &Run, replies: &[(String, String)]) -> Result<Option<String>, RunError> {
    // For each step that was replied to: how often, and the last step of its chat.
    let mut chats = std::collections::HashMap::<&str, (u32, String)>::new();
    let mut failure = None;
    for (step, text) in replies {
        let (count, last) = chats.entry(step).or_insert_with(|| (0, step.clone()));
        *count += 1;
        let id = format!("{step}{}{count}", StepView::FOLLOW_UP);
        failure = run.step(StepSpec::new(&id, text).follows(&*last)).await?.reason;
        if failure.is_none() {
            *last = id;
        }
    }
    Ok(failure)
}

/// As in "a, b and c".
fn in_prose(names: &[impl Borrow<str>]) -> String {
    match names {
        [most @ .., last] if !most.is_empty() => format!("{} and {}", most.join(", "), last.borrow()),
        _ => names.concat(),
    }
}

#[test]
fn the_default_time_limit_is_for_each_file_after_a_resume_too() {
    let file = crate::input::TextFile { path: "a".into(), text: String::new() };
    let (prompt, shared, providers) = Default::default();
    let job = Job::Each(each::EachJob { prompt, files: vec![file; 3], shared, providers });
    let resumed = |timeout_is_default| {
        let timeout = Some(Duration::from_secs(10));
        let options = RunOptions { timeout, timeout_is_default, ..RunOptions::default() };
        job.time_limit(&RunOptions::default().continued_with(options))
    };
    assert_eq!([true, false].map(resumed), [30, 10].map(|seconds| Some(Duration::from_secs(seconds))));
}

#[test]
fn names_are_listed_as_in_a_sentence() {
    assert_eq!([1, 2, 3].map(|count| in_prose(&["a", "b", "c"][..count])), ["a", "a and b", "a, b and c"]);
}
