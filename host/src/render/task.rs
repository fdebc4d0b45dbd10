//! The body of a task's report: its state and concerns first, then the work, then what the person can do.

use super::{lines, paragraphs, steps};
use crate::model::{RunState, RunView};
use crate::workflow::task::{TaskResult, TaskReview, TaskStatus};

pub fn body(run: &RunView) -> String {
    paragraphs([task_work(run), choices(run)])
}

pub fn task_work(run: &RunView) -> String {
    let Ok(TaskResult { status, detail, answer, reviews }) = serde_json::from_value(run.result.clone())
    else {
        return steps::overview(run);
    };
    let state = detail.map_or_else(|| status.to_string(), |detail| format!("{status}: {detail}"));
    let verdicts = reviews.iter().map(|TaskReview { phase, step, pass, .. }| {
        format!("- {phase} review: {} (step {step})", if *pass { "passed" } else { "did not pass" })
    });
    paragraphs([state, answer.unwrap_or_default(), lines(verdicts), steps::overview(run)])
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
