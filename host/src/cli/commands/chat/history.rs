//! The lines typed in `chat`, which the up arrow brings back.

use std::fs::File;
use std::path::PathBuf;

use rustyline::history::{FileHistory, History};

use super::line::ChatInput;
use crate::home::Home;
use crate::service::Removed;

pub fn path(home: &Home) -> PathBuf {
    home.root().join("chat-history")
}

/// Drops the lines that went into a run, or were addressed to it.
pub fn forget(home: &Home, run: &Removed) -> rustyline::Result<()> {
    let path = path(home);
    if !path.exists() {
        return Ok(());
    }
    // A message is stored with its line endings and outer spaces tidied.
    let was_sent = |text: &str| {
        run.messages.iter().any(|message| message.split_whitespace().eq(text.split_whitespace()))
    };
    let is_of_run = |entry: &str| match ChatInput::parse(entry) {
        ChatInput::To(number, _) => number == run.number,
        ChatInput::Task(text) => was_sent(text),
        _ => was_sent(entry),
    };
    let (mut all, mut kept) = (FileHistory::new(), FileHistory::new());
    all.load(&path)?;
    if !all.iter().any(|entry| is_of_run(entry)) {
        return Ok(());
    }
    for entry in all.iter().filter(|entry| !is_of_run(entry)) {
        kept.add(entry)?;
    }
    // An empty history saves nothing. The file must stay, or an open chat would write all that it remembers.
    File::create(&path)?;
    kept.save(&path)
}
