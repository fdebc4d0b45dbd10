//! Gets each step's claims from a role plugin.

use serde::Deserialize;

use super::claims::Claims;
use super::{Arbitration, Witness, weigh};
use crate::engine::{Halt, Run, StepResult};
use crate::input::PlanStep;
use crate::plugin::{Brief, Judgement, Registry};
use crate::workflow::meaning::{Judge, has_model, with_model};

/// Reads the answers of steps whose own role extracts no claims.
const READER: &str = "claim_reader";
/// Past this many claims, the steps that remain are not compared.
const CLAIMS: usize = 10_000;
/// In a larger plan, the model would get to read too small a part.
const MODEL_CLAIMS: usize = 1500;
const MODEL_STEPS: usize = 30;

pub async fn arbitrate(run: &Run, steps: &[(&PlanStep, &StepResult)]) -> Result<Arbitration, Halt> {
    let registry = &run.scope.registry;
    let can_compare = steps.iter().filter(|(_, result)| result.answer.is_some()).count() > 1;
    let mut witnesses = Vec::new();
    let mut limits = Vec::new();
    let (mut heard, mut unheard) = (0, 0);
    for (step, result) in steps {
        let mut claims = None;
        if let Some(answer) = result.answer.as_ref().filter(|_| can_compare) {
            if heard < CLAIMS {
                claims = match Claims::deserialize(&result.parsed) {
                    Ok(claims) => Some(claims),
                    Err(_) => read(registry, answer).await,
                };
            }
            heard += claims.as_ref().map_or(0, |read| read.claims.len());
            unheard += usize::from(claims.is_none());
        }
        if claims.as_ref().is_some_and(|read| !read.complete) {
            limits.push(format!("only the start of {} was compared, as it is very long", step.id));
        }
        let role = match &step.role {
            Some(name) => registry.role(name).await.ok().flatten(),
            None => None,
        };
        let reviewing = role.is_some_and(|role| role.info().reviewing);
        witnesses.push(Witness::new(&step.id, step.depends_on.clone(), result.trust, reviewing, claims));
    }
    if unheard > 0 {
        limits.push(format!("{unheard} of the answers could not be compared"));
    }
    let is_small = heard <= MODEL_CLAIMS && witnesses.len() <= MODEL_STEPS;
    if can_compare && !is_small && has_model(run) {
        limits.push("the plan is too large for the local model, so words alone were compared".into());
    }
    let weighing = move |judge: Option<&dyn Judge>| weigh(&witnesses, judge, limits.clone());
    let (found, method) = with_model(run, can_compare && is_small, weighing).await?;
    Ok(Arbitration { compared_by: can_compare.then_some(method), ..found })
}

async fn read(registry: &Registry, answer: &str) -> Option<Claims> {
    match registry.role(READER).await.ok()??.judge(&Brief::default(), answer).await.ok()? {
        Judgement::Accept(parsed) => serde_json::from_value(parsed).ok(),
        _ => None,
    }
}
