//! `run --decompose`: a role writes the plan, which is checked like any other. Its plugin also holds a fixed plan.

use crate::engine::{Halt, Run, Scope, StepResult, StepSpec};
use crate::input::{FileSet, Plan, plan};
use crate::model::{Trust, UserError};
use crate::plugin::Brief;

/// The name of both the role and its step.
const PLANNER: &str = "planner";

/// The plan, and the trust of the step that was to write it.
pub async fn decompose(run: &Run, request: &str, files: &FileSet) -> Result<(Plan, Trust), Halt> {
    let fixed = fixed(&run.scope, request).await.map_err(anyhow::Error::from)?;
    // On a resume, a planner that would now answer must not replace the steps that ran in its place.
    let gave_no_answer = run.recorded(PLANNER)?.is_some_and(|step| step.view.answer.is_none());
    if gave_no_answer && run.recorded(&fixed.subtasks[0].id)?.is_some() {
        return Ok((fixed, Trust::Missing));
    }
    let providers = run.once("planner-providers", || Ok(run.usable_providers().join(", ")))?;
    let step =
        StepSpec::new(PLANNER, files.after(request.into())).role(PLANNER).field("providers", providers);
    let result = run.step(step).await?;
    Ok(match checked(&result, &run.scope) {
        Ok(plan) => (plan, result.trust),
        Err(fault) => {
            run.warn(format!(
                "the planner gave no usable plan ({fault}), so the fixed four-role plan is used"
            ));
            (fixed, Trust::Missing)
        }
    })
}

fn checked(result: &StepResult, scope: &Scope) -> Result<Plan, String> {
    if let Some(fault) = result.reason.as_deref().or(result.parsed["fault"].as_str()) {
        return Err(fault.into());
    }
    let mut plan =
        plan::parse(&result.parsed["plan"].to_string(), "its plan").map_err(|error| error.message)?;
    plan.check_providers(&scope.registry.provider_names()).map_err(|error| error.message)?;
    if plan.subtasks.iter().any(|step| step.id == PLANNER) {
        return Err(format!("a step is called {PLANNER}"));
    }
    // Only the person may name a provider that is outside the chain.
    let usable = scope.usable_providers();
    for step in &mut plan.subtasks {
        step.primary.take_if(|provider| !usable.contains(provider));
    }
    Ok(plan)
}

pub async fn fixed(scope: &Scope, request: &str) -> Result<Plan, UserError> {
    let broken =
        |detail: String| UserError::plugin(detail, "see the role `planner` in `tabcouncil plugin list`");
    let role = scope.registry.role(PLANNER).await.map_err(|fault| broken(fault.detail))?;
    let role = role.ok_or_else(|| broken("there is no planner".into()))?;
    let brief = Brief {
        prompt: request.into(),
        fields: [("fixed".into(), String::new())].into(),
        earlier_answer: None,
    };
    let written = role.frame(&brief).await.map_err(|fault| broken(fault.detail))?;
    let mut plan = plan::parse(&written, "the fixed plan")?;
    plan.subtasks.iter_mut().for_each(|step| step.is_verbatim = true);
    Ok(plan)
}
