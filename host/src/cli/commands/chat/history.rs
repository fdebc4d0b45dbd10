//! The lines typed in `chat`, which the up arrow brings back.

use std::fs::File;
use std::path::PathBuf;

use rustyline::history::{FileHistory, History};

use super::line::ChatInput;
use super::transcript;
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
    let was_sent = |text: &str| run.messages.iter().any(|message| is_made_from(message, text));
    let is_of_run = |entry: &str| match ChatInput::parse(entry) {
        ChatInput::To(number, _) => number == run.number,
        ChatInput::Task(text) | ChatInput::Council { question: text, .. } => was_sent(text),
        ChatInput::File(path) => {
            run.messages.iter().any(|message| message.contains(&format!("\nFile: {path}\n")))
        }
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

/// A message is stored with its line endings and outer spaces tidied, and with any files and context after it.
fn is_made_from(message: &str, typed: &str) -> bool {
    let mut words = message.split_whitespace();
    if typed.is_empty() || !typed.split_whitespace().all(|word| words.next() == Some(word)) {
        return false;
    }
    let continues_with =
        |addition: &str| addition.split(' ').zip(words.clone()).all(|(one, other)| one == other);
    continues_with("File:") || continues_with(transcript::HEADING)
}
