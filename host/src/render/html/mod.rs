//! A run as one HTML page that needs no network and runs no script.

mod graph;
pub mod markdown;
mod outputs;
mod rounds;
#[cfg(test)]
mod tests;
mod timeline;

use std::collections::HashSet;
use std::time::{Duration, UNIX_EPOCH};

use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use serde_json::json;

use super::{Focus, answer, panel, steps};
use crate::clock::format_millis;
use crate::input::is_chinese;
use crate::model::{Outcome, RunKind, RunView, StepView};
use crate::workflow::panel::{BY_WORDS, Finding, Issue};

/// `run` should have its steps' prompts and answers.
pub fn page(run: &RunView) -> Result<String, minijinja::Error> {
    let mut templates = Environment::new();
    templates.add_template("page.html", include_str!("page.html"))?;
    templates.add_template("result.html", include_str!("result.html"))?;
    templates.add_template("step.html", include_str!("step.html"))?;
    templates.add_filter("markdown", |text: &str| Value::from_safe_string(markdown::to_html(text)));
    templates.add_filter("place", |finding: Value| {
        let finding = serde_json::from_value::<Finding>(json!(finding));
        finding.ok().and_then(|finding| finding.place()).unwrap_or_default()
    });
    templates.add_filter("spoken", format_millis);
    templates.add_test("chinese", |text: &str| is_chinese(text));
    templates.add_test("web_address", |url: &str| markdown::is_web_address(url));

    let layers = graph::layers(&run.steps);
    let started = UNIX_EPOCH + Duration::from_millis(run.created_at);
    templates.get_template("page.html")?.render(context! {
        run => Value::from(Serde(run)),
        graph => Value::from(Serde(graph::draw(&run.steps, &layers))),
        layers => Value::from(Serde(&layers)),
        timeline => Value::from(Serde(timeline::bars(&run.steps))),
        results => Value::from(Serde(result_indexes(run))),
        standings => Value::from(Serde(Vec::from_iter(run.steps.iter().map(steps::standing)))),
        failures => Value::from(Serde(Vec::from_iter(run.steps.iter().map(failures)))),
        outputs => Value::from(Serde(outputs::of(&run.steps))),
        issues => Value::from(Serde(issues(run))),
        rounds => Value::from(Serde(rounds::of(run))),
        started => humantime::format_rfc3339_seconds(started).to_string().replace('T', " ").replace('Z', " UTC"),
        by_words => BY_WORDS,
        receipt => run.receipt.as_ref().map(|receipt| receipt.line()).unwrap_or_default(),
        style => Value::from_safe_string([include_str!("page.css"), include_str!("prose.css")].concat()),
    })
}

/// The steps that are shown first, as the result. A council shows its members in their own place.
fn result_indexes(run: &RunView) -> Vec<usize> {
    let steps = if run.kind == RunKind::Council { Vec::new() } else { answer::result_steps(run, Focus::Run) };
    let ids: HashSet<&String> = steps.iter().map(|step| &step.id).collect();
    (0..run.steps.len()).filter(|index| ids.contains(&run.steps[*index].id)).collect()
}

fn failures(step: &StepView) -> Vec<String> {
    step.attempts.iter().filter(|attempt| attempt.outcome != Outcome::Answered).map(steps::failure).collect()
}

/// A panel's issues: those that several raised, and those that one alone found critical.
fn issues(run: &RunView) -> (Vec<Issue>, Vec<Issue>) {
    let issues = panel::result(run).map(|panel| panel.issues).unwrap_or_default();
    let grave = issues.into_iter().filter(|issue| issue.is_raised_by_several() || issue.is_critical());
    grave.partition(Issue::is_raised_by_several)
}
