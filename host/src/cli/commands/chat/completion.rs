//! What Tab completes in `chat`: a command, a site's name, a model or a path.

use std::sync::Arc;

use parking_lot::Mutex;
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::validate::Validator;
use rustyline::{Context, Helper};

use super::line::COMMANDS;

#[derive(Default)]
pub struct KnownNames {
    pub providers: Vec<String>,
    /// Those that `/model` last listed.
    pub models: Vec<String>,
}

pub struct Completion {
    names: Arc<Mutex<KnownNames>>,
    paths: FilenameCompleter,
}

impl Completion {
    pub fn new(names: Arc<Mutex<KnownNames>>) -> Self {
        Self { names, paths: FilenameCompleter::new() }
    }
}

impl Completer for Completion {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let (typed, names) = (&line[..cursor], self.names.lock());
        let word = typed.rsplit(' ').next().unwrap_or_default();
        let (begun, choices): (&str, Vec<&str>) = match typed.split_once(' ') {
            None if typed.starts_with('/') => (typed, COMMANDS.into()),
            Some(("/file" | "/attach", _)) => return self.paths.complete_path(line, cursor),
            Some(("/provider", _)) => (word, names.providers.iter().map(String::as_str).collect()),
            Some(("/council", _)) if let Some(name) = word.strip_prefix('@') => {
                (name, names.providers.iter().map(String::as_str).collect())
            }
            Some(("/model", name)) => (name, names.models.iter().map(String::as_str).collect()),
            _ => return Ok((cursor, Vec::new())),
        };
        let fitting =
            choices.into_iter().filter(|choice| choice.to_lowercase().starts_with(&begun.to_lowercase()));
        let pairs = fitting.map(|choice| Pair { display: choice.into(), replacement: format!("{choice} ") });
        Ok((cursor - begun.len(), pairs.collect()))
    }
}

impl Hinter for Completion {
    type Hint = String;
}

impl Highlighter for Completion {}

impl Validator for Completion {}

impl Helper for Completion {}
