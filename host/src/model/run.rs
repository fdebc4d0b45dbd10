//! A run as callers see it: the object that `--json` prints.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::{Display, EnumString};

use super::{Outcome, Output, Part, Quota, Sent, Source, Tier};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RunKind {
    Ask,
    Plan,
    Panel,
    Refine,
    Task,
    Council,
    /// `ask --each`.
    Each,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RunState {
    Queued,
    Running,
    /// A person must decide.
    Waiting,
    Done,
    Failed,
    Cancelled,
    Expired,
}

impl RunState {
    /// The host is working on it, or will be.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }

    pub fn is_unfinished(self) -> bool {
        self.is_active() || self == Self::Waiting
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StepState {
    #[default]
    Pending,
    Running,
    Done,
    Failed,
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Trust {
    Full,
    /// Answered after a fallback, by healing, or with an input missing.
    Degraded,
    Missing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnswerSource {
    /// The site's response, which has the text as the model wrote it.
    Stream,
    /// What the page drew, turned back into Markdown.
    Page,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
pub enum Exit {
    Success = 0,
    BadInput = 1,
    NoResult = 2,
    NeedsPerson = 3,
    StillRunning = 4,
    Stopped = 130,
}

impl From<Exit> for u8 {
    fn from(exit: Exit) -> Self {
        exit as Self
    }
}

impl TryFrom<u8> for Exit {
    type Error = String;

    fn try_from(code: u8) -> Result<Self, String> {
        [Self::Success, Self::BadInput, Self::NoResult, Self::NeedsPerson, Self::StillRunning, Self::Stopped]
            .into_iter()
            .find(|exit| *exit as u8 == code)
            .ok_or_else(|| format!("unknown exit status {code}"))
    }
}

/// How a workflow ends. `result` is what `--json` prints under that name.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// `flagged`: it tripped a check that the caller asked for, such as `--strict`.
    Done {
        result: Value,
        flagged: bool,
    },
    Failed {
        result: Value,
        reason: String,
    },
    Waiting {
        result: Value,
        question: String,
    },
}

impl Ending {
    pub fn result(&self) -> &Value {
        let (Self::Done { result, .. } | Self::Failed { result, .. } | Self::Waiting { result, .. }) = self;
        result
    }

    pub fn result_mut(&mut self) -> &mut Value {
        let (Self::Done { result, .. } | Self::Failed { result, .. } | Self::Waiting { result, .. }) = self;
        result
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunView {
    pub run_id: String,
    pub number: u64,
    pub kind: RunKind,
    pub state: RunState,
    pub stuck: bool,
    /// The first words of what was asked.
    pub title: String,
    /// Milliseconds since 1970.
    pub created_at: u64,
    /// Why it failed, or what it waits for.
    pub detail: Option<String>,
    pub warnings: Vec<String>,
    pub steps: Vec<StepView>,
    pub needs: Vec<Need>,
    pub result: Value,
    pub receipt: Option<Receipt>,
}

impl RunView {
    pub fn exit(&self) -> Exit {
        match &self.receipt {
            Some(receipt) if !self.state.is_active() => receipt.exit,
            _ => Exit::Success,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StepView {
    pub id: String,
    pub role: Option<String>,
    pub depends_on: Vec<String>,
    /// The step whose chat this one continues.
    pub follows: Option<String>,
    pub primary_intended: Option<String>,
    pub provider_used: Option<String>,
    pub state: StepState,
    pub trust: Option<Trust>,
    /// What was sent last. Only given when one step, or a report, is asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    pub answer: Option<String>,
    /// Where the answer's text came from.
    pub source: Option<AnswerSource>,
    pub partial: Option<String>,
    pub reasoning: Option<String>,
    pub sources: Vec<Source>,
    /// Documents, images and files. An `incomplete` step has those that could be read.
    pub outputs: Vec<Output>,
    pub model: Option<String>,
    /// The modes that were turned on for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub modes: Vec<String>,
    /// It was asked in a temporary chat.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub temporary: bool,
    pub url: Option<String>,
    pub healed: bool,
    /// Dependencies that gave no answer.
    pub missing_inputs: Vec<String>,
    /// What else a reader should know, such as a review by the author's own provider.
    pub notes: Vec<String>,
    pub attempts: Vec<Attempt>,
}

impl StepView {
    /// What stands between a step's id and the count of a reply to it.
    pub const FOLLOW_UP: &str = ":reply-";

    /// Whether it has no answer, and its last attempt ended so.
    pub fn failed_as(&self, outcome: Outcome) -> bool {
        self.answer.is_none() && self.attempts.last().is_some_and(|attempt| attempt.outcome == outcome)
    }

    /// Made by `reply --step`.
    pub fn is_follow_up(&self) -> bool {
        self.follows.is_some() && self.id.contains(Self::FOLLOW_UP)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub provider: String,
    pub outcome: Outcome,
    pub sent: Sent,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub element: Option<Part>,
    /// The plugin's name, version and file hash.
    pub plugin: String,
    /// Milliseconds since 1970.
    pub started_at: u64,
    pub ms: u64,
    /// Milliseconds spent in each phase.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub timings: BTreeMap<String, u64>,
    /// What the site's response said of the account's allowances.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub quotas: Vec<Quota>,
}

/// Something that only the person can do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Need {
    pub provider: String,
    pub reason: String,
    pub command: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub run_id: String,
    /// Counts this run's endings.
    pub seq: u32,
    pub skill: String,
    pub exit: Exit,
    pub nodes: usize,
    pub failed: usize,
    pub providers_used: IndexMap<String, String>,
    pub total_ms: u64,
}

impl Receipt {
    pub const PREFIX: &str = "[receipt] AGENTCHAT_RUN ";

    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("a receipt is plain data")
    }

    pub fn line(&self) -> String {
        format!("{}{}", Self::PREFIX, self.json())
    }
}

/// What a person said to a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub text: String,
    /// The step whose chat it continues. Without one, the workflow takes it.
    pub step: Option<String>,
    /// For a task: go on with this provider.
    pub provider: Option<String>,
    pub tier: Option<Tier>,
}

/// A line of progress about an active run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Progress {
    pub step: Option<String>,
    pub state: StepState,
    pub text: String,
    /// Soon outdated, such as a count of characters: for a terminal, not for a log.
    pub passing: bool,
}
