//! One step as text: who answered, how far it can be trusted, and what went wrong on the way.

use super::{lines, paragraphs};
use crate::clock::format_millis;
use crate::model::{Attempt, Outcome, RunView, StepView, Trust};

/// `research (researcher) · qwen, in place of kimi · DEGRADED`
pub fn heading(step: &StepView) -> String {
    let role = step.role.as_ref().filter(|role| **role != step.id);
    let name = role.map_or_else(|| step.id.clone(), |role| format!("{} ({role})", step.id));
    let provider = match (&step.provider_used, &step.primary_intended) {
        (Some(used), Some(intended)) if used != intended => Some(format!("{used}, in place of {intended}")),
        (used, _) => used.clone(),
    };
    let standing = step.trust.map_or_else(|| step.state.to_string(), |trust| trust.to_string());
    [Some(name), provider, Some(standing)].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn attempt_line(attempt: &Attempt) -> String {
    let Attempt { provider, outcome, sent, ms, .. } = attempt;
    let element = attempt.element.map(|part| format!(" ({part})")).unwrap_or_default();
    let detail = attempt.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
    format!("- {provider}: {outcome}{element}, sent: {sent}, after {}{detail}", format_millis(*ms))
}

/// Empty when all went as planned.
pub fn remarks(run: &RunView, step: &StepView) -> String {
    let failures =
        step.attempts.iter().filter(|attempt| attempt.outcome != Outcome::Answered).map(attempt_line);
    let missing = step.missing_inputs.iter().map(|input| format!("- missing input: {input} gave no answer"));
    let healed =
        step.healed.then(|| "- healed: the page has changed, and its parts were found by behaviour".into());
    let notes = step.notes.iter().map(|note| format!("- {note}"));
    let partial =
        step.partial.as_ref().filter(|_| step.answer.is_none()).map(|_| {
            format!("- partial text, which is no answer: `tabcouncil show {} {}`", run.number, step.id)
        });
    lines(failures.chain(missing).chain(healed).chain(notes).chain(partial))
}

fn sources(step: &StepView) -> String {
    lines(step.sources.iter().map(|source| format!("- source: {} <{}>", source.title, source.url)))
}

pub fn section(run: &RunView, step: &StepView) -> String {
    let answer = step.answer.clone().unwrap_or_default();
    paragraphs([format!("## {}", heading(step)), remarks(run, step), answer, sources(step)])
}

/// What goes beside an answer that is printed bare.
pub fn aside(run: &RunView, step: &StepView) -> String {
    let degraded = (step.trust == Some(Trust::Degraded)).then(|| heading(step));
    lines([degraded.unwrap_or_default(), remarks(run, step), sources(step)])
}

/// A line for each step, and more for those with trouble.
pub fn overview(run: &RunView) -> String {
    overview_of(run, &run.steps)
}

pub fn overview_of<'a>(run: &RunView, steps: impl IntoIterator<Item = &'a StepView>) -> String {
    lines(steps.into_iter().flat_map(|step| {
        let remarks = remarks(run, step).lines().map(|line| format!("  {line}")).collect::<Vec<_>>();
        [format!("- {}", heading(step)), lines(remarks)]
    }))
}

/// All that is known of a step.
pub fn step_in_full(step: &StepView) -> String {
    let fact = |name: &str, value: &Option<String>| value.as_ref().map(|value| format!("- {name}: {value}"));
    let attempts =
        step.attempts.iter().map(|attempt| format!("{} [{}]", attempt_line(attempt), attempt.plugin));
    let notes = step.notes.iter().map(|note| format!("- {note}"));
    let facts = attempts.chain(notes).chain(fact("model", &step.model)).chain(fact("chat", &step.url));
    let part = |name: &str, text: &Option<String>| text.as_ref().map(|text| format!("### {name}\n\n{text}"));
    let partial = part("Partial text (not an answer)", &step.partial);
    let parts = [part("Reasoning", &step.reasoning), part("Answer", &step.answer), partial];
    let opening = [format!("## {}", heading(step)), lines(facts)];
    paragraphs(opening.into_iter().chain(parts.into_iter().flatten()).chain([sources(step)]))
}
