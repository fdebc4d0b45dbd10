//! The body of a task's report: the work or the question, then the concerns, then the steps.

use super::nesting::{nested, section};
use super::{lines, paragraphs, steps};
use crate::model::{RunState, RunView, StepView};
use crate::workflow::task::{TaskResult, TaskReview, TaskStatus};

pub fn body(run: &RunView) -> String {
    paragraphs([task_work(run), choices(run)])
}

pub fn result(run: &RunView) -> Option<TaskResult> {
    serde_json::from_value(run.result.clone()).ok()
}

/// The step whose answer the result holds.
pub fn last_work(run: &RunView) -> Option<&StepView> {
    result(run)?;
    run.steps.iter().rfind(|step| step.role.as_deref() == Some("worker") && step.answer.is_some())
}

pub fn task_work(run: &RunView) -> String {
    let Some(TaskResult { status, detail, answer, reviews }) = result(run) else {
        return steps::overview(run);
    };
    let (detail, answer) = (detail.unwrap_or_default(), answer.unwrap_or_default());
    let work = match status {
        TaskStatus::Done => [section("Result", &answer), section("Remarks", &detail)],
        TaskStatus::DoneWithConcerns => [section("Result", &answer), section("Concerns", &detail)],
        TaskStatus::NeedsContext | TaskStatus::Blocked => {
            [nested(&format!("{status}: {detail}")), section("The work so far", &answer)]
        }
    };
    let verdicts = reviews.iter().map(|TaskReview { phase, step, pass, .. }| {
        format!("- {phase} review: {} (step {step})", if *pass { "passed" } else { "did not pass" })
    });
    paragraphs(
        work.into_iter()
            .chain([section("Reviews", &lines(verdicts)), section("Steps", &steps::overview(run))]),
    )
}

fn choices(run: &RunView) -> String {
    let number = run.number;
    let reply = format!("To answer in the same chat: tabcouncil reply {number} \"…\"");
    let stop = format!("To give up: tabcouncil stop {number}");
    match serde_json::from_value(run.result["status"].clone()) {
        _ if run.state != RunState::Waiting => String::new(),
        Ok(TaskStatus::Blocked) => lines([
            reply,
            format!("To try another provider: tabcouncil reply {number} --provider NAME"),
            format!("To try another tier: tabcouncil reply {number} --tier strongest"),
            stop,
        ]),
        _ => lines([reply, stop]),
    }
}
