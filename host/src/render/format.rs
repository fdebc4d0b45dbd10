//! A run in a [`Format`] that is meant for another program. Standard output gets that alone, or nothing.

use super::{Focus, Text, answer, comment, headline, lines, needs, panel, receipt, sarif, steps, warnings};
use crate::model::{RunKind, RunState, RunView, UserError};
use crate::request::Format;

/// `result` is empty if the run has nothing to give in that format.
pub fn formatted(run: &RunView, focus: Focus, format: Format) -> Result<Text, UserError> {
    if matches!(format, Format::Markdown | Format::Sarif) && run.kind != RunKind::Panel {
        let RunView { number, kind, .. } = run;
        return Err(UserError::usage(
            format!("--output is for a panel's review, and run {number} ({kind}) is no panel"),
            format!("`tabcouncil report {number} --out FILE.md` writes any run as Markdown"),
        ));
    }
    let review = || panel::result(run).filter(|panel| panel.has_review() && !run.state.is_active());
    let result = match format {
        Format::Report => return Ok(super::run(run, focus)),
        Format::Answer => answer::final_answer(run, focus),
        Format::Markdown => review().map(|panel| comment::comment(run, &panel)),
        Format::Sarif => review().map(|panel| format!("{:#}", sarif::log(run, &panel))),
    };
    let is_complete = run.steps.iter().all(|step| step.provider_used.is_some());
    let is_plain_success = result.is_some() && run.state == RunState::Done && is_complete;
    let remarks = match answer::result_steps(run, focus)[..] {
        [step] if is_plain_success || focus.is_on_newest_step(run) => steps::aside(run, step),
        _ => steps::overview_of(run, run.steps.iter().filter(|step| steps::is_remarkable(step))),
    };
    let lack = match (&result, run.state) {
        (None, RunState::Done | RunState::Waiting) => {
            format!("It has no final answer. `tabcouncil show {}` prints what there is.", run.number)
        }
        _ => String::new(),
    };
    let opening = if is_plain_success { String::new() } else { headline(run) };
    let caveats = lines(answer::caveats(run));
    let closing = [warnings(run), needs(run), receipt(run).unwrap_or_default()];
    let aside = lines([opening, lack, caveats, remarks].into_iter().chain(closing));
    Ok(Text { result: result.unwrap_or_default(), aside })
}
