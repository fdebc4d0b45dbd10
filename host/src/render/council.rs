//! The body of a council's report: the verdict, the dissent, and then the answers.

use super::nesting::section;
use super::{bullets, judge, listed, paragraphs, steps};
use crate::model::{RunView, StepView};
use crate::workflow::council::CouncilResult;

pub fn body(run: &RunView) -> String {
    let council: CouncilResult = serde_json::from_value(run.result.clone()).unwrap_or_default();
    let (answers, others): (Vec<_>, Vec<_>) = run.steps.iter().partition(|step| is_printed(run, step));
    let others = match steps::overview_of(run, others) {
        overview if overview.is_empty() => overview,
        overview => {
            format!("## Other steps\n\n{overview}\n\nFor one in full: tabcouncil show {} STEP", run.number)
        }
    };
    // Every member has the same role, so naming it says nothing.
    let answers =
        answers.into_iter().map(|step| steps::section(run, &StepView { role: None, ..step.clone() }));
    paragraphs([opening(run, &council)].into_iter().chain(answers).chain([others]))
}

/// Whether the body has the step's answer, as it does for the members of the latest round.
pub fn is_printed(run: &RunView, step: &StepView) -> bool {
    let members = run.result["members"].as_array().filter(|members| !members.is_empty());
    members.is_none_or(|members| members.iter().any(|member| *member == step.id.as_str()))
}

fn opening(run: &RunView, council: &CouncilResult) -> String {
    let Some(verdict) = &council.verdict else { return paragraphs(&council.limits) };
    let unweighed =
        council.unweighed.iter().map(|step| format!("{step}: the chair did not quote it, so read it below"));
    let dissent = match listed("Dissent", council.dissent.iter().map(judge::entry)) {
        none if none.is_empty() => "## Dissent\n\nThe chair reported none that the answers bear out.".into(),
        dissent => dissent,
    };
    paragraphs([
        section("Verdict", verdict),
        dissent,
        listed("Unweighed", unweighed),
        listed("Agreements", council.agreements.iter().map(judge::entry)),
        judge::credit(run, "Chair", council.judge.as_ref()),
        bullets(council.limits.iter().map(|limit| format!("Limit: {limit}"))),
    ])
}
