//! Providers and roles: where they come from, what they may reach, and the sandbox that they run in.

mod catalog;
mod decoder;
mod download;
mod embedded;
mod folder;
mod grants;
mod install;
mod installed;
mod listing;
mod page;
mod perspective;
mod provider;
mod registry;
mod role;
mod sandbox;
mod scaffold;
mod site;
mod site_file;
mod state_file;
mod superseded;
#[cfg(test)]
mod tests;
mod update;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use serde::Serialize;
use sha2::{Digest, Sha256};

pub use catalog::embedded_providers;
pub use decoder::{DecodedResponse, ResponseDecoder, ResponseEnd};
pub use download::{download, parse_address};
pub use grants::origin_of;
pub use install::CheckedPluginFile;
pub use listing::{ListedPlugin, Listing, Problem};
pub use page::{ElementInfo, PageAccess, PageError, PageOp};
pub use provider::Provider;
pub use registry::Registry;
pub use role::{Brief, Judgement, Role, RoleInfo};
pub use scaffold::scaffold;
pub use site_file::SiteFile;
pub use superseded::repair_heading;
pub use update::{FetchedFile, FileVersion, Update};

use crate::home::Home;
use crate::model::{Failure, Outcome, UserError};
use sandbox::Sandbox;

/// Each registry holds a watcher, and the system has few of those.
const REGISTRIES_KEPT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Provider,
    Role,
}

/// One for a process: the sandbox, and a registry for each list of plugin folders.
pub struct Plugins {
    home: Home,
    sandbox: Arc<Sandbox>,
    registries: Mutex<IndexMap<Vec<PathBuf>, Registry>>,
}

impl Plugins {
    pub fn new(home: &Home) -> Self {
        let sandbox = Arc::new(Sandbox::new(home.cache().join("wasmtime")));
        Self { home: home.clone(), sandbox, registries: Mutex::default() }
    }

    /// The plugins in `folders`, then in the home folder, then the embedded ones, as the files are now.
    pub async fn registry(&self, folders: &[PathBuf]) -> Result<Registry, UserError> {
        if let Some(missing) = folders.iter().find(|folder| !folder.is_dir()) {
            return Err(UserError::plugin(
                format!("the plugin folder {} is not there, or is no folder", missing.display()),
                "give --plugins a folder that holds .wasm, .toml or .md files",
            ));
        }
        let registry = {
            let mut registries = self.registries.lock();
            let registry = registries
                .shift_remove(folders)
                .unwrap_or_else(|| Registry::new(&self.home, self.sandbox.clone(), folders));
            if registries.len() >= REGISTRIES_KEPT {
                registries.shift_remove_index(0);
            }
            registries.insert(folders.to_vec(), registry.clone());
            registry
        };
        registry.refresh().await;
        Ok(registry)
    }
}

/// A plugin's name becomes a file name and a word in commands.
pub fn check_name(name: &str) -> Result<(), String> {
    let fits = |c: char| (c.is_alphanumeric() && !c.is_uppercase()) || c == '-' || c == '_';
    if name.starts_with(char::is_alphanumeric) && name.chars().all(fits) && name.chars().count() <= 64 {
        return Ok(());
    }
    Err(format!(
        "{} is no plugin name: use up to 64 lower-case letters, digits, - and _",
        crate::input::quoted(name)
    ))
}

fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// How a file's digest appears in an attempt.
fn short(digest: &str) -> String {
    format!("sha256:{}", &digest[..12])
}

/// A guest's text, made fit for one line of a terminal.
fn one_line(text: &str, most: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut chars = words.flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let mut line: String = chars.by_ref().take(most).collect();
    line.extend(chars.next().map(|_| '…'));
    line
}

fn fault(name: &str, reason: &str) -> Failure {
    Failure::new(Outcome::PluginFault, format!("plugin {name}: {reason}"))
}
