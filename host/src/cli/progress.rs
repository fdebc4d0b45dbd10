//! Progress on standard error: a live line for each step on a terminal, with its text where that is wanted, and plain
//! lines in a pipe.

use std::collections::HashMap;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::live::{self, InlineView};
use super::terminal;
use crate::model::{Progress, RunState, StepState};
use crate::request::Context;
use crate::service::Event;

/// A large plan can have hundreds of steps waiting for a provider.
const MOST_LIVE_LINES: usize = 12;

pub struct ProgressDisplay {
    screen: MultiProgress,
    steps: HashMap<String, ProgressBar>,
    /// Takes the place of `steps`.
    with_text: Option<InlineView>,
    /// Leaves out what went as planned.
    is_brief: bool,
}

impl ProgressDisplay {
    pub fn new() -> Self {
        Self { screen: MultiProgress::new(), steps: HashMap::new(), with_text: None, is_brief: false }
    }

    /// Also shows the answers as they are written, if the result is for a terminal.
    pub fn with_text(context: &Context) -> Self {
        let mut display = Self::new();
        display.with_text = live::is_wanted(context).then(|| InlineView::open(&context.home)).flatten();
        display
    }

    pub fn brief(mut self) -> Self {
        self.is_brief = true;
        self
    }

    pub fn line(&self, text: &str) {
        self.screen.suspend(|| terminal::say(text));
    }

    pub fn show(&mut self, event: Event) {
        if let (Event::Accepted(run), Some(view)) = (&event, &mut self.with_text) {
            view.show_text_of(run.number);
        }
        match event {
            Event::Accepted(run) if run.state == RunState::Queued => {
                self.line(&format!("run {} {} is queued", run.number, run.run_id));
            }
            Event::Accepted(_) if self.is_brief => {}
            Event::Accepted(run) => self.line(&format!("run {} {}", run.number, run.run_id)),
            Event::Progress(progress) => self.progress(progress),
            Event::ClientRequest(_) | Event::Notice(_) | Event::LiveText(_) => {}
        }
        self.with_text.iter().for_each(InlineView::draw);
    }

    fn progress(&mut self, Progress { step, state, text, passing }: Progress) {
        let Some(step) = step else { return self.line(&text) };
        match &self.with_text {
            Some(view) if state == StepState::Running => return view.set_status(&step, &text),
            Some(view) => view.end_step(&step),
            None if state == StepState::Running && !self.screen.is_hidden() => {
                return self.update_live_line(step, &text);
            }
            None => {}
        }
        if let Some(finished) = self.steps.remove(&step) {
            finished.finish_and_clear();
        }
        if !passing && !self.is_brief {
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
