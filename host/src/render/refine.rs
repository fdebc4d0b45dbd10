//! The body of a refine's report: the conclusion, the files and the notes, but never a draft.

use super::nesting::section;
use super::{lines, listed, paragraphs, steps};
use crate::input::decode;
use crate::model::{RunState, RunView};
use crate::workflow::refine::{ChangeAction, ChangeSummary, Conclusion, RefineResult, Undone};

pub fn body(run: &RunView) -> String {
    let Ok(result) = serde_json::from_value::<RefineResult>(run.result.clone()) else {
        return steps::overview(run);
    };
    let number = run.number;
    let choices = match (run.state, result.conclusion) {
        (RunState::Waiting, Some(_)) => {
            format!("To decide: tabcouncil reply {number} \"…\"\nTo give up: tabcouncil stop {number}")
        }
        (RunState::Waiting, None) => run.detail.clone().unwrap_or_default(),
        _ => String::new(),
    };
    paragraphs([
        outcome(&result, number),
        section("For you to decide", &result.escalation.unwrap_or_default()),
        section("Notes", &result.notes),
        listed("Residual risks", &result.residual_risks),
        section("Next step", &result.next_step),
        section("Steps", &steps::overview(run)),
        choices,
    ])
}

fn outcome(result: &RefineResult, number: u64) -> String {
    let conclusion =
        result.conclusion.map(|conclusion| format!("Conclusion: {conclusion} (retries: {})", result.retries));
    lines(conclusion.into_iter().chain(files(result, number)))
}

/// The text of a draft that passed. If it is not one file, the conclusion and the list of files.
pub fn passed_draft(run: &RunView) -> Option<String> {
    let result: RefineResult = serde_json::from_value(run.result.clone()).ok()?;
    if result.conclusion != Some(Conclusion::Pass) {
        return None;
    }
    // With `--review-only`, the file is the person's own.
    let has_creator = run.steps.iter().any(|step| step.id.starts_with("create-"));
    match result.rounds.last().map(|round| &round.drafts[..]) {
        Some([file]) if has_creator => decode(&std::fs::read(file).ok()?, "the draft").ok(),
        _ => Some(outcome(&result, run.number)),
    }
}

fn files(result: &RefineResult, number: u64) -> Vec<String> {
    let is_written = result.published && !result.undone;
    let change = |ChangeSummary { path, action, added, removed }: &ChangeSummary| {
        let verb = match (action, result.published) {
            (ChangeAction::Created, true) => "Created",
            (ChangeAction::Changed, true) => "Changed",
            (ChangeAction::Created, false) => "Would create",
            (ChangeAction::Changed, false) => "Would change",
        };
        format!("{verb} {path} (+{added} -{removed})")
    };
    let label = match (result.published, result.changes.is_empty()) {
        (false, _) => Some("Draft"),
        // No file differed from the draft, or the run is older than the list of changes.
        (true, true) => Some("Written"),
        (true, false) => None,
    };
    let paths = label
        .into_iter()
        .flat_map(|label| result.artifacts.iter().map(move |path| format!("{label}: {}", path.display())));
    let has_changes = !result.changes.is_empty();
    let remarks = [
        result.undone.then(|| "This has been undone.".to_owned()),
        has_changes.then(|| format!("To see it: tabcouncil show {number} --diff")),
        (has_changes && is_written).then(|| format!("To take it back: tabcouncil undo {number}")),
    ];
    paths.chain(result.changes.iter().map(change)).chain(remarks.into_iter().flatten()).collect()
}

pub fn undone(Undone { restored, removed }: &Undone) -> String {
    let restored = restored.iter().map(|path| format!("Restored {}", path.display()));
    lines(restored.chain(removed.iter().map(|path| format!("Removed {}", path.display()))))
}
