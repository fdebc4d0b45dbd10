//! Runs as a table.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{lines, paragraphs};
use crate::clock::{Clock, format_millis};
use crate::model::{RunKind, RunState};

/// The part of a [`RunView`](crate::model::RunView) that the table shows. Building the rest would take most of the time.
#[derive(Deserialize)]
pub struct ListedRun {
    pub number: u64,
    pub kind: RunKind,
    pub state: RunState,
    stuck: bool,
    title: String,
    created_at: u64,
    detail: Option<String>,
    steps: Vec<ListedStep>,
}

#[derive(Deserialize)]
struct ListedStep {
    provider_used: Option<IgnoredAny>,
}

pub fn list(runs: &[ListedRun]) -> String {
    if runs.is_empty() {
        return "There are no runs yet. Try: tabcouncil ask \"Why is the sky blue?\"".into();
    }
    let now = Clock::from_env().now();
    let row = |[number, kind, state, steps, age, title]: [&str; 6]| {
        format!("{number:>5}  {kind:<7}  {state:<14}  {steps:>7}  {age:>7}  {title}")
    };
    let rows = runs.iter().map(|run| {
        let state = format!("{}{}", run.state, if run.stuck { ", stuck" } else { "" });
        let answered = run.steps.iter().filter(|step| step.provider_used.is_some()).count();
        let age = format_millis((now.saturating_sub(run.created_at) / 1000).max(1) * 1000);
        let steps = format!("{answered}/{}", run.steps.len());
        row([&run.number.to_string(), &run.kind.to_string(), &state, &steps, &age, &run.title])
    });
    let header = row(["RUN", "KIND", "STATE", "STEPS", "AGE", "ASKED"]);
    paragraphs([lines([header].into_iter().chain(rows)), lines(runs.iter().filter_map(reminder))])
}

fn reminder(run: &ListedRun) -> Option<String> {
    let number = run.number;
    let question = run.detail.as_deref().and_then(|detail| detail.lines().next()).unwrap_or_default();
    match (run.state, run.stuck) {
        (RunState::Waiting, true) => {
            Some(format!("Run {number} is stuck, waiting for your reply. {question}"))
        }
        (RunState::Waiting, false) => Some(format!("Run {number} is waiting for your reply. {question}")),
        (_, true) => Some(format!("Run {number} is stuck; `tabcouncil stop {number}` ends it.")),
        (_, false) => None,
    }
}
