//! What a plan's arbiter and a council's chair have in common. A model judges, and the host verifies its quotes.

mod answers;
mod quotes;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use self::answers::{Answers, JudgePoint, LabelledAnswer, excerpt};
use crate::engine::{Run, RunError, RunScope, StepResult, StepSpec};
use crate::model::StepState;

/// How a run's answers were compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ComparedBy {
    Judge,
    Words,
    /// Only in stored runs, from the local model that earlier releases had.
    Meaning,
}

/// One point of a judge's, with the words that bear it out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VerifiedPoint {
    pub detail: String,
    pub steps: Vec<String>,
    pub quotes: Vec<Quote>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    pub step: String,
    pub text: String,
}

/// A `result.judge`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JudgeReport {
    /// The name by which `show` and `resume --redo` know it.
    pub step: String,
    /// The one that answered, or else the last that was tried.
    pub provider: Option<String>,
    pub state: StepState,
    /// How many of its points the answers did not bear out.
    pub dropped: usize,
}

impl JudgeReport {
    pub fn done(step: &str, result: &StepResult, dropped: usize) -> Self {
        Self { step: step.into(), provider: result.provider.clone(), state: StepState::Done, dropped }
    }

    /// Also gives the reason and its remedy, to follow the words "not compared:".
    pub fn failed(run: &Run, step: &str, result: &StepResult) -> Result<(Self, String), RunError> {
        let last_attempt = run.recorded(step)?.and_then(|mut record| record.view.attempts.pop());
        let provider = last_attempt.map(|attempt| attempt.provider);
        let reason = result.reason.as_deref().unwrap_or("its reply could not be read");
        let why = format!(
            "the judge failed ({reason}). `tabcouncil resume {} --redo {step}` asks it again",
            run.number()
        );
        Ok((Self { step: step.into(), provider, state: StepState::Failed, dropped: 0 }, why))
    }
}

pub fn is_wanted(scope: &RunScope) -> bool {
    !scope.options.no_judge && (scope.options.judge.is_some() || scope.settings.judge)
}

/// The judge's step. `answered` and `all_named` are as for [`StepSpec::judging`].
pub fn step(scope: &RunScope, spec: StepSpec, answered: Vec<String>, all_named: bool) -> StepSpec {
    spec.primary(scope.options.judge.clone()).judging(answered, all_named).unlisted()
}

/// `name`, unless one of the run's own steps has it. No such step has a colon in its id.
pub fn step_id<'a>(name: &str, mut taken: impl Iterator<Item = &'a str>) -> String {
    if taken.any(|id| id == name) { format!("run:{name}") } else { name.into() }
}

/// Sorts names in an order that differs from run to run, since models favour what comes first. A replay gets the same.
pub fn shuffle_key(seed: &[u8], name: &str) -> [u8; 32] {
    Sha256::digest([seed, name.as_bytes()].concat()).into()
}

pub fn shuffle_seed(run: &Run) -> &[u8] {
    run.folder().file_name().unwrap_or_default().as_encoded_bytes()
}
