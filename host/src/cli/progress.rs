//! Progress on standard error: a live line for each step on a terminal, and plain lines in a pipe.

use std::collections::HashMap;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::terminal;
use crate::model::{Progress, RunState, StepState};
use crate::service::Event;

/// A large plan can have hundreds of steps waiting for a provider.
const MOST_LIVE_LINES: usize = 12;

pub struct ProgressDisplay {
    screen: MultiProgress,
    steps: HashMap<String, ProgressBar>,
}

impl ProgressDisplay {
    pub fn new() -> Self {
        Self { screen: MultiProgress::new(), steps: HashMap::new() }
    }

    pub fn line(&self, text: &str) {
        self.screen.suspend(|| terminal::say(text));
    }

    pub fn show(&mut self, event: Event) {
        match event {
            Event::Accepted(run) if run.state == RunState::Queued => {
                self.line(&format!("run {} {} is queued", run.number, run.run_id));
            }
            Event::Accepted(run) => self.line(&format!("run {} {}", run.number, run.run_id)),
            Event::Progress(progress) => self.progress(progress),
            Event::ClientRequest(_) | Event::Notice(_) => {}
        }
    }

    fn progress(&mut self, Progress { step, state, text, passing }: Progress) {
        let Some(step) = step else { return self.line(&text) };
        if state == StepState::Running && !self.screen.is_hidden() {
            return self.update_live_line(step, &text);
        }
        if let Some(finished) = self.steps.remove(&step) {
            finished.finish_and_clear();
        }
        if !passing {
            self.line(&format!("[{step}] {text}"));
        }
    }

    fn update_live_line(&mut self, step: String, text: &str) {
        if !self.steps.contains_key(&step) && self.steps.len() >= MOST_LIVE_LINES {
            return;
        }
        let message = terminal::escape_controls(&format!("[{step}] {text}")).replace('\n', " ");
        let line = self.steps.entry(step).or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner:.cyan} {wide_msg} {elapsed:.dim}");
            let line =
                self.screen.add(ProgressBar::new_spinner().with_style(style.expect("the template is valid")));
            // Fast enough for the spinner to look smooth.
            line.enable_steady_tick(Duration::from_millis(120));
            line
        });
        line.set_message(message);
    }
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        self.steps.values().for_each(ProgressBar::finish_and_clear);
    }
}
