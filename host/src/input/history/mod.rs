//! A coding agent's conversation: a private copy of it, and its messages.

mod locate;
mod opencode;
pub mod records;
mod rollout;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use strum::{Display, EnumString, VariantNames};
use tempfile::NamedTempFile;

use self::locate::SearchPaths;
use super::{choices_hint, quoted};
use crate::home::Home;
use crate::model::UserError;
use crate::model::limits::{MIB, PROMPT_BYTES};
use crate::platform::{create_private_dir, is_sandbox_denial, private_file};

/// Bounds what a compressed file may unpack to.
const MOST_UNPACKED_BYTES: u64 = 2048 * MIB as u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Agent {
    Codex,
    Claude,
    OpenCode,
}

#[derive(Clone, Debug, PartialEq)]
pub struct History {
    /// The messages in order, each under `User:` or `Assistant:`.
    pub text: String,
    pub messages: usize,
    /// The file or session that was read, so that the person can see that it is the right one.
    pub origin: String,
}

/// Copies the conversation that `source` (`codex`, `claude` or `opencode`, then `:ID` for a certain one) names.
pub fn snapshot(source: &str, cwd: &Path, home: &Home) -> Result<PathBuf, UserError> {
    TranscriptCopy::take(source, &SearchPaths::from_environment(cwd), home)?.keep(home)
}

/// The conversation's messages. The copy that they are read from is deleted.
pub fn load(source: &str, cwd: &Path, home: &Home) -> Result<History, UserError> {
    TranscriptCopy::take(source, &SearchPaths::from_environment(cwd), home)?.read()
}

/// The agent whose shell we were started from, by the variables that it sets.
pub fn calling_agent() -> Option<Agent> {
    let marks = [
        ("CODEX_THREAD_ID", Agent::Codex),
        ("CLAUDE_CODE_SESSION_ID", Agent::Claude),
        ("OPENCODE", Agent::OpenCode),
    ];
    marks
        .into_iter()
        .find(|(name, _)| std::env::var_os(name).is_some_and(|id| !id.is_empty()))
        .map(|(_, agent)| agent)
}

/// Deleted when dropped, unless kept.
struct TranscriptCopy {
    agent: Agent,
    origin: String,
    file: NamedTempFile,
}

impl TranscriptCopy {
    fn take(source: &str, search_paths: &SearchPaths, home: &Home) -> Result<Self, UserError> {
        let (agent, id) = parse_source(source)?;
        let folder = folder(home);
        // `tempfile_in` would hide the system's error number, by which a sandbox is known.
        let create = |path: &Path| private_file().write(true).create_new(true).open(path);
        let blank = || {
            create_private_dir(&folder)
                .and_then(|()| tempfile::Builder::new().prefix(".").rand_bytes(12).make_in(&folder, create))
                .map_err(|error| unwritable(&folder, &error))
        };
        let (path, bases) = match agent {
            Agent::Codex => {
                let path = search_paths.codex(id)?;
                let bases = rollout::bases(&path, &search_paths.codex_home)?;
                (path, bases)
            }
            Agent::Claude => (search_paths.claude(id)?, Vec::new()),
            Agent::OpenCode => {
                let file = blank()?;
                let id = opencode::export(id, &search_paths.cwd, file.path())?;
                return Ok(Self { agent, origin: format!("OpenCode session {id}"), file });
            }
        };
        let mut file = blank()?;
        let mut copy = || {
            bases.iter().try_for_each(|base| base.copy_to(&mut file))?;
            io::copy(&mut open_as_it_stands(&path)?, &mut file)
        };
        copy().map_err(|error| {
            UserError::input(
                format!("cannot copy {} to {}: {error}", path.display(), folder.display()),
                "check that the file is readable and that the disk has room",
            )
        })?;
        Ok(Self { agent, origin: path.display().to_string(), file })
    }

    fn keep(self, home: &Home) -> Result<PathBuf, UserError> {
        let random = self.file.path().file_name().unwrap_or_default().to_string_lossy().replace('.', "-");
        let extension = if self.agent == Agent::OpenCode { "json" } else { "jsonl" };
        let path = folder(home).join(format!("{}{random}.{extension}", self.agent));
        (self.file.as_file().sync_all())
            .and_then(|()| self.file.persist_noclobber(&path).map_err(|failure| failure.error))
            .map_err(|error| unwritable(&path, &error))?;
        Ok(path)
    }

    fn read(self) -> Result<History, UserError> {
        let origin = self.origin;
        let too_long = || {
            UserError::limit(
                format!(
                    "the messages in {origin} are over the limit of {} MiB for a prompt",
                    PROMPT_BYTES / MIB
                ),
                "leave out `--history`, and put what matters in a `--spec` file",
            )
        };
        let parse = match self.agent {
            Agent::Codex => records::codex,
            Agent::Claude => records::claude,
            Agent::OpenCode => records::opencode,
        };
        let messages =
            self.file.reopen().and_then(|file| parse(&mut BufReader::new(file))).map_err(|error| {
                if error.kind() == io::ErrorKind::FileTooLarge {
                    return too_long();
                }
                UserError::input(
                    format!("cannot read {origin}: {error}"),
                    "try again, or leave out `--history`",
                )
            })?;
        if messages.is_empty() {
            let hint =
                format!("name another conversation with `{}:ID`, or leave out `--history`", self.agent);
            return Err(UserError::input(format!("{origin} has no messages that tabcouncil can read"), hint));
        }
        let turns: Vec<String> =
            messages.iter().map(|message| format!("{}:\n{}", message.speaker, message.text)).collect();
        let transcript = turns.join("\n\n");
        if transcript.len() > PROMPT_BYTES {
            return Err(too_long());
        }
        Ok(History { text: transcript, messages: messages.len(), origin })
    }
}

fn folder(home: &Home) -> PathBuf {
    home.root().join("snapshots")
}

fn parse_source(source: &str) -> Result<(Agent, Option<&str>), UserError> {
    let (name, id) = source.split_once(':').map_or((source, None), |(name, id)| (name, Some(id)));
    let agent = name.parse().map_err(|_| {
        let hint = choices_hint(name, Agent::VARIANTS.iter().copied());
        UserError::usage(format!("unknown agent {}", quoted(name)), hint)
    })?;
    match id {
        Some(id) if !is_id(id) => Err(UserError::usage(
            format!("{} is not a conversation's id", quoted(id)),
            format!(
                "an id has letters, digits, `-` and `_`; `{agent}` alone takes the current one, or this project's newest"
            ),
        )),
        _ => Ok((agent, id)),
    }
}

/// An id becomes part of a file name or a command line.
fn is_id(id: &str) -> bool {
    id.starts_with(|first: char| first.is_ascii_alphanumeric())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

/// Reads up to the file's present length, since the agent may be appending to it. Unpacks a `.zst`.
fn open_as_it_stands(path: &Path) -> io::Result<Box<dyn Read>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    Ok(match path.extension() {
        Some(extension) if extension == "zst" => {
            Box::new(zstd::Decoder::new(file.take(length))?.take(MOST_UNPACKED_BYTES))
        }
        _ => Box::new(file.take(length)),
    })
}

fn unwritable(path: &Path, error: &io::Error) -> UserError {
    if is_sandbox_denial(error, path) {
        // The skill tells agents to look for the message's first words.
        return UserError::config(
            format!("a sandbox blocks writing to {}: {error}", path.display()),
            "run this command outside the sandbox; an agent can ask for approval to do so",
        );
    }
    UserError::config(
        format!("cannot write {}: {error}", path.display()),
        "make room there, or set TABCOUNCIL_HOME to a folder that you can write",
    )
}
