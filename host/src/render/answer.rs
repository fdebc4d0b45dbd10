//! `--answer`: a run's final answer, exactly as it was written and with nothing round it.

use super::{Focus, panel, plan, refine, task};
use crate::model::{RunKind, RunView, StepView};
use crate::workflow::council::CouncilResult;
use crate::workflow::task::TaskStatus;

/// The steps whose answers are printed as the result. A verdict, a panel's issues and a draft are no step's.
pub fn result_steps(run: &RunView, focus: Focus) -> Vec<&StepView> {
    let newest = run.steps.last();
    match run.kind {
        _ if focus.is_on_newest_step(run) => Vec::from_iter(newest),
        RunKind::Task => Vec::from_iter(task::last_work(run)),
        RunKind::Council => match &council(run).members[..] {
            [only] => run.steps.iter().filter(|step| step.id == *only).collect(),
            _ => Vec::new(),
        },
        RunKind::Panel | RunKind::Refine => Vec::new(),
        _ => plan::final_steps(run),
    }
}

pub fn final_answer(run: &RunView, focus: Focus) -> Option<String> {
    let of_steps = || joined(&result_steps(run, focus));
    match run.kind {
        _ if run.state.is_active() && focus != Focus::Step => None,
        _ if focus.is_on_newest_step(run) => of_steps(),
        RunKind::Council => council(run).verdict.or_else(of_steps),
        RunKind::Panel => {
            panel::result(run).filter(|panel| panel.has_review()).map(|it| panel::findings(&it, usize::MAX))
        }
        RunKind::Refine => refine::passed_draft(run),
        RunKind::Task => (task::result(run))
            .filter(|result| matches!(result.status, TaskStatus::Done | TaskStatus::DoneWithConcerns))
            .and_then(|result| result.answer),
        _ => of_steps(),
    }
}

/// What a reader of the bare answer must not miss.
pub fn caveats(run: &RunView) -> Vec<String> {
    let count =
        |lists: &[&str]| lists.iter().filter_map(|list| run.result[*list].as_array()).flatten().count();
    let show = format!("`tabcouncil show {}`", run.number);
    let concerns = task::result(run).filter(|result| result.status == TaskStatus::DoneWithConcerns);
    let caveats = [
        (count(&["disputes", "conflicts", "gaps"]) > 0)
            .then(|| format!("The judge found points to check, which {show} lists.")),
        (count(&["dissent"]) > 0).then(|| format!("There is dissent, which {show} lists.")),
        concerns.and_then(|result| result.detail).map(|detail| format!("Concerns: {detail}")),
    ];
    caveats.into_iter().flatten().chain(council_limits(run)).collect()
}

fn council_limits(run: &RunView) -> Vec<String> {
    if run.kind == RunKind::Council { council(run).limits } else { Vec::new() }
}

fn council(run: &RunView) -> CouncilResult {
    serde_json::from_value(run.result.clone()).unwrap_or_default()
}

/// Several answers each stand under their step's name, and one that is lacking keeps its place.
fn joined(steps: &[&StepView]) -> Option<String> {
    if let [only] = steps {
        return only.answer.clone();
    }
    let part =
        |step: &&StepView| format!("# {}\n\n{}", step.id, step.answer.as_deref().unwrap_or("(no answer)"));
    steps.iter().any(|step| step.answer.is_some()).then(|| super::paragraphs(steps.iter().map(part)))
}
