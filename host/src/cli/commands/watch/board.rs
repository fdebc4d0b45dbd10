//! What `watch` knows of a run, and which part of it the person is looking at.

use std::time::Instant;

use indexmap::{IndexMap, IndexSet};

use super::feed::Update;
use crate::cli::live::MarkdownRows;
use crate::clock::format_millis;
use crate::model::{Progress, RunKind, RunState, RunView, StepState, StepView};
use crate::render::{self, Focus};

/// The name of the pane with the run's result.
const RESULT: &str = "the result";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum PaneContent {
    /// What the site has written so far, if anything.
    #[default]
    Live,
    Requested,
    /// What is stored for a step that has ended.
    Final,
}

/// A step, or the run's result.
#[derive(Default)]
pub struct Pane {
    pub state: StepState,
    pub provider: Option<String>,
    pub status: String,
    pub text: MarkdownRows,
    /// The first row that is shown. None keeps the end in view.
    pub top: Option<usize>,
    /// The `top` that shows the end, and the rows in view, as last drawn.
    pub last_top: usize,
    pub height: usize,
    content: PaneContent,
}

pub struct Board {
    pub run: RunView,
    pub panes: IndexMap<String, Pane>,
    /// None until the person chooses, and meanwhile the choice follows the work.
    chosen: Option<String>,
    /// The chosen pane has the screen to itself.
    pub is_open: bool,
    pub asks_to_stop: bool,
    pub remark: Option<String>,
    pub opened_at: Instant,
    /// How many panes there is room for, as last drawn.
    pub columns: usize,
}

impl Board {
    pub fn new(run: RunView) -> Self {
        let mut board = Self {
            run: run.clone(),
            panes: IndexMap::new(),
            chosen: None,
            is_open: false,
            asks_to_stop: false,
            remark: None,
            opened_at: Instant::now(),
            columns: 1,
        };
        board.set_run(run);
        board
    }

    pub fn apply(&mut self, update: Update) {
        match update {
            Update::Summary(run) => self.set_run(*run),
            Update::Restarted => {
                self.panes.clear();
                self.remark = None;
                self.panes.extend(self.run.steps.iter().map(|step| (step.id.clone(), Pane::default())));
            }
            Update::Ended(run) => {
                (self.remark, self.asks_to_stop) = (None, false);
                self.show_result(&run);
                self.set_run(*run);
            }
            Update::Step(step) => self.set_answer(&step),
            Update::Progress(Progress { step: None, text, .. }) => self.remark = Some(text),
            Update::Progress(Progress { step: Some(id), state, text, .. }) => {
                let pane = self.panes.entry(id).or_default();
                pane.set_state(state);
                let own = pane.provider.as_ref().and_then(|name| text.strip_prefix(&format!("{name}: ")));
                pane.status = own.unwrap_or(&text).into();
            }
            Update::Text(text) => {
                let pane = self.panes.entry(text.step.clone()).or_default();
                if pane.state == StepState::Pending {
                    pane.set_state(StepState::Running);
                }
                if pane.content == PaneContent::Live {
                    pane.text.apply(&text);
                    pane.provider = text.provider;
                }
            }
            Update::Remark(remark) => self.remark = Some(remark),
        }
    }

    fn set_run(&mut self, run: RunView) {
        for step in &run.steps {
            let is_new = !self.panes.contains_key(&step.id);
            let pane = self.panes.entry(step.id.clone()).or_default();
            // While the run is at work, its progress is newer than a summary.
            if is_new || !pane.has_ended() || !run.state.is_active() {
                pane.describe(step);
            }
        }
        self.run = run;
    }

    fn show_result(&mut self, run: &RunView) {
        // An `ask` has nothing to add to its step, but for the remedy after a failure.
        if run.kind == RunKind::Ask && run.state != RunState::Failed {
            return;
        }
        let text = render::run(run, Focus::Run);
        let text = render::paragraphs([text.result, text.aside]);
        let text = MarkdownRows::new(text.replace(&render::receipt(run).unwrap_or_default(), ""));
        let state = match run.state {
            RunState::Failed | RunState::Expired => StepState::Failed,
            RunState::Cancelled => StepState::Cancelled,
            _ => StepState::Done,
        };
        let result = Pane { state, text, top: Some(0), content: PaneContent::Final, ..Pane::default() };
        self.panes.shift_insert(0, RESULT.into(), result);
    }

