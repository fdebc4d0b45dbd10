//! The body of a panel's report: the summary, what blocks, what to do, and a line for each perspective.

use super::{listed, paragraphs, steps};
use crate::model::RunView;
use crate::workflow::judge::ComparedBy;
use crate::workflow::panel::{BY_WORDS, Issue, PanelResult, PerspectiveResult, PerspectiveStatus};

pub fn body(run: &RunView) -> String {
    let Ok(panel) = serde_json::from_value::<PanelResult>(run.result.clone()) else {
        return steps::overview(run);
    };
    let actions = listed("Suggested actions", &panel.suggested_actions);
    let unlisted = match panel.issues.len().saturating_sub(panel.suggested_actions.len()) {
        0 => String::new(),
        count => format!("Lesser issues not listed here: {count}."),
    };
    let by_words = panel.compared_by == Some(ComparedBy::Words) && panel.issues.len() > 1;
    let number = run.number;
    paragraphs([
        panel.summary,
        listed(
            "Blocking issues",
            panel.issues.iter().filter(|issue| issue.is_blocking()).map(Issue::in_full),
        ),
        listed("Critical, and seen by one perspective", &panel.critical_findings),
        actions,
        unlisted,
        listed("Perspectives", panel.perspectives.iter().map(perspective).chain(panel.notes)),
        if by_words { BY_WORDS.into() } else { String::new() },
        format!("## Steps\n\n{}", steps::overview(run)),
        format!(
            "For a whole review: tabcouncil show {number} ROLE\nTo ask about it: tabcouncil reply {number} \"…\" --step ROLE"
        ),
    ])
}

fn perspective(
    (name, PerspectiveResult { status, summary, findings, .. }): (&String, &PerspectiveResult),
) -> String {
    let standing = match (status, findings.len()) {
        (PerspectiveStatus::Failed, _) => "FAILED".into(),
        (PerspectiveStatus::Done, 1) => "1 finding".into(),
        (PerspectiveStatus::Done, count) => format!("{count} findings"),
    };
    format!("{name} ({standing}): {summary}")
}
