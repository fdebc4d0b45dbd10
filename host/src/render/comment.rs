//! A panel's review as a comment for a pull request.

use super::inert::{code, text};
use super::{bullets, lines, paragraphs};
use crate::input::shortened;
use crate::model::RunView;
use crate::workflow::panel::{BY_WORDS, Finding, Issue, PanelResult, PerspectiveResult, Severity};

/// GitHub takes 65,536 characters. Bytes are never fewer, and this leaves room for a line of the caller's own.
const MOST_BYTES: usize = 64_000;
/// For one text of a model's, so that no single issue fills the comment.
const MOST_CHARACTERS: usize = 1000;
const MOST_NOTES: usize = 5;

pub fn comment(run: &RunView, panel: &PanelResult) -> String {
    let mut comment = paragraphs(["## Review by tabcouncil", &brief(&panel.summary)]);
    let footer = footer(run, panel);
    let (mut severity, mut listed) = (None, 0);
    for issue in &panel.issues {
        let is_first = severity.replace(issue.finding.severity) != Some(issue.finding.severity);
        let gap =
            if is_first { format!("\n\n### {}\n\n", heading(issue.finding.severity)) } else { "\n".into() };
        let item = gap + &bullets([item(issue, panel)]);
        if comment.len() + item.len() + footer.len() > MOST_BYTES {
            break;
        }
        comment += &item;
        listed += 1;
    }
    let unlisted = match panel.issues.len() - listed {
        0 => String::new(),
        count => format!(
            "{count} more did not fit in a comment. `tabcouncil show {} --answer` lists all.",
            run.number
        ),
    };
    paragraphs([comment, unlisted, footer])
}

fn heading(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical => "Critical",
        Severity::Risk => "Risks",
        Severity::Smell => "Worth improving",
    }
}

fn brief(words: &str) -> String {
    text(&shortened(words, MOST_CHARACTERS))
}

fn item(issue: &Issue, panel: &PanelResult) -> String {
    let Issue { finding, perspectives, also } = issue;
    let several = if issue.is_raised_by_several() { "raised by several: " } else { "" };
    let opening = format!("{}({several}{})", place(finding, panel), text(&perspectives.join(", ")));
    let fix = finding.suggestion.iter().map(|fix| format!("Fix: {}", brief(fix)));
    let others = also
        .iter()
        .map(|other| format!("As {} puts it: {}", text(&other.perspective), brief(&other.finding.detail)));
    lines([format!("{opening}: {}", brief(&finding.detail)), bullets(fix.chain(others))])
}

/// With a space after it, unless it is empty. A place that was looked for and not found is left out.
fn place(finding: &Finding, panel: &PanelResult) -> String {
    let shown = |place: &str| code(&shortened(place, MOST_CHARACTERS));
    match finding.known_place() {
        Some(place) => format!("{} ", shown(&place)),
        None if finding.location.is_empty() => String::new(),
        None if panel.files.as_ref().is_none_or(Vec::is_empty) => {
            format!("{}, unverified ", shown(&finding.location))
        }
        None => "Place not found in the input ".into(),
    }
}

fn footer(run: &RunView, panel: &PanelResult) -> String {
    let reviewer = |(name, PerspectiveResult { provider, .. }): (&String, &PerspectiveResult)| {
        format!("{name} ({})", provider.as_deref().unwrap_or("no review"))
    };
    let reviewers = Vec::from_iter(panel.perspectives.iter().map(reviewer)).join(", ");
    let credit =
        format!("Written by AI chat sites, which can be wrong: {}. Run `{}`.", brief(&reviewers), run.run_id);
    let notes = panel.notes.iter().take(MOST_NOTES).map(|note| format!("Note: {}.", brief(note)));
    let by_words = panel.may_repeat_issues().then(|| BY_WORDS.to_owned());
    paragraphs(["---".into(), credit].into_iter().chain(notes).chain(by_words))
}
