//! The body of a refine's report: the conclusion, the paths and the notes, but never a draft.

use super::{lines, listed, paragraphs, steps};
use crate::model::{RunState, RunView};
use crate::workflow::refine::RefineResult;

pub fn body(run: &RunView) -> String {
    let Ok(result) = serde_json::from_value::<RefineResult>(run.result.clone()) else {
        return steps::overview(run);
    };
    let conclusion =
        result.conclusion.map(|conclusion| format!("Conclusion: {conclusion} (retries: {})", result.retries));
    let label = if result.published { "Written" } else { "Draft" };
    let paths = result.artifacts.iter().map(|path| format!("{label}: {}", path.display()));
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
        lines(conclusion.into_iter().chain(paths)),
        part("For you to decide", &result.escalation.unwrap_or_default()),
        part("Notes", &result.notes),
        listed("Residual risks", &result.residual_risks),
        part("Next step", &result.next_step),
        part("Steps", &steps::overview(run)),
        choices,
    ])
}