    fn set_answer(&mut self, step: &StepView) {
        let Some(pane) = self.panes.get_mut(&step.id) else { return };
        if pane.content != PaneContent::Requested {
            return;
        }
        pane.describe(step);
        // An answer that nobody saw being written is read from its start.
        if pane.text.is_empty() {
            pane.top = Some(0);
        }
        pane.text = MarkdownRows::new(step.answer.clone().unwrap_or_else(|| render::step_in_full(step)));
        pane.content = PaneContent::Final;
    }

    /// The steps in view that have ended, and whose answers have yet to be asked for.
    pub fn take_wanted_steps(&mut self) -> Vec<String> {
        let wanted = self.in_view().into_iter().filter_map(|index| {
            let (id, pane) = self.panes.get_index_mut(index)?;
            (pane.has_ended() && pane.content == PaneContent::Live).then(|| {
                pane.content = PaneContent::Requested;
                id.clone()
            })
        });
        wanted.collect()
    }

    pub fn selected(&self) -> usize {
        let find = |id: &str| self.panes.get_index_of(id);
        (self.chosen.as_deref().and_then(find))
            .or_else(|| self.panes.values().position(|pane| pane.state == StepState::Running))
            .or_else(|| find(RESULT))
            .or_else(|| self.panes.values().rposition(Pane::has_ended))
            .unwrap_or(0)
    }

    pub fn select(&mut self, index: usize) {
        if let Some((id, _)) = self.panes.get_index(index) {
            self.chosen = Some(id.clone());
        }
    }

    /// The panes to show side by side: the selected one, those being written, and then its neighbours. The result
    /// stands alone.
    pub fn in_view(&self) -> Vec<usize> {
        let (selected, count) = (self.selected(), self.panes.len());
        let first_step = usize::from(self.panes.contains_key(RESULT));
        if selected < first_step {
            return vec![selected];
        }
        let columns = if self.is_open { 1 } else { self.columns };
        let running = (0..count).filter(|index| self.panes[*index].state == StepState::Running);
        let page = selected - (selected - first_step) % columns;
        let page = page.min(count.saturating_sub(columns)).max(first_step);
        let begun = (page..count).filter(|index| self.panes[*index].state != StepState::Pending);
        let wanted = IndexSet::<usize>::from_iter([selected].into_iter().chain(running).chain(begun));
        let mut shown = Vec::from_iter(wanted.into_iter().take(columns.min(count)));
        shown.sort_unstable();
        shown
    }

    /// Scrolls the selected pane by `rows`, which is given its height. At the end it follows the text again.
    pub fn scroll(&mut self, rows: impl FnOnce(isize) -> isize) {
        let selected = self.selected();
        self.select(selected);
        let Some((_, pane)) = self.panes.get_index_mut(selected) else { return };
        let from = pane.top.map_or(pane.last_top, |top| top.min(pane.last_top));
        let top = from.saturating_add_signed(rows(pane.height.cast_signed()));
        pane.top = (top < pane.last_top).then_some(top);
    }
}

impl Pane {
    fn has_ended(&self) -> bool {
        !matches!(self.state, StepState::Pending | StepState::Running)
    }

    fn set_state(&mut self, state: StepState) {
        // A workflow that is replayed may ask a step again.
        if self.has_ended() && matches!(state, StepState::Pending | StepState::Running) {
            *self = Self::default();
        }
        self.state = state;
    }

    fn describe(&mut self, step: &StepView) {
        if step.state == StepState::Pending && self.state == StepState::Running {
            return;
        }
        self.set_state(step.state);
        if step.state == StepState::Running {
            return;
        }
        self.provider.clone_from(&step.provider_used);
        self.status = match (step.state, step.attempts.last()) {
            (StepState::Done, Some(attempt)) => {
                format!("{} · {}", render::standing(step), format_millis(attempt.ms))
            }
            (StepState::Failed, Some(attempt)) => {
                format!("no answer ({}: {})", attempt.provider, attempt.outcome)
            }
            (StepState::Cancelled, _) => "stopped".into(),
            (StepState::Pending, _) if !step.depends_on.is_empty() => {
                format!("waiting for {}", step.depends_on.join(", "))
            }
            _ => render::standing(step),
        };
    }
}
