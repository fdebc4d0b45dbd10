//! The body of a refine's report: the conclusion, the files and the notes, but never a draft.

use super::{lines, listed, paragraphs, steps};
use crate::model::{RunState, RunView};
use crate::workflow::refine::{ChangeAction, ChangeSummary, RefineResult, Undone};

pub fn body(run: &RunView) -> String {
    let Ok(result) = serde_json::from_value::<RefineResult>(run.result.clone()) else {
        return steps::overview(run);
    };
    let conclusion =
        result.conclusion.map(|conclusion| format!("Conclusion: {conclusion} (retries: {})", result.retries));
    let part = |heading: &str, text: &str| {
        if text.is_empty() { String::new() } else { format!("## {heading}\n\n{text}") }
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
        lines(conclusion.into_iter().chain(files(&result, number))),
        part("For you to decide", &result.escalation.unwrap_or_default()),
        part("Notes", &result.notes),
        listed("Residual risks", &result.residual_risks),
        part("Next step", &result.next_step),
        part("Steps", &steps::overview(run)),
        choices,
    ])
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
