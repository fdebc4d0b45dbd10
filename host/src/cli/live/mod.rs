//! Shows answers in a terminal while they are being written.

mod inline;
mod markdown;
pub mod region;
mod wrap;

use std::io::{self, IsTerminal};
use std::time::Duration;

pub use inline::InlineView;
pub use markdown::MarkdownRows;
pub use wrap::one_row;

use crate::home::Home;
use crate::model::LiveText;
use crate::request::Context;
use crate::service::{Client, Event, HostRequest};

/// Fast enough for a spinner to look smooth.
pub const TICK: Duration = Duration::from_millis(120);

/// Whether the result goes to a person at a terminal that can redraw its text.
pub fn is_wanted(context: &Context) -> bool {
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    !context.json() && !is_dumb && io::stdout().is_terminal() && io::stderr().is_terminal()
}

pub fn spinner(elapsed: Duration) -> &'static str {
    const FRAMES: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
    FRAMES[(elapsed.as_millis() / TICK.as_millis()) as usize % FRAMES.len()]
}

/// Passes on a run's growing answers until it ends. Trouble with the host is left to whoever follows the run itself.
pub async fn read_text(home: Home, run: u64, mut on_text: impl FnMut(LiveText)) {
    let on_event = |event| {
        if let Event::LiveText(text) = event {
            on_text(text);
        }
    };
    let _ = Client::new(&home, |_| ()).call_with::<()>(&HostRequest::LiveText { run }, on_event).await;
}
