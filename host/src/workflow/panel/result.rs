//! A panel's `result`, and the wording that it has without a chair.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::chair::Advice;
use super::merge::{Issue, Wording};
use crate::workflow::in_prose;
use crate::workflow::judge::ComparedBy;

const ACTIONS: usize = 10;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize, clap::ValueEnum,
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
    #[serde(default)]
    pub location: String,
    pub suggestion: Option<String>,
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
}

/// Said of a panel whose findings no chair matched.
pub const BY_WORDS: &str = "Compared by words alone, so one issue may be listed twice, and not as blocking.";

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
            blocking_issues: lines(|issue| issue.is_blocking()),
            critical_findings: lines(|issue| issue.is_critical() && !issue.is_blocking()),
            suggested_actions: issues.iter().take(ACTIONS).map(Issue::action).collect(),
            issues,
            chair: advice.usage,
            notes: advice.notes,
            compared_by: None,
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
                let (issues, blocking) = (counted(self.issues.len(), "issue"), self.blocking_issues.len());
                sentences
                    .push(format!("{reviewers} found {issues}: {blocking} blocking, {critical} critical."));
                let place = gravest.finding.place().map(|place| format!(", at {place}")).unwrap_or_default();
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
    fn place(&self) -> Option<&str> {
        Some(self.location.as_str()).filter(|location| !location.is_empty())
    }

    /// `text`, after the finding's location if it has one.
    pub fn placed(&self, text: &str) -> String {
        self.place().map_or_else(|| text.to_owned(), |place| format!("{place}: {text}"))
    }
}

impl Issue {
    /// Its line, over a list of how the others put it.
    pub fn in_full(&self) -> String {
        let others = self.also.iter().map(|Wording { perspective, finding }| {
            format!("\n- {} ({perspective})", finding.placed(&finding.detail))
        });
        self.line() + &String::from_iter(others)
    }

    fn line(&self) -> String {
        let Self { finding, perspectives, .. } = self;
        format!("[{}] {} ({})", finding.severity, finding.placed(&finding.detail), perspectives.join(", "))
    }

    fn action(&self) -> String {
        let Self { finding, perspectives, .. } = self;
        let verb = if self.is_blocking() || self.is_critical() { "Fix" } else { "Consider" };
        let action = finding.suggestion.clone().unwrap_or_else(|| format!("{verb} this: {}", finding.detail));
        format!("{} ({})", finding.placed(&action), perspectives.join(", "))
    }
}
