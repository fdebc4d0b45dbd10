//! A panel's `result`, and the wording that it has without a chair.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::chair::Advice;
use super::merge::{Issue, Wording};
use super::place::{self, VerifiedPlace};
use crate::workflow::in_prose;
use crate::workflow::judge::ComparedBy;

const ACTIONS: usize = 10;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    Smell,
    Risk,
    Critical,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub severity: Severity,
    pub detail: String,
    /// In the reviewer's words, which may be wrong.
    #[serde(default)]
    pub location: String,
    pub suggestion: Option<String>,
    #[serde(flatten)]
    pub verified: VerifiedPlace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PerspectiveStatus {
    Done,
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PerspectiveResult {
    pub status: PerspectiveStatus,
    pub provider: Option<String>,
    /// For one that failed: why.
    pub summary: String,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChairUse {
    #[default]
    None,
    Used,
    /// The findings did not bear out some of what it said.
    PartlyUsed,
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PanelResult {
    pub summary: String,
    /// The first words of the input.
    pub task: String,
    pub perspectives: IndexMap<String, PerspectiveResult>,
    /// Raised by several perspectives.
    pub blocking_issues: Vec<String>,
    /// Critical, and seen by only one perspective.
    pub critical_findings: Vec<String>,
    pub suggested_actions: Vec<String>,
    pub issues: Vec<Issue>,
    pub chair: ChairUse,
    /// What of the chair's was not used, and which perspectives shared a provider.
    pub notes: Vec<String>,
    /// None if there were no two reviews to compare.
    #[serde(default)]
    pub compared_by: Option<ComparedBy>,
    /// The files in the input. None in a stored run whose places were not verified.
    #[serde(default)]
    pub files: Option<Vec<String>>,
}

/// Said of a panel whose findings no chair matched.
pub const BY_WORDS: &str =
    "Compared by words alone, so an issue that several raised may be listed once for each.";

impl PanelResult {
    pub(super) fn new(
        task: String,
        perspectives: IndexMap<String, PerspectiveResult>,
        issues: Vec<Issue>,
        advice: Advice,
    ) -> Self {
        let lines = |keep: fn(&&Issue) -> bool| issues.iter().filter(keep).map(Issue::line).collect();
        let mut result = Self {
            summary: String::new(),
            task,
            perspectives,
            blocking_issues: lines(|issue| issue.is_raised_by_several()),
            critical_findings: lines(|issue| issue.is_critical() && !issue.is_raised_by_several()),
            suggested_actions: issues.iter().take(ACTIONS).map(Issue::action).collect(),
            issues,
            chair: advice.usage,
            notes: advice.notes,
            compared_by: None,
            files: None,
        };
        // Only our own summary says that a perspective failed.
        let summary = advice.summary.filter(|summary| !summary.is_empty() && result.failed().is_empty());
        result.summary = summary.unwrap_or_else(|| result.tally());
        result.notes.extend(result.shared_providers());
        result
    }

    fn shared_providers(&self) -> Vec<String> {
        let mut served = IndexMap::<&str, Vec<&str>>::new();
        for (name, perspective) in &self.perspectives {
            perspective.provider.iter().for_each(|provider| served.entry(provider).or_default().push(name));
        }
        let shared = served.into_iter().filter(|(_, names)| names.len() > 1);
        shared
            .map(|(provider, names)| {
                format!("{provider} answered for {}, so they are less independent", in_prose(&names))
            })
            .collect()
    }

    pub fn failed(&self) -> Vec<&str> {
        let failed = self
            .perspectives
            .iter()
            .filter(|(_, perspective)| perspective.status == PerspectiveStatus::Failed);
        failed.map(|(name, _)| name.as_str()).collect()
    }

    pub fn has_review(&self) -> bool {
        self.failed().len() < self.perspectives.len()
    }

    /// Whether [`BY_WORDS`] applies.
    pub fn may_repeat_issues(&self) -> bool {
        self.compared_by == Some(ComparedBy::Words) && self.issues.len() > 1
    }

    /// A perspective that failed may have missed anything, so it trips `--fail-on` too.
    pub fn trips(&self, least: Severity) -> bool {
        !self.failed().is_empty() || self.issues.iter().any(|issue| issue.finding.severity >= least)
    }

    fn tally(&self) -> String {
        let failed = self.failed();
        let answered = self.perspectives.len() - failed.len();
        let reviewers = counted(answered, "perspective");
        let critical = self.issues.iter().filter(|issue| issue.is_critical()).count();
        let mut sentences = Vec::new();
        match self.issues.first() {
            None if answered == 0 => {}
            None => sentences.push(format!("{reviewers} found nothing to report.")),
            Some(gravest) => {
                let kinds = [(critical, "critical"), (self.blocking_issues.len(), "raised by several")];
                let kinds = kinds.iter().filter(|(count, _)| *count > 0);
                let kinds = Vec::from_iter(kinds.map(|(count, kind)| format!("{count} {kind}"))).join(", ");
                let (issues, colon) =
                    (counted(self.issues.len(), "issue"), if kinds.is_empty() { "" } else { ": " });
                sentences.push(format!("{reviewers} found {issues}{colon}{kinds}."));
                let place =
                    gravest.finding.known_place().map(|place| format!(", at {place}")).unwrap_or_default();
                sentences
                    .push(format!("The gravest was raised by {}{place}.", in_prose(&gravest.perspectives)));
            }
        }
        if !failed.is_empty() {
            sentences.push(format!("The review is incomplete: {} failed.", in_prose(&failed)));
        }
        sentences.join(" ")
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Finding {
    /// Where it is, with no file or line that was not verified. A function or a section is as the reviewer named it.
    pub fn known_place(&self) -> Option<String> {
        match (&self.verified.file, self.verified.line) {
            (Some(file), None) => Some(
                place::remainder(&self.location, file)
                    .map_or_else(|| file.clone(), |rest| format!("{file}, {rest}")),
            ),
            (Some(_), Some(_)) => self.verified.text(),
            (None, _) => {
                Some(self.location.clone()).filter(|words| !words.is_empty() && !place::is_checkable(words))
            }
        }
    }

    /// That, or else the reviewer's words, marked as such.
    pub fn place(&self) -> Option<String> {
        let unverified = || (!self.location.is_empty()).then(|| format!("{} (unverified)", self.location));
        self.known_place().or_else(unverified)
    }

    /// `text`, after the finding's location if it has one.
    pub fn placed(&self, text: &str) -> String {
        self.place().map_or_else(|| text.to_owned(), |place| format!("{place}: {text}"))
    }
}

impl Issue {
    /// Its line, over a list of how the others put it, and its fix.
    pub fn in_full(&self) -> String {
        let others = self.also.iter().map(|Wording { perspective, finding }| {
            format!("\n- {} ({perspective})", finding.placed(&finding.detail))
        });
        let fix = self.finding.suggestion.iter().map(|fix| format!("\n- Fix: {}", fix.replace('\n', "\n  ")));
        self.line() + &String::from_iter(others.chain(fix))
    }

    fn line(&self) -> String {
        let Self { finding, perspectives, .. } = self;
        format!("[{}] {} ({})", finding.severity, finding.placed(&finding.detail), perspectives.join(", "))
    }

    fn action(&self) -> String {
        let Self { finding, perspectives, .. } = self;
        let verb = if self.is_raised_by_several() || self.is_critical() { "Fix" } else { "Consider" };
        let action = finding.suggestion.clone().unwrap_or_else(|| format!("{verb} this: {}", finding.detail));
        format!("{} ({})", finding.placed(&action), perspectives.join(", "))
    }
}
