//! Places each attempt on one time axis.

use serde::Serialize;

use crate::model::{Attempt, StepView};

/// A longer pause, such as a wait for a reply, is drawn this long, or it would squeeze the attempts to nothing.
const LONGEST_PAUSE_MS: u64 = 10_000;

#[derive(Serialize)]
pub(super) struct Bar<'a> {
    step: usize,
    attempt: &'a Attempt,
    is_fallback: bool,
    /// The pause before it, if that was shortened.
    pause_ms: Option<u64>,
    /// In percent of the axis.
    left: f64,
    width: f64,
}

pub(super) fn bars(steps: &[StepView]) -> Vec<Bar<'_>> {
    let mut bars = Vec::new();
    for (step, view) in steps.iter().enumerate() {
        for attempt in &view.attempts {
            let is_fallback = attempt.provider != view.attempts[0].provider;
            bars.push(Bar {
                step,
                attempt,
                is_fallback,
                pause_ms: None,
                left: 0.0,
                width: attempt.ms as f64,
            });
        }
    }
    bars.sort_by_key(|bar| bar.attempt.started_at);
    let mut end = bars.first().map_or(0, |bar| bar.attempt.started_at);
    let mut left_out = end;
    for bar in &mut bars {
        let pause = bar.attempt.started_at.saturating_sub(end);
        bar.pause_ms = Some(pause).filter(|pause| *pause > LONGEST_PAUSE_MS);
        left_out += pause.saturating_sub(LONGEST_PAUSE_MS);
        bar.left = (bar.attempt.started_at - left_out) as f64;
        end = end.max(bar.attempt.started_at + bar.attempt.ms);
    }
    let percent = |ms: f64| (ms * 10_000.0 / (end - left_out).max(1) as f64).round() / 100.0;
    for bar in &mut bars {
        (bar.left, bar.width) = (percent(bar.left), percent(bar.width));
    }
    bars
}
