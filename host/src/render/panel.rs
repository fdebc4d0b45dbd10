//! The body of a panel's report: the summary, each issue with its fix, and a line for each perspective.

use super::nesting::{nested, section};
use super::{listed, paragraphs, steps};
use crate::model::RunView;
use crate::workflow::panel::{BY_WORDS, Issue, PanelResult, PerspectiveResult, PerspectiveStatus};

/// Of the issues that one perspective raised and did not find critical. More would bury the grave ones.
const MOST_LESSER_ISSUES: usize = 10;

pub fn result(run: &RunView) -> Option<PanelResult> {
    serde_json::from_value(run.result.clone()).ok()
}

pub fn body(run: &RunView) -> String {
    let Some(panel) = result(run) else { return steps::overview(run) };
    let number = run.number;
    paragraphs([
        findings(&panel, MOST_LESSER_ISSUES),
        reviewers(run),
        format!(
            "For a whole review: tabcouncil show {number} ROLE\nTo ask about it: tabcouncil reply {number} \"…\" --step ROLE"
        ),
    ])
}

/// What each perspective came to, and how its step went.
pub fn reviewers(run: &RunView) -> String {
    let perspectives = result(run).map(|panel| {
        listed("Perspectives", panel.perspectives.iter().map(perspective).chain(panel.notes.iter().cloned()))
    });
    paragraphs([perspectives.unwrap_or_default(), section("Steps", &steps::overview(run))])
}

/// The summary and the issues.
pub fn findings(panel: &PanelResult, most_lesser: usize) -> String {
    let (shared, single): (Vec<_>, Vec<_>) =
        panel.issues.iter().partition(|issue| issue.is_raised_by_several());
    let (critical, lesser): (Vec<_>, Vec<_>) = single.into_iter().partition(|issue| issue.is_critical());
    let unlisted = match lesser.len().saturating_sub(most_lesser) {
        0 => String::new(),
        count => format!("Lesser issues not listed here: {count}."),
    };
    let list =
        |heading, issues: &[&Issue]| listed(heading, issues.iter().map(|issue| nested(&issue.in_full())));
    paragraphs([
        nested(&panel.summary),
        list("Raised by several", &shared),
        list(
            if panel.perspectives.len() > 1 { "Critical, and raised by one" } else { "Critical" },
            &critical,
        ),
        list(
            if lesser.len() < panel.issues.len() { "Other issues" } else { "Issues" },
            &lesser[..lesser.len().min(most_lesser)],
        ),
        unlisted,
        if panel.may_repeat_issues() { BY_WORDS.into() } else { String::new() },
    ])
}

fn perspective(
    (name, PerspectiveResult { status, summary, findings, .. }): (&String, &PerspectiveResult),
) -> String {
    let standing = match (status, findings.len()) {
        (PerspectiveStatus::Failed, _) => "failed".into(),
        (PerspectiveStatus::Done, 1) => "1 finding".into(),
        (PerspectiveStatus::Done, count) => format!("{count} findings"),
    };
    nested(&format!("{name} ({standing}): {summary}"))
}
