//! Gets a conversation from OpenCode, which keeps it in a database and exports it on request.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::is_id;
use crate::input::project;
use crate::model::UserError;

/// An export takes seconds. This leaves room for a cold start and a long session.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
struct OpenCodeSession {
    id: String,
    #[serde(default)]
    updated: u64,
    /// Version 1 lists the sessions of all folders outside git together. Version 2 lists only this folder's.
    directory: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Export {
    messages: Vec<IgnoredAny>,
}

/// Writes the session, or the project's newest, to `target`, and returns its id.
pub(super) fn export(id: Option<&str>, cwd: &Path, target: &Path) -> Result<String, UserError> {
    let hint = "`opencode session list` shows the ids; name one with `opencode:ID`";
    let root = project::root(cwd);
    let is_ours = |session: &OpenCodeSession| {
        session.directory.as_ref().is_none_or(|folder| project::root(folder) == root)
    };
    let id = match id {
        Some(id) => id.to_owned(),
        None => run::<Vec<OpenCodeSession>>(&["session", "list", "--format", "json"], cwd, target)?
            .and_then(|sessions| {
                sessions.into_iter().filter(is_ours).rev().max_by_key(|session| session.updated)
            })
            .map(|session| session.id)
            .filter(|id| is_id(id))
            .ok_or_else(|| {
                UserError::input(format!("there is no opencode conversation for {}", root.display()), hint)
            })?,
    };
    // Version 2 moved the command, and answers the old one with its help and exit status 0.
    for arguments in [&["export", &id][..], &["session", "export", &id]] {
        if run::<Export>(arguments, cwd, target)?.is_some_and(|export| !export.messages.is_empty()) {
            return Ok(id.clone());
        }
    }
    Err(UserError::input(format!("OpenCode gave no whole export of session {id}"), hint))
}

/// What OpenCode printed, if it is a whole `T`. It prints to a file, because it cuts its output short in a pipe.
fn run<T: DeserializeOwned>(arguments: &[&str], cwd: &Path, target: &Path) -> Result<Option<T>, UserError> {
    let attempt = || {
        let program = which::which("opencode").map_err(|_| io::Error::other("it is not on PATH"))?;
        let mut child = Command::new(program)
            .args(arguments)
            .current_dir(cwd)
            .stdin(Stdio::null())
            .stdout(File::create(target)?)
            .stderr(Stdio::null())
            .spawn()?;
        let deadline = Instant::now() + COMMAND_TIMEOUT;
        // The standard library has no wait with a time limit. Polling this often adds no delay that shows.
        while child.try_wait()?.is_none() {
            if Instant::now() > deadline {
                child.kill()?;
                child.wait()?;
                return Err(io::Error::from(io::ErrorKind::TimedOut));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(serde_json::from_reader(BufReader::new(File::open(target)?)).ok())
    };
    attempt().map_err(|error| {
        UserError::input(
            format!("cannot run `opencode {}`: {error}", arguments.join(" ")),
            "check that `opencode` runs from this shell",
        )
    })
}
