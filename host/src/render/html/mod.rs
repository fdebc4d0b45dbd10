//! A run as one HTML page that needs no network and runs no script.

mod graph;
pub mod markdown;
mod rounds;
#[cfg(test)]
mod tests;
mod timeline;

use std::time::{Duration, UNIX_EPOCH};

use minijinja::value::Serde;
use minijinja::{Environment, Value, context};

use crate::clock::format_millis;
use crate::model::RunView;
use crate::workflow::panel::BY_WORDS;

/// `run` should have its steps' prompts and answers.
pub fn page(run: &RunView) -> Result<String, minijinja::Error> {
    let mut templates = Environment::new();
    templates.add_template("page.html", include_str!("page.html"))?;
    templates.add_template("result.html", include_str!("result.html"))?;
    templates.add_template("step.html", include_str!("step.html"))?;
    templates.add_filter("markdown", |text: &str| Value::from_safe_string(markdown::to_html(text)));
    templates.add_filter("spoken", format_millis);
    templates.add_test("web_address", |url: &str| markdown::is_web_address(url));

    let layers = graph::layers(&run.steps);
    let started = UNIX_EPOCH + Duration::from_millis(run.created_at);
    templates.get_template("page.html")?.render(context! {
        run => Value::from(Serde(run)),
        graph => Value::from(Serde(graph::draw(&run.steps, &layers))),
        layers => Value::from(Serde(&layers)),
        timeline => Value::from(Serde(timeline::bars(&run.steps))),
        rounds => Value::from(Serde(rounds::of(run))),
        started => humantime::format_rfc3339_seconds(started).to_string().replace('T', " ").replace('Z', " UTC"),
        by_words => BY_WORDS,
        receipt => run.receipt.as_ref().map(|receipt| receipt.line()).unwrap_or_default(),
        style => Value::from_safe_string([include_str!("page.css"), include_str!("prose.css")].concat()),
    })
}
