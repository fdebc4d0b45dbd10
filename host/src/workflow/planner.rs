//! `run --decompose`: a role writes the plan, which is checked like any other. If that fails, a fixed plan runs.

use crate::engine::{Run, RunError, RunScope, StepResult, StepSpec};
use crate::input::{FileSet, Plan, plan};
use crate::model::{Trust, UserError};

/// The name of both the role and its step.
pub const PLANNER: &str = "planner";
const FIXED_PLAN_ENGLISH: &str = include_str!("../../../plugins/roles/planner/fixed-plan.en.json");
const FIXED_PLAN_CHINESE: &str = include_str!("../../../plugins/roles/planner/fixed-plan.zh.json");

/// The plan, and the trust of the step that was to write it.
pub async fn decompose(run: &Run, request: &str, files: &FileSet) -> Result<(Plan, Trust), RunError> {
    let fixed = fixed(request).map_err(anyhow::Error::from)?;
    // On a resume, a planner that would now answer must not replace the steps that ran in its place.
    let gave_no_answer = run.recorded(PLANNER)?.is_some_and(|step| step.view.answer.is_none());
    if gave_no_answer && run.recorded(&fixed.subtasks[0].id)?.is_some() {
        return Ok((fixed, Trust::Missing));
    }
    let providers = run.once("planner-providers", || Ok(run.usable_providers().join(", ")))?;
    let step = StepSpec::new(PLANNER, files.after(request.into()))
        .role(PLANNER)
        .preparatory()
        .field("providers", providers);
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

fn checked(result: &StepResult, scope: &RunScope) -> Result<Plan, String> {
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

/// The fixed plan, in the language of `request`, with `request` added to each prompt.
pub fn fixed(request: &str) -> Result<Plan, UserError> {
    let text = if is_mostly_chinese(request) { FIXED_PLAN_CHINESE } else { FIXED_PLAN_ENGLISH };
    let mut plan = plan::parse(text, "the fixed plan")?;
    for step in &mut plan.subtasks {
        step.prompt = format!("{}\n\n{request}", step.prompt);
        step.is_verbatim = true;
    }
    Ok(plan)
}

/// The rule by which the roles choose their language, so that a prompt and its role's instruction agree.
fn is_mostly_chinese(request: &str) -> bool {
    let sample = &request[..request.floor_char_boundary(16 << 10)];
    let han = sample
        .chars()
        .filter(|letter| matches!(letter, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}'))
        .count();
    han * 4 > sample.chars().filter(char::is_ascii_alphabetic).count()
}

#[test]
fn the_fixed_plan_is_in_the_language_of_the_request() {
    for (request, start) in [("比较两种数据库", "请根据"), ("Compare {{research}}", "Write the final")]
    {
        let last = fixed(request).unwrap().subtasks.remove(3);
        assert!(last.prompt.starts_with(start) && last.prompt.ends_with(&format!("\n\n{request}")));
        assert_eq!(last.depends_on, ["research", "analyze", "verify"]);
    }
}
