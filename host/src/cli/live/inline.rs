//! The steps that are running, each as a line of progress over the end of its text. It never scrolls the window, so all
//! of it can be erased before the finished answer is printed.

use std::collections::HashSet;
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use parking_lot::Mutex;
use ratatui::style::Stylize;
use ratatui::text::Line;
use tokio::task::JoinSet;

use super::{MarkdownRows, TICK, one_row, read_text, region, spinner};
use crate::clock::format_millis;
use crate::home::Home;
use crate::model::LiveText;
use crate::platform::{self, HiddenTyping};

/// As a shell reports a program that SIGTERM has ended.
const TERMINATED: i32 = 143;

struct ShownStep {
    status: String,
    started: Instant,
    text: MarkdownRows,
}

#[derive(Default)]
struct ShownSteps {
    by_id: IndexMap<String, ShownStep>,
    /// Text comes by a connection of its own, and so can come after its step's end.
    ended: HashSet<String>,
}

pub struct InlineView {
    home: Home,
    steps: Arc<Mutex<ShownSteps>>,
    tasks: JoinSet<()>,
    _typing: HiddenTyping,
}

impl InlineView {
    /// None for a command that runs in the shell's background.
    pub fn open(home: &Home) -> Option<Self> {
        static ON_TERMINATION: Once = Once::new();
        let typing = HiddenTyping::begin()?;
        // A signal that has once been caught stays caught, so this outlives the view.
        ON_TERMINATION.call_once(|| drop(tokio::spawn(restore_on_termination(typing.clone()))));
        let (steps, mut tasks) = (Arc::<Mutex<ShownSteps>>::default(), JoinSet::new());
        let ticking = steps.clone();
        tasks.spawn(async move {
            loop {
                tokio::time::sleep(TICK).await;
                ticking.lock().draw();
            }
        });
        Some(Self { home: home.clone(), steps, tasks, _typing: typing })
    }

    pub fn show_text_of(&mut self, run: u64) {
        let steps = self.steps.clone();
        self.tasks.spawn(read_text(self.home.clone(), run, move |text| steps.lock().write(&text)));
    }

    pub fn set_status(&self, step: &str, status: &str) {
        let mut steps = self.steps.lock();
        steps.ended.remove(step);
        steps.running(step).status = status.into();
    }

    pub fn end_step(&self, step: &str) {
        let mut steps = self.steps.lock();
        steps.ended.insert(step.into());
        // The last text stays until the answer takes its place.
        if steps.by_id.len() > 1 {
            steps.by_id.shift_remove(step);
        }
    }

    pub fn draw(&self) {
        self.steps.lock().draw();
    }
}

async fn restore_on_termination(typing: HiddenTyping) {
    match platform::asked_to_end() {
        Ok(asked) => asked.await,
        Err(_) => std::future::pending().await,
    }
    region::erase();
    drop(typing);
    std::process::exit(TERMINATED);
}

impl Drop for InlineView {
    fn drop(&mut self) {
        self.tasks.abort_all();
        region::erase();
    }
}

impl ShownSteps {
    fn running(&mut self, step: &str) -> &mut ShownStep {
        self.by_id.retain(|id, _| !self.ended.contains(id));
        self.by_id.entry(step.into()).or_insert_with(|| ShownStep {
            status: String::new(),
            started: Instant::now(),
            text: MarkdownRows::default(),
        })
    }

    fn write(&mut self, text: &LiveText) {
        if !self.ended.contains(&text.step) {
            self.running(&text.step).text.apply(text);
            self.draw();
        }
    }

    fn draw(&mut self) {
        let (width, height) = region::size();
        let writing = self.by_id.values().filter(|step| !step.text.is_empty()).count();
        let share = height.saturating_sub(self.by_id.len()) / writing.max(1);
        let mut rows = Vec::new();
        for (id, ShownStep { status, started, text }) in self.by_id.iter_mut().take(height) {
            rows.push(status_row(&format!("[{id}] {status}"), started.elapsed(), width));
            let text = text.rows(width);
            rows.extend_from_slice(&text[text.len().saturating_sub(share)..]);
        }
        region::draw(rows);
    }
}

/// The first column is left to the cursor.
fn status_row(status: &str, elapsed: Duration, width: usize) -> Line<'static> {
    let time = match elapsed.as_secs() {
        0 => String::new(),
        seconds => format!(" · {}", format_millis(seconds * 1000)),
    };
    let mark = format!(" {} ", spinner(elapsed));
    let status = one_row(&format!("{status}{time}"), width.saturating_sub(mark.chars().count()));
    Line::from_iter([mark.cyan(), status.dim()])
}
