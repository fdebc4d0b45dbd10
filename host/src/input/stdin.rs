//! Standard input, which one argument can name as `-`, and which is otherwise read beside the prompt.

use std::io::{self, BufRead, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use super::reader::{Reader, read_within};
use super::text::prompt_too_large;
use crate::model::UserError;
use crate::model::limits::PROMPT_BYTES;

pub const STDIN: &str = "standard input";
/// An agent's shell often leaves a pipe open that never speaks. Most real commands print something sooner than this.
pub const PIPE_WAIT: Duration = Duration::from_secs(3);

static TAKEN: AtomicBool = AtomicBool::new(false);

pub enum Piped {
    Text(String),
    /// A terminal, an empty input, or one that has another use.
    Nothing,
    /// Still open, with nothing in it after [`PIPE_WAIT`].
    Silent,
}

/// Keeps it for a command that reads its own lines.
pub fn reserve() {
    TAKEN.store(true, Ordering::Relaxed);
}

/// All of it, however long that takes. `None` if it is over the limit.
pub(super) fn read(reader: &Reader, limit: usize) -> Result<Option<String>, UserError> {
    if TAKEN.swap(true, Ordering::Relaxed) {
        return Err(UserError::usage("standard input can be read only once", "use `-` for one argument"));
    }
    if io::stdin().is_terminal() {
        let end = if cfg!(windows) { "Ctrl-Z, Enter" } else { "Ctrl-D" };
        eprintln!("Type the text, and end it with {end} on a line of its own.");
    }
    let bytes = read_within(io::stdin().lock(), limit).map_err(|error| {
        UserError::input(format!("cannot read {STDIN}: {error}"), "give the text as an argument")
    })?;
    bytes.map(|bytes| reader.decode(&bytes, STDIN)).transpose()
}

/// What was piped or redirected in, though no argument asked for it.
pub fn piped(reader: &Reader) -> Result<Piped, UserError> {
    if TAKEN.load(Ordering::Relaxed) || io::stdin().is_terminal() {
        return Ok(Piped::Nothing);
    }
    let (sender, has_begun) = mpsc::channel();
    // The bytes stay in the buffer. `nohup` leaves an input that cannot be read, which is no input.
    std::thread::spawn(move || {
        sender.send(io::stdin().lock().fill_buf().is_ok_and(|bytes| !bytes.is_empty()))
    });
    Ok(match has_begun.recv_timeout(PIPE_WAIT) {
        Ok(true) => match read(reader, PROMPT_BYTES)?.ok_or_else(|| prompt_too_large(STDIN))? {
            text if text.trim().is_empty() => Piped::Nothing,
            text => Piped::Text(text),
        },
        Ok(false) => Piped::Nothing,
        Err(_) => Piped::Silent,
    })
}
