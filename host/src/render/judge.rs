//! A judge's entries, and the line that says who judged.

use super::lines;
use super::nesting::nested;
use crate::model::{RunView, StepState};
use crate::workflow::judge::{JudgeReport, VerifiedPoint};

/// A bullet's text, over its quotes.
pub fn entry(VerifiedPoint { detail, quotes, .. }: &VerifiedPoint) -> String {
    let quotes = quotes.iter().map(|quote| {
        format!("- {}: “{}”", quote.step, Vec::from_iter(quote.text.split_whitespace()).join(" "))
    });
    lines([nested(detail)].into_iter().chain(quotes))
}

/// Empty unless a judge answered.
pub fn credit(run: &RunView, title: &str, judge: Option<&JudgeReport>) -> String {
    let Some(JudgeReport { step, provider: Some(provider), state: StepState::Done, dropped }) = judge else {
        return String::new();
    };
    let is_author = run.steps.iter().any(|step| step.provider_used.as_ref() == Some(provider));
    let author = if is_author { ", which also answered" } else { "" };
    let dropped = match dropped {
        0 => String::new(),
        count => format!(" The answers did not bear out {count} of its points, which are left out."),
    };
    format!("{title}: {provider}{author} (`tabcouncil show {} {step}`).{dropped}", run.number)
}
