//! The chat's terminal: an edited line at the bottom, and output above it.

use std::sync::{Arc, mpsc};

use parking_lot::Mutex;
use rustyline::error::ReadlineError;
use rustyline::{CompletionType, Config, Editor, ExternalPrinter};
use tokio::sync::oneshot;

use super::completion::Completion;
use crate::cli::live::region;
use crate::cli::terminal;
use crate::home::Home;
use crate::model::UserError;
use crate::platform;

const PROMPT: &str = "> ";

/// Reads on a thread of its own, and only when asked to, so that nothing is read while an answer is being waited for.
pub struct Keyboard(mpsc::Sender<oneshot::Sender<String>>);

/// Prints above the line that is being typed. Holds nothing if there is no terminal.
#[derive(Clone)]
pub struct Printer(Option<Arc<Mutex<dyn ExternalPrinter + Send>>>);

impl Keyboard {
    pub fn open(home: &Home, completion: Completion) -> Result<(Self, Printer), UserError> {
        let config = Config::builder().completion_type(CompletionType::List).build();
        let mut editor = Editor::with_config(config).map_err(|error| {
            UserError::usage(format!("cannot use the terminal: {error}"), "use `tabcouncil ask` in a script")
        })?;
        editor.set_helper(Some(completion));
        let printer =
            Printer(editor.create_external_printer().ok().map(|printer| Arc::new(Mutex::new(printer)) as _));
        // A chat works without its history, so trouble with that file is no error.
        let history = super::history::path(home);
        let _ = platform::create_private_dir(home.root());
        let _ = editor.load_history(&history);
        let (sender, requests) = mpsc::channel::<oneshot::Sender<String>>();
        std::thread::spawn(move || {
            for request in requests {
                // The editor would take the first of several lines typed during an answer, and drop the rest.
                let early =
                    platform::line_typed_ahead().inspect(|line| terminal::print(&format!("{PROMPT}{line}")));
                let line = match early.map_or_else(|| editor.readline(PROMPT), Ok) {
                    Ok(line) => line,
                    Err(ReadlineError::Interrupted) => String::new(),
                    Err(_) => return,
                };
                if editor.add_history_entry(&line).unwrap_or(false) {
                    let _ = editor.append_history(&history);
                }
                let _ = request.send(line);
            }
        });
        Ok((Self(sender), printer))
    }

    /// None at the end of input.
    pub async fn read_line(&self) -> Option<String> {
        let (request, line) = oneshot::channel();
        self.0.send(request).ok()?;
        line.await.ok()
    }
}

impl Printer {
    pub fn print(&self, text: &str) {
        region::erase();
        match &self.0 {
            Some(printer) => drop(printer.lock().print(format!("{}\n\n", terminal::escape_controls(text)))),
            None => terminal::print(text),
        }
    }
}
