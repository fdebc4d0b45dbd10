//! A run as one Markdown document: its report, with the answers that the text leaves to `show`.

use super::sharing::file_name;
use super::{answer, body, headline, inert, listed, panel, paragraphs, receipt, steps, task};
use crate::input::fenced;
use crate::model::{RunKind, RunView, StepView};

/// `run` should have its steps' answers, and the prompts that are to be shown.
pub fn markdown(run: &RunView) -> String {
    // Its reader may be on another machine, so an output has only its name.
    let mut run = run.clone();
    for output in run.steps.iter_mut().flat_map(|step| &mut step.outputs) {
        output.path = file_name(&output.path).into();
    }
    let run = &run;
    let prompts = run
        .steps
        .iter()
        .filter_map(|step| Some(format!("## Prompt: {}\n\n{}", step.id, fenced(step.prompt.as_ref()?))));
    let opening = [format!("# {}", inert::text(&run.title)), headline(run), report(run)];
    let closing = [
        listed("Warnings", &run.warnings),
        "---\n\nThe answers were written by AI chat sites, and can be wrong.".into(),
        receipt(run).map(|line| fenced(&line)).unwrap_or_default(),
    ];
    inert::document(&paragraphs(opening.into_iter().chain(prompts).chain(closing))) + "\n"
}

fn report(run: &RunView) -> String {
    let sections = |keep: &dyn Fn(&StepView) -> bool| {
        paragraphs(run.steps.iter().filter(|step| keep(step)).map(|step| steps::section(run, step)))
    };
    match run.kind {
        RunKind::Ask => {
            let newest = answer::result_steps(run, super::Focus::Run);
            let earlier = sections(&|step| newest.iter().all(|result| result.id != step.id));
            paragraphs(newest.iter().map(|step| steps::result_section(run, step)).chain([earlier]))
        }
        RunKind::Panel => paragraphs([
            panel::result(run).map(|panel| panel::findings(&panel, usize::MAX)).unwrap_or_default(),
            panel::reviewers(run),
            sections(&StepView::is_follow_up),
        ]),
        RunKind::Refine => paragraphs([body(run), sections(&|step| step.answer.is_some())]),
        RunKind::Task => {
            let shown = task::last_work(run).map(|step| &step.id);
            paragraphs([
                task::task_work(run),
                sections(&|step| step.answer.is_some() && Some(&step.id) != shown),
            ])
        }
        RunKind::Council => paragraphs([
            body(run),
            sections(&|step| step.answer.is_some() && !super::council::is_printed(run, step)),
        ]),
        // A path such as `src/__init__.py` is not Markdown.
        RunKind::Each => paragraphs(run.steps.iter().map(|step| {
            let [path, literal] = [&step.id, &inert::text(&step.id)].map(|name| format!("## {name}"));
            steps::section(run, step).replacen(&path, &literal, 1)
        })),
        _ => body(run),
    }
}
