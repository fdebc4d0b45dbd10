//! Codex's rollout files. A fork or an edited message starts a new one, which names the part of an older one that it continues.

use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::locate::{file_name, newest_first};
use super::open_as_it_stands;
use super::records::next_record;
use crate::input::{project, quoted};
use crate::model::UserError;

const LIVE: &str = "sessions";
const ARCHIVED: &str = "archived_sessions";

/// The start of an older rollout.
pub(super) struct Base {
    path: PathBuf,
    /// Counted after unpacking.
    bytes: u64,
}

impl Base {
    pub fn copy_to(&self, target: &mut impl Write) -> io::Result<()> {
        if io::copy(&mut open_as_it_stands(&self.path)?.take(self.bytes), target)? < self.bytes {
            return Err(io::Error::other(format!(
                "its earlier part in {} is cut short",
                self.path.display()
            )));
        }
        Ok(())
    }
}

pub(super) fn newest_of_thread(codex_home: &Path, id: &str) -> Option<PathBuf> {
    let is_of_thread = |path: &PathBuf| {
        stem(path).is_some_and(|stem| stem.ends_with(&format!("-{id}")) || stem.contains(&format!("-{id}_")))
    };
    [LIVE, ARCHIVED].into_iter().flat_map(|folder| list(codex_home, folder)).find(is_of_thread)
}

/// Passes over the threads of sub-agents, in which the person says nothing.
pub(super) fn newest_of_project(codex_home: &Path, root: &Path) -> Option<PathBuf> {
    list(codex_home, LIVE).into_iter().find(|path| {
        let header = header(path);
        header["source"]["subagent"].is_null()
            && header["cwd"].as_str().is_some_and(|folder| project::root(Path::new(folder)) == root)
    })
}

/// The working folder in which the thread began.
pub(super) fn started_in(rollout: &Path) -> Option<PathBuf> {
    header(rollout)["cwd"].as_str().map(PathBuf::from)
}

/// All that comes before `rollout` in its thread, oldest first.
pub(super) fn bases(rollout: &Path, codex_home: &Path) -> Result<Vec<Base>, UserError> {
    let mut bases: Vec<Base> = Vec::new();
    let mut named = header(rollout)["history_base"].take();
    // Each is taken out once it is used, so files that name each other end in an error.
    let mut unused = match named.is_null() {
        true => Vec::new(),
        false => [list(codex_home, LIVE), list(codex_home, ARCHIVED)].concat(),
    };
    while !named.is_null() {
        // Despite its name, this is the id that ends the file's name: after an edit, the rollout's own.
        let id = named["thread_id"].as_str().unwrap_or_default();
        let is_named = |path: &PathBuf| {
            stem(path).and_then(|stem| stem.strip_suffix(id)).is_some_and(|start| start.ends_with(['-', '_']))
        };
        let found = unused.iter().position(is_named).zip(named["end_byte_offset"].as_u64());
        let (index, bytes) = found.ok_or_else(|| {
            UserError::input(
                format!("{} continues the rollout {}, which is missing", rollout.display(), quoted(id)),
                format!(
                    "put that file back under {}, or name another conversation with `codex:ID`",
                    codex_home.display()
                ),
            )
        })?;
        let path = unused.remove(index);
        named = header(&path)["history_base"].take();
        bases.push(Base { path, bytes });
    }
    bases.reverse();
    Ok(bases)
}

/// Newest first. Of a packed and a plain file with one name, the plain one counts.
fn list(codex_home: &Path, folder: &str) -> Vec<PathBuf> {
    newest_first(&codex_home.join(folder), 4, |path| {
        let plain = file_name(path).strip_suffix(".zst");
        stem(path).is_some() && !plain.is_some_and(|plain| path.with_file_name(plain).exists())
    })
}

fn stem(path: &Path) -> Option<&str> {
    let name = file_name(path);
    name.strip_suffix(".zst")
        .unwrap_or(name)
        .strip_suffix(".jsonl")
        .filter(|stem| stem.starts_with("rollout-"))
}

/// The payload of the first record, or null.
fn header(rollout: &Path) -> Value {
    let first = open_as_it_stands(rollout).and_then(|file| next_record(&mut BufReader::new(file)));
    let payload = first.ok().flatten().and_then(|mut record| record.get_mut("payload").map(Value::take));
    payload.filter(Value::is_object).unwrap_or_default()
}
