//! One step as text: who answered, whether that went as planned, and what went wrong on the way.

use super::nesting::{self, nested};
use super::{lines, paragraphs};
use crate::clock::format_millis;
use crate::input::shell_word;
use crate::model::{Attempt, Outcome, Output, RunView, Sent, StepState, StepView, Trust};

/// `research (researcher) · qwen, in place of kimi · fell back`
pub fn heading(step: &StepView) -> String {
    let role = step.role.as_ref().filter(|role| **role != step.id);
    let name = role.map_or_else(|| step.id.clone(), |role| format!("{} ({role})", step.id));
    let provider = match (&step.provider_used, replaced_provider(step)) {
        (Some(used), Some(intended)) => Some(format!("{used}, in place of {intended}")),
        // A council's steps are named after their sites.
        (used, _) => used.clone().filter(|used| *used != step.id),
    };
    [Some(name), provider, Some(standing(step))].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn replaced_provider(step: &StepView) -> Option<&String> {
    step.primary_intended.as_ref().filter(|intended| step.provider_used.as_ref() != Some(*intended))
}

/// A step's `trust` in words. It tells how the answer came, and never whether it is true.
pub fn standing(step: &StepView) -> String {
    match (step.trust, step.state) {
        (Some(Trust::Full), _) => "answered as planned".into(),
        (Some(Trust::Degraded), _) => departures_from_plan(step),
        (Some(Trust::Missing), _) => "no answer".into(),
        (None, StepState::Pending) => "not started".into(),
        (None, state) => state.to_string(),
    }
}

fn departures_from_plan(step: &StepView) -> String {
    let causes = [
        (replaced_provider(step).is_some(), "fell back"),
        (!step.missing_inputs.is_empty(), "lacked an input"),
        (step.healed, "read from a changed page"),
    ];
    match Vec::from_iter(causes.iter().filter(|(applies, _)| *applies).map(|(_, words)| *words))[..] {
        // Its end was only presumed, or the person accepted it with a part unread.
        [] => "may be incomplete".into(),
        ref causes => causes.join(", "),
    }
}

/// What an attempt came to. The outcome keeps its name, by which the manual lists its remedy.
pub fn failure(attempt: &Attempt) -> String {
    let Attempt { provider, outcome, .. } = attempt;
    let detail = attempt.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
    let sent = match attempt.sent {
        Sent::Yes => "after the prompt was sent",
        Sent::No => "nothing was sent",
        Sent::Unknown => "the prompt may have been sent",
    };
    let element = attempt.element.map(|part| format!(" at its {part}")).unwrap_or_default();
    format!("{provider}: {outcome}{element} ({sent}){detail}")
}

/// Empty when all went as planned.
pub fn remarks(run: &RunView, step: &StepView) -> String {
    let failures = step.attempts.iter().filter(|attempt| attempt.outcome != Outcome::Answered).map(failure);
    let missing =
        step.missing_inputs.iter().map(|input| format!("it ran without {input}, which gave no answer"));
    let healed =
        step.healed.then(|| "the site's page has changed, so its parts were found by their behaviour".into());
    let partial = (step.partial.as_ref().filter(|_| step.answer.is_none())).map(|_| {
        format!(
            "`tabcouncil show {} {}` has the text so far, which is no answer",
            run.number,
            shell_word(&step.id)
        )
    });
    super::bullets(failures.chain(missing).chain(healed).chain(step.notes.iter().cloned()).chain(partial))
}

/// What came with the answer: its documents, images and files, and the pages that it cites.
pub fn enclosures(step: &StepView) -> String {
    let sources = step.sources.iter().map(|source| format!("- source: {} <{}>", source.title, source.url));
    lines(step.outputs.iter().map(output).chain(sources))
}

fn output(Output { kind, title, path }: &Output) -> String {
    let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
    match title.is_empty() || path.as_os_str() == title.as_str() {
        true => format!("- {kind}: {}", path.display()),
        false => format!("- {kind}: {title} ({})", path.display()),
    }
}

pub fn section(run: &RunView, step: &StepView) -> String {
    labelled_section(run, step, "")
}

/// For a step whose answer is the run's result, or a part of it.
pub fn result_section(run: &RunView, step: &StepView) -> String {
    labelled_section(run, step, "Result: ")
}

fn labelled_section(run: &RunView, step: &StepView, label: &str) -> String {
    let answer = step.answer.as_deref().map(nested).unwrap_or_default();
    let about = lines([enclosures(step), remarks(run, step)]);
    // Without a line between them, ours would pass for more items of an answer that ends in a list.
    let lead_in = if answer.is_empty() || about.is_empty() { "" } else { "About this answer:" };
    paragraphs([format!("## {label}{}", heading(step)), answer, lines([lead_in.into(), about])])
}

/// What goes beside an answer that is printed bare.
pub fn aside(run: &RunView, step: &StepView) -> String {
    let degraded = (step.trust == Some(Trust::Degraded)).then(|| heading(step));
    lines([degraded.unwrap_or_default(), remarks(run, step), enclosures(step)])
}

/// A line for each step, and more for those with trouble or outputs.
pub fn overview(run: &RunView) -> String {
    overview_of(run, &run.steps)
}

pub fn overview_of<'a>(run: &RunView, steps: impl IntoIterator<Item = &'a StepView>) -> String {
    let entry = |step| lines([heading(step), remarks(run, step), lines(step.outputs.iter().map(output))]);
    super::bullets(steps.into_iter().map(entry))
}

/// All that is known of a step.
pub fn step_in_full(step: &StepView) -> String {
    let fact = |name: &str, value: &Option<String>| value.as_ref().map(|value| format!("{name}: {value}"));
    let attempts = step.attempts.iter().map(|attempt| {
        let ending = match attempt.outcome {
            Outcome::Answered => format!("{}: answered", attempt.provider),
            _ => failure(attempt),
        };
        format!("{ending} [{}, plugin {}]", format_millis(attempt.ms), attempt.plugin)
    });
    let modes = Some(step.modes.join(", ")).filter(|modes| !modes.is_empty());
    let facts = attempts
        .chain(step.notes.iter().cloned())
        .chain(fact("model", &step.model))
        .chain(fact("modes", &modes))
        .chain(fact("chat", &step.url));
    let part =
        |name: &str, text: &Option<String>| nesting::section(name, text.as_deref().unwrap_or_default());
    paragraphs([
        heading(step),
        part("Answer", &step.answer),
        part("Partial text (not an answer)", &step.partial),
        part("Reasoning", &step.reasoning),
        nesting::section("About this step", &lines([enclosures(step), super::bullets(facts)])),
    ])
}

/// Whether it did not go as planned, or brought more than text.
pub fn is_remarkable(step: &StepView) -> bool {
    step.trust.is_some_and(|trust| trust != Trust::Full) || !step.outputs.is_empty()
}
