//! A refine's rounds: each draft, what changed in it, and its review.

use std::time::Duration;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use crate::model::{RunKind, RunView};

const CONTEXT_LINES: usize = 2;

#[derive(Default, Serialize)]
pub(super) struct RoundView {
    number: Option<u32>,
    steps: Vec<usize>,
    /// Against the draft before, if there is one.
    changes: Option<Vec<Vec<DiffLine>>>,
}

#[derive(Serialize)]
struct DiffLine {
    /// The HTML element that shows it.
    element: &'static str,
    text: String,
}

pub(super) fn of(run: &RunView) -> Vec<RoundView> {
    let mut rounds: Vec<RoundView> = Vec::new();
    let mut last_draft = None;
    for (index, step) in run.steps.iter().enumerate().filter(|_| run.kind == RunKind::Refine) {
        // Its steps are named `create-2`, `create-2-anew` and `review-2`. A follow-up joins the newest round.
        let number = step.id.split('-').nth(1).and_then(|number| number.parse().ok());
        if number > rounds.last().and_then(|round| round.number) || rounds.is_empty() {
            rounds.push(RoundView { number, ..RoundView::default() });
        }
        let draft = step.answer.as_deref().filter(|_| step.id.starts_with("create-") && number.is_some());
        // A reply that gives edits, or only some files, shows its change itself and cannot be compared with another.
        let mut verdicts = run.result["rounds"].as_array().into_iter().flatten();
        let is_partial = verdicts
            .any(|verdict| verdict["round"].as_u64() == number.map(u64::from) && verdict["partial"] == true);
        if let Some(round) = rounds.last_mut() {
            round.steps.push(index);
            if let Some((old, new)) = last_draft.zip(draft).filter(|_| !is_partial) {
                round.changes = Some(changes(old, new));
            }
        }
        last_draft = draft.or(last_draft).filter(|_| !is_partial);
    }
    rounds
}

fn changes(old: &str, new: &str) -> Vec<Vec<DiffLine>> {
    let (old, new) = (format!("{}\n", old.trim_end()), format!("{}\n", new.trim_end()));
    // Past a second, a coarser diff is better than a report that keeps its reader waiting.
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(old.as_str(), new.as_str());
    let hunk = |operations: &Vec<similar::DiffOp>| {
        let changes = operations.iter().flat_map(|operation| diff.iter_changes(operation));
        changes
            .map(|change| DiffLine {
                element: match change.tag() {
                    ChangeTag::Equal => "span",
                    ChangeTag::Delete => "del",
                    ChangeTag::Insert => "ins",
                },
                text: change.value().trim_end_matches('\n').to_owned(),
            })
            .collect()
    };
    diff.grouped_ops(CONTEXT_LINES).iter().map(hunk).collect()
}
