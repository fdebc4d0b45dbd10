//! What every command starts with: where it is, and the global flags.

use super::Globals;
use super::terminal::say;
use crate::browser::Desktop;
use crate::config::Config;
use crate::home::Home;
use crate::input::stdin::{self, PIPE_WAIT, Piped, STDIN};
use crate::input::{FileSet, Reader, TextFile, estimate_tokens};
use crate::model::{Settings, UserError};
use crate::service::Client;

#[derive(Clone)]
pub struct Context {
    pub home: Home,
    pub reader: Reader,
    pub globals: Globals,
}

impl Context {
    pub fn new(globals: Globals) -> Result<Self, UserError> {
        let directory = std::env::current_dir().map_err(|error| {
            UserError::usage(
                format!("cannot read the working directory: {error}"),
                "change to a folder that exists",
            )
        })?;
        Ok(Self { home: Home::locate()?, reader: Reader::new(directory), globals })
    }

    pub fn json(&self) -> bool {
        self.globals.json
    }

    /// Read when it is needed, so that a mistake in the file does not get in the way of `stop` or `list`.
    pub fn config(&self) -> Result<Config, UserError> {
        Config::load(&self.home)
    }

    /// The host may have to start a Chrome for these settings, so it is also told of the caller's desktop.
    pub fn settings(&self) -> Result<Settings, UserError> {
        let settings =
            self.config()?.settings(&self.home, self.globals.cdp.as_deref(), &self.globals.plugins)?;
        if settings.chrome.endpoint.is_none() {
            Desktop::remember(&self.home.desktop());
        }
        Ok(settings)
    }

    /// The files of `--file`, after any piped input. Call it once the text arguments are read, since `-` comes first.
    pub fn files(&self, patterns: &[String], no_stdin: bool) -> Result<FileSet, UserError> {
        let (dashes, patterns): (Vec<String>, Vec<String>) =
            patterns.iter().cloned().partition(|pattern| pattern == "-");
        let mut set = self.reader.files(&patterns)?;
        let piped = match dashes.first() {
            Some(dash) => Piped::Text(self.reader.text(dash)?),
            None if no_stdin || self.reader.is_confined() => Piped::Nothing,
            None => stdin::piped(&self.reader)?,
        };
        match piped {
            Piped::Text(text) => {
                say(&format!(
                    "added {} bytes (about {} tokens) from {STDIN}",
                    text.len(),
                    estimate_tokens(&text)
                ));
                set.files.insert(0, TextFile { path: STDIN.into(), text });
            }
            Piped::Silent => say(&format!(
                "{STDIN} was silent for {} s, and is left out; `--file -` waits for it, and `--no-stdin` skips it",
                PIPE_WAIT.as_secs()
            )),
            Piped::Nothing => {}
        }
        Ok(set)
    }

    pub fn client(&self) -> Client {
        Client::new(&self.home, say)
    }
}
