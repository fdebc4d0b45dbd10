//! Finds the file in which Codex or Claude Code keeps a conversation.

use std::cmp::Reverse;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Agent, is_id, open_as_it_stands};
use crate::home::path_from_env;
use crate::model::UserError;
use crate::model::limits::MIB;

/// Claude Code cuts a longer folder name here and appends a hash.
const CLAUDE_NAME_LENGTH: usize = 200;
/// How many of the newest rollouts are opened in search of one from this project.
const ROLLOUTS_SEARCHED: usize = 200;

#[derive(Default)]
pub(super) struct Places {
    pub cwd: PathBuf,
    pub codex_home: PathBuf,
    pub claude_home: PathBuf,
    /// The conversation that we were started from.
    pub codex_current: Option<String>,
    pub claude_current: Option<String>,
}

impl Places {
    pub fn from_environment(cwd: &Path) -> Self {
        let user = std::env::home_dir().unwrap_or_default();
        let id = |name| std::env::var(name).ok().filter(|id| is_id(id));
        Self {
            cwd: cwd.to_owned(),
            codex_home: path_from_env("CODEX_HOME").unwrap_or_else(|| user.join(".codex")),
            claude_home: path_from_env("CLAUDE_CONFIG_DIR").unwrap_or_else(|| user.join(".claude")),
            codex_current: id("CODEX_THREAD_ID"),
            claude_current: id("CLAUDE_CODE_SESSION_ID"),
        }
    }

    pub fn codex(&self, id: Option<&str>) -> Result<PathBuf, UserError> {
        let root = self.codex_home.join("sessions");
        let id = id.or(self.codex_current.as_deref());
        let rollouts = newest_first(&root, 4, |path| {
            let name = file_name(path);
            let plain = name.strip_suffix(".zst");
            let stem =
                plain.unwrap_or(name).strip_suffix(".jsonl").filter(|stem| stem.starts_with("rollout-"));
            let is_wanted = |stem: &str| {
                id.is_none_or(|id| stem.ends_with(&format!("-{id}")) || stem.contains(&format!("-{id}_")))
            };
            stem.is_some_and(is_wanted) && !plain.is_some_and(|plain| path.with_file_name(plain).exists())
        });
        let is_ours = |path: &&PathBuf| {
            id.is_some() || started_in(path).is_some_and(|folder| self.cwd.starts_with(folder))
        };
        (rollouts.iter().take(ROLLOUTS_SEARCHED).find(is_ours).or(rollouts.first()).cloned())
            .ok_or_else(|| not_found(Agent::Codex, id, &root, "CODEX_HOME"))
    }

    pub fn claude(&self, id: Option<&str>) -> Result<PathBuf, UserError> {
        let root = self.claude_home.join("projects");
        let id = id.or(self.claude_current.as_deref());
        let sessions = newest_first(&root, 2, |path| {
            let stem = file_name(path).strip_suffix(".jsonl");
            stem.is_some_and(|stem| id.map_or(!stem.starts_with("agent-"), |id| stem == id))
        });
        let of_project = |project: &Path| {
            let name = claude_folder_name(project);
            sessions.iter().find(|session| {
                let folder = session.parent().map_or("", file_name);
                folder == name
                    || (name.len() > CLAUDE_NAME_LENGTH && folder.starts_with(&name[..CLAUDE_NAME_LENGTH]))
            })
        };
        let found = if id.is_some() { sessions.first() } else { self.cwd.ancestors().find_map(of_project) };
        found.cloned().ok_or_else(|| not_found(Agent::Claude, id, &root, "CLAUDE_CONFIG_DIR"))
    }
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn newest_first(root: &Path, depth: usize, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(root).standard_filters(false).max_depth(Some(depth)).build();
    let mut paths: Vec<PathBuf> = walk
        .flatten()
        .map(ignore::DirEntry::into_path)
        .filter(|path| is_wanted(path) && path.is_file())
        .collect();
    paths.sort_by_cached_key(|path| {
        Reverse((path.metadata().and_then(|file| file.modified()).ok(), path.clone()))
    });
    paths
}

/// The working folder that a rollout's first record names.
fn started_in(rollout: &Path) -> Option<PathBuf> {
    let mut line = String::new();
    BufReader::new(open_as_it_stands(rollout).ok()?.take(MIB as u64)).read_line(&mut line).ok()?;
    serde_json::from_str::<Value>(&line).ok()?["payload"]["cwd"].as_str().map(PathBuf::from)
}

pub(super) fn claude_folder_name(project: &Path) -> String {
    let letter =
        |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    project.to_string_lossy().encode_utf16().map(letter).collect()
}

fn not_found(agent: Agent, id: Option<&str>, root: &Path, variable: &str) -> UserError {
    let which = id.map_or_else(|| "for this folder".to_owned(), |id| format!("with the id {id}"));
    UserError::input(
        format!("there is no {agent} conversation {which} under {}", root.display()),
        format!("name one with `{agent}:ID`, or set {variable} if the agent keeps its files elsewhere"),
    )
}
