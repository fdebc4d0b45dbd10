//! `tabcouncil skill`

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::cli::terminal;
use crate::model::{Exit, UserError};
use crate::platform::path_from_env;
use crate::request::Context;

const SKILL: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/SKILL.md"));
/// Holds the hash of what was installed, which tells an older copy from an edited one.
const RECORD: &str = ".installed";

/// Teach coding agents to use tabcouncil
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil skill install")]
pub struct Args {
    #[command(subcommand)]
    action: SkillAction,
}

#[derive(clap::Subcommand)]
enum SkillAction {
    /// Write the skill to .claude/skills and .agents/skills, for Claude Code, Codex and OpenCode
    #[command(after_help = "Examples:\n  tabcouncil skill install\n  tabcouncil skill install --project")]
    Install {
        /// Install under the working directory, and not under your home folder
        #[arg(long)]
        project: bool,
        /// Replace a copy that was edited
        #[arg(long)]
        force: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum InstallStatus {
    Installed,
    Updated,
    Unchanged,
    /// It was edited.
    Kept,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit, UserError> {
        let SkillAction::Install { project, force } = self.action;
        let mut copies = Vec::new();
        for agent_folder in agent_folders(project.then(|| context.reader.cwd()))? {
            let folder = agent_folder.join("skills").join("tabcouncil");
            let path = folder.display().to_string();
            let status = install(&folder, SKILL, force).map_err(|error| {
                UserError::input(format!("cannot write {path}: {error}"), "check that folder's permissions")
            })?;
            if !context.json() {
                let why = if status == InstallStatus::Kept {
                    ", which was edited; --force replaces it"
                } else {
                    ""
                };
                terminal::print(&format!("{status}: {path}{why}"));
            }
            copies.push(json!({ "path": path, "status": status }));
        }
        if context.json() {
            terminal::print_json(&copies);
        }
        Ok(Exit::Success)
    }
}

fn agent_folders(project: Option<&Path>) -> Result<[PathBuf; 2], UserError> {
    let root = project.map(Path::to_owned).or_else(std::env::home_dir).ok_or_else(|| {
        UserError::config("cannot tell where your home folder is", "set HOME, or add `--project`")
    })?;
    let claude = path_from_env("CLAUDE_CONFIG_DIR").filter(|_| project.is_none());
    Ok([claude.unwrap_or_else(|| root.join(".claude")), root.join(".agents")])
}

fn install(folder: &Path, skill: &str, force: bool) -> io::Result<InstallStatus> {
    // A checkout on Windows changes line ends, which is no edit.
    let hash = |text: &str| hex::encode(Sha256::digest(text.replace("\r\n", "\n")));
    let file = folder.join("SKILL.md");
    let recorded = fs::read_to_string(folder.join(RECORD)).unwrap_or_default();
    let status = match fs::read(&file).map(|bytes| hash(&String::from_utf8_lossy(&bytes))) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => InstallStatus::Installed,
        Err(error) => return Err(error),
        Ok(present) if present == hash(skill) => InstallStatus::Unchanged,
        Ok(present) if force || present == recorded.trim() => InstallStatus::Updated,
        Ok(_) => return Ok(InstallStatus::Kept),
    };
    if status != InstallStatus::Unchanged {
        fs::create_dir_all(folder)?;
        fs::write(file, skill)?;
    }
    fs::write(folder.join(RECORD), hash(skill) + "\n")?;
    Ok(status)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_older_copy_is_updated_and_an_edited_one_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("SKILL.md");
        let put = |skill, force| {
            (install(folder.path(), skill, force).unwrap(), fs::read_to_string(&file).unwrap())
        };
        assert_eq!(put("one", false), (InstallStatus::Installed, "one".into()));
        assert_eq!(put("one", false), (InstallStatus::Unchanged, "one".into()));
        assert_eq!(put("two", false), (InstallStatus::Updated, "two".into()));
        fs::write(&file, "mine").unwrap();
        assert_eq!(put("three", false), (InstallStatus::Kept, "mine".into()));
        assert_eq!(put("three", true), (InstallStatus::Updated, "three".into()));
    }
}
