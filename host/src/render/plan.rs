//! The body of a plan's report: the result, what is disputed, and then the steps that led there.

use std::collections::HashSet;

use super::{arbitration, paragraphs, steps};
use crate::model::{RunView, StepView};
use crate::workflow::planner::PLANNER;

/// The steps that no other builds on. Their answers are the plan's result, and an earlier answer never stands in.
pub fn final_steps(run: &RunView) -> Vec<&StepView> {
    // The result lists the plan's own steps. The planner is not one, and nor is a step of a plan that it replaced.
    let is_planned = |step: &&StepView| match run.result["trust"].as_object() {
        Some(planned) => planned.contains_key(&step.id),
        None => step.follows.is_none() && step.role.as_deref() != Some(PLANNER),
    };
    let planned = || run.steps.iter().filter(is_planned);
    let inputs: HashSet<&String> = planned().flat_map(|step| &step.depends_on).collect();
    planned().filter(|step| !inputs.contains(&step.id)).collect()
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
