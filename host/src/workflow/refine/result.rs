//! A refine's `result`: paths and verdicts, never a draft's text.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use strum::Display;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Conclusion {
    Pass,
    Retry,
    #[default]
    Failed,
}

/// What ended a round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum JudgedBy {
    #[default]
    Review,
    /// The person's `--check` command.
    Check,
    /// The draft has a file name that is refused.
    Names,
    /// The draft has a mask that stands for no secret.
    Masks,
    /// The creator has a question, or lacks a file.
    Creator,
    /// An edit does not apply, or a file leaves text out.
    Edits,
    /// A file's encoding cannot hold the change.
    Encoding,
    /// The draft would replace a file that the creator was not shown.
    Existing,
}

/// What a round came to. A reviewer's role parses into this, and without a conclusion it is `FAILED`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct RoundVerdict {
    #[serde(skip)]
    pub judged_by: JudgedBy,
    pub conclusion: Conclusion,
    pub notes: String,
    pub evidence: String,
    pub escalation: String,
    pub next_step: String,
    pub residual_risks: Vec<String>,
    pub issues: Vec<ReviewIssue>,
}

impl RoundVerdict {
    /// Each of `issues` that comes back word for word makes the run wait.
    pub fn retry(judged_by: JudgedBy, notes: String, issues: impl IntoIterator<Item = String>) -> Self {
        let issues = issues.into_iter().map(|text| ReviewIssue { text, ..ReviewIssue::default() }).collect();
        Self { judged_by, conclusion: Conclusion::Retry, notes, issues, ..Self::default() }
    }

    pub fn for_person(judged_by: JudgedBy, escalation: String) -> Self {
        Self { judged_by, escalation, ..Self::default() }
    }
}

#[derive(Debug, Default, Deserialize)]
pub struct ReviewIssue {
    pub text: String,
    /// What is wrong, without the line numbers, which move from draft to draft.
    gist: Option<String>,
    /// Stored reviews of earlier releases have this in place of `gist`.
    fingerprint: Option<StoredTerms>,
}

#[derive(Debug, Deserialize)]
struct StoredTerms {
    terms: BTreeMap<String, u8>,
}

impl ReviewIssue {
    pub fn repeats(&self, earlier: &Self) -> bool {
        let gists = self.gist().zip(earlier.gist());
        self.text == earlier.text
            || gists.is_some_and(|(now, before)| wording::similarity(&now, &before).is_restatement())
    }

    fn gist(&self) -> Option<String> {
        let stored = |stored: &StoredTerms| Vec::from_iter(stored.terms.keys().cloned()).join(" ");
        self.gist.clone().or_else(|| self.fingerprint.as_ref().map(stored))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Round {
    pub round: u32,
    pub drafts: Vec<PathBuf>,
    pub judged_by: JudgedBy,
    pub conclusion: Conclusion,
    pub notes: String,
    /// The creator's reply was not the whole draft: it gave edits, some of the files, or none.
    #[serde(default)]
    pub partial: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ChangeAction {
    Created,
    Changed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChangeSummary {
    /// As the prompts name the file.
    pub path: String,
    pub action: ChangeAction,
    pub added: usize,
    pub removed: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RefineResult {
    /// Null if the newest draft has not been judged.
    pub conclusion: Option<Conclusion>,
    /// What `--out` got, or else the newest draft.
    pub artifacts: Vec<PathBuf>,
    pub published: bool,
    /// What was published has been taken back.
    pub undone: bool,
    /// What was published, or else what the newest draft would do.
    pub changes: Vec<ChangeSummary>,
    pub retries: u32,
    pub notes: String,
    pub evidence: String,
    pub escalation: Option<String>,
    pub next_step: String,
    pub residual_risks: Vec<String>,
    pub rounds: Vec<Round>,
}

impl RefineResult {
    /// Forgets the verdict on the draft before.
    pub fn begin(&mut self, retries: u32) {
        let Self { artifacts, changes, rounds, .. } = std::mem::take(self);
        *self = Self { artifacts, changes, retries, rounds, ..Self::default() };
    }

    pub fn record(&mut self, drafts: Vec<PathBuf>, partial: bool, verdict: &RoundVerdict) {
        let (round, notes) = (self.rounds.len() as u32 + 1, verdict.notes.clone());
        self.rounds.push(Round {
            round,
            drafts,
            judged_by: verdict.judged_by,
            conclusion: verdict.conclusion,
            notes,
            partial,
        });
        self.conclusion = Some(verdict.conclusion);
        self.notes.clone_from(&verdict.notes);
        self.evidence.clone_from(&verdict.evidence);
        self.escalation = Some(verdict.escalation.clone()).filter(|text| !text.is_empty());
        self.next_step.clone_from(&verdict.next_step);
        self.residual_risks.clone_from(&verdict.residual_risks);
    }
}
