//! Turns a run into plain text that reads as Markdown, which the command line and MCP both print. It has the result
//! first, then what is disputed, then the steps. A run can also be a page, a document, a comment or a SARIF log.

mod answer;
mod arbitration;
mod comment;
mod council;
mod dry_run;
mod format;
pub mod html;
mod inert;
mod judge;
mod list;
mod markdown;
mod nesting;
mod panel;
mod plan;
mod refine;
mod sarif;
mod search;
pub mod sharing;
mod steps;
mod task;
#[cfg(test)]
mod tests;
mod usage;

pub use dry_run::{dry_run, dry_run_json};
pub use format::formatted;
pub use list::{ListedRun, list};
pub use markdown::markdown;
pub use refine::undone;
pub use search::search_hits;
pub use steps::{standing, step_in_full};
pub use task::task_work;
pub use usage::usage;

use serde_json::json;

use crate::clock::format_millis;
use crate::input::shell_word;
use crate::model::{Outcome, Receipt, RunKind, RunState, RunView, StepView};
use crate::workflow::task::TaskStatus;

/// What the reader asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    Run,
    /// Only what came of the newest reply.
    Reply,
    /// Only its last step, as when it was fetched with one.
    Step,
}

impl Focus {
    /// Whether the result is the last step's answer, which is printed bare.
    fn is_on_newest_step(self, run: &RunView) -> bool {
        let is_follow_up = self == Self::Reply && run.steps.last().is_some_and(StepView::is_follow_up);
        run.kind == RunKind::Ask || self == Self::Step || is_follow_up
    }
}

#[derive(Debug, Default)]
pub struct Text {
    /// For standard output.
    pub result: String,
    /// For standard error, where the result is a bare answer that may be piped on.
    pub aside: String,
}

/// Paragraphs, of which the empty ones are left out.
pub fn paragraphs(parts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let parts: Vec<_> = parts.into_iter().collect();
    let parts = parts.iter().map(|part| part.as_ref().trim_end()).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("\n\n")
}

pub fn lines(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

fn bullets(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    lines(items.into_iter().map(|item| format!("- {}", item.as_ref().replace('\n', "\n  "))))
}

/// A heading and its bullets, or nothing if there are none.
fn listed(heading: &str, items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let bullets = bullets(items);
    if bullets.is_empty() { bullets } else { format!("## {heading}\n\n{bullets}") }
}

pub fn run(run: &RunView, focus: Focus) -> Text {
    if let (Focus::Step, Some(step)) = (focus, run.steps.last()) {
        return Text { result: step_in_full(step), aside: String::new() };
    }
    if run.state.is_active() {
        return Text { result: paragraphs([headline(run), steps::overview(run)]), aside: warnings(run) };
    }
    let receipt = receipt(run).unwrap_or_default();
    let newest = run.steps.last();
    if focus.is_on_newest_step(run) {
        let problem = if run.state == RunState::Done { String::new() } else { headline(run) };
        let remarks = newest.map(|step| steps::aside(run, step)).unwrap_or_default();
        return Text {
            result: newest.and_then(|step| step.answer.clone()).unwrap_or_default(),
            aside: lines([problem, remarks, questions(run), warnings(run), needs(run), receipt]),
        };
    }
    let report = paragraphs([headline(run), body(run), questions(run), warnings(run), needs(run)]);
    match focus {
        Focus::Run | Focus::Step => Text { result: paragraphs([report, receipt]), aside: String::new() },
        Focus::Reply => Text { result: report, aside: receipt },
    }
}

fn body(run: &RunView) -> String {
    match run.kind {
        RunKind::Task => task::body(run),
        RunKind::Panel => panel::body(run),
        RunKind::Council => council::body(run),
        RunKind::Refine => refine::body(run),
        RunKind::Each => paragraphs(run.steps.iter().map(|step| steps::section(run, step))),
        _ => plan::body(run),
    }
}

/// The outcome, in a line.
pub fn headline(run: &RunView) -> String {
    let RunView { number, kind, state, .. } = run;
    let answered = run.steps.iter().filter(|step| step.provider_used.is_some()).count();
    let steps = if run.steps.len() == 1 { "step" } else { "steps" };
    let count = format!("{answered} of {} {steps} answered", run.steps.len());
    let time = format_millis(run.receipt.as_ref().map_or(0, |receipt| receipt.total_ms));
    let detail = run.detail.as_deref().unwrap_or_default();
    let stuck = if run.stuck { ", and stuck" } else { "" };
    let rest = match state {
        RunState::Queued | RunState::Running => {
            format!("is {state}{stuck}. `tabcouncil wait {number}` gets its result.")
        }
        RunState::Waiting => format!("is waiting for you{stuck}."),
        RunState::Done if *kind == RunKind::Plan => format!("is done: {count} in {time}."),
        RunState::Done if run.result["status"] == json!(TaskStatus::DoneWithConcerns) => {
            format!("is done, in {time}, with concerns.")
        }
        RunState::Done => format!("is done, in {time}."),
        RunState::Failed => format!("failed: {detail}."),
        RunState::Cancelled => format!("was stopped: {count}."),
        RunState::Expired => format!("expired: {detail}; {count}."),
    };
    format!("Run {number} ({kind}) {rest}")
}

/// A run that is at work again has no receipt to show yet.
pub fn receipt(run: &RunView) -> Option<String> {
    run.receipt.as_ref().filter(|_| !run.state.is_active()).map(Receipt::line)
}

/// What sites have asked before they start slow work, and how to reply.
fn questions(run: &RunView) -> String {
    let is_asking = |step: &&StepView| run.state == RunState::Waiting && step.failed_as(Outcome::NeedsPerson);
    let asking: Vec<_> = run.steps.iter().filter(is_asking).collect();
    paragraphs(asking.iter().map(|step| {
        let asked = step
            .partial
            .iter()
            .chain(step.attempts.last().and_then(|attempt| attempt.detail.as_ref()))
            .next();
        let quoted = lines(asked.iter().flat_map(|text| text.lines()).map(|line| format!("> {line}")));
        let flag = if asking.len() > 1 { format!(" --step {}", shell_word(&step.id)) } else { String::new() };
        let on_site =
            step.url.as_ref().map(|url| format!(", or answer at {url} and then resume")).unwrap_or_default();
        let how = format!("To answer: `tabcouncil reply {}{flag} \"…\"`{on_site}.", run.number);
        paragraphs([format!("The site has a question for step {}:", step.id), quoted, how])
    }))
}

fn warnings(run: &RunView) -> String {
    lines(run.warnings.iter().map(|warning| format!("warning: {warning}")))
}

fn needs(run: &RunView) -> String {
    let mut commands = std::collections::HashSet::new();
    let needs = run.needs.iter().filter(|need| commands.insert(&need.command));
    lines(needs.map(|need| {
        format!("next: `{}` ({}: {})", need.command, need.provider, need.reason.replace('_', " "))
    }))
}
