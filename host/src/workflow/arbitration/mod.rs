//! A plan's `result`: how far each step can be trusted, and where the answers disagree.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::judge::{ComparedBy, Entry};
use crate::engine::StepResult;
use crate::input::PlanStep;
use crate::model::Trust;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Arbitration {
    pub strategy: String,
    pub trust: IndexMap<String, Trust>,
    pub disputes: Vec<Entry>,
    pub conflicts: Vec<Entry>,
    pub gaps: Vec<Entry>,
    /// What could not be compared, or was left off a list.
    pub limits: Vec<String>,
    /// None if the answers were not compared.
    pub compared_by: Option<ComparedBy>,
}

pub fn arbitrate(steps: &[(&PlanStep, &StepResult)]) -> Arbitration {
    let trust = steps.iter().map(|(step, result)| (step.id.clone(), result.trust)).collect();
    Arbitration { strategy: "The answers were not compared.".into(), trust, ..Arbitration::default() }
}
