//! The body of a plan's report: the result, what is disputed, and then the steps that led there.

use std::collections::HashSet;

use super::{arbitration, paragraphs, steps};
use crate::model::{RunView, StepView};
use crate::workflow::planner::PLANNER;

/// The steps that no other builds on. Their answers are the plan's result, and an earlier answer never stands in.
pub fn final_steps(run: &RunView) -> Vec<&StepView> {
    let inputs: HashSet<&String> = run.steps.iter().flat_map(|step| &step.depends_on).collect();
    // A plan may have a step of its own by that name, which its result then lists.
    let wrote_the_plan = |step: &StepView| {
        step.id == PLANNER
            && step.role.as_deref() == Some(PLANNER)
            && run.result["trust"].get(PLANNER).is_none()
    };
    let is_final =
        |step: &&StepView| !inputs.contains(&step.id) && step.follows.is_none() && !wrote_the_plan(step);
    run.steps.iter().filter(is_final).collect()
}

pub fn body(run: &RunView) -> String {
    let mut finals = final_steps(run);
    finals.sort_by_key(|step| step.answer.is_none());
    let ids: HashSet<&String> = finals.iter().map(|step| &step.id).collect();
    let result = finals.iter().map(|step| steps::result_section(run, step));
    let earlier =
        run.steps.iter().filter(|step| !ids.contains(&step.id)).map(|step| steps::section(run, step));
    paragraphs(result.chain([arbitration::section(run)]).chain(earlier))
}
