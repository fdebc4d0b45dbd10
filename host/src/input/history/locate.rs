//! Finds the file in which Codex or Claude Code keeps a conversation.

use std::cmp::Reverse;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use super::records::next_record;
use super::{Agent, is_id, open_as_it_stands, rollout};
use crate::input::project;
use crate::model::UserError;
use crate::platform::path_from_env;

#[derive(Default)]
pub(super) struct SearchPaths {
    pub cwd: PathBuf,
    pub codex_home: PathBuf,
    pub claude_home: PathBuf,
    /// The conversation that we were started from.
    pub codex_current: Option<String>,
    pub claude_current: Option<String>,
}

impl SearchPaths {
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
        let is_inherited = id.is_none() && self.codex_current.is_some();
        let id = id.or(self.codex_current.as_deref());
        let root = project::root(&self.cwd);
        let found = match id {
            Some(id) => rollout::newest_of_thread(&self.codex_home, id),
            None => rollout::newest_of_project(&self.codex_home, &root),
        };
        if is_inherited && let Some((id, start)) = id.zip(found.as_deref().and_then(rollout::started_in)) {
            self.check_project(Agent::Codex, id, &start)?;
        }
        found.ok_or_else(|| not_found(Agent::Codex, id, &root, &self.codex_home, "CODEX_HOME"))
    }

    pub fn claude(&self, id: Option<&str>) -> Result<PathBuf, UserError> {
        let is_inherited = id.is_none() && self.claude_current.is_some();
        let id = id.or(self.claude_current.as_deref());
        let root = project::root(&self.cwd);
        let sessions = newest_first(&self.claude_home.join("projects"), 2, |path| {
            let stem = file_name(path).strip_suffix(".jsonl");
            stem.is_some_and(|stem| id.map_or(!stem.starts_with("agent-"), |id| stem == id))
        });
        // Paths that differ can share a folder's name, as `my-app` and `my/app` do, so the records decide.
        let is_ours = |session: &PathBuf| match started_in(session) {
            Some(folder) => project::root(&folder) == root,
            None => [&self.cwd, &root].iter().any(|ours| {
                session.parent().is_some_and(|folder| file_name(folder) == claude_folder_name(ours))
            }),
        };
        let found = sessions.into_iter().find(|session| id.is_some() || is_ours(session));
        if is_inherited && let Some((id, start)) = id.zip(found.as_deref().and_then(started_in)) {
            self.check_project(Agent::Claude, id, &start)?;
        }
        found.ok_or_else(|| not_found(Agent::Claude, id, &root, &self.claude_home, "CLAUDE_CONFIG_DIR"))
    }

    /// A shell or an editor that an agent started keeps the agent's id, in whatever project it then works.
    fn check_project(&self, agent: Agent, id: &str, start: &Path) -> Result<(), UserError> {
        if project::is_reached_from(start, &self.cwd) {
            return Ok(());
        }
        Err(UserError::input(
            format!("the calling {agent} conversation belongs to another project, {}", start.display()),
            format!("name one with `{agent}:ID`; this one is `{agent}:{id}`"),
        ))
    }
}

pub(super) fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub(super) fn newest_first(root: &Path, depth: usize, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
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

/// The first working folder that a Claude Code session names.
fn started_in(session: &Path) -> Option<PathBuf> {
    let mut file = BufReader::new(open_as_it_stands(session).ok()?);
    std::iter::from_fn(|| next_record(&mut file).ok()?)
        .find_map(|record| record["cwd"].as_str().map(PathBuf::from))
}

pub(super) fn claude_folder_name(project: &Path) -> String {
    let letter =
        |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    project.to_string_lossy().encode_utf16().map(letter).collect()
}

fn not_found(agent: Agent, id: Option<&str>, project: &Path, searched: &Path, variable: &str) -> UserError {
    let which = id.map_or_else(|| format!("for {}", project.display()), |id| format!("with the id {id}"));
    UserError::input(
        format!("there is no {agent} conversation {which} under {}", searched.display()),
        format!("name one with `{agent}:ID`, or set {variable} if the agent keeps its files elsewhere"),
    )
}
