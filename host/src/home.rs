//! The folder that holds all of tabcouncil's state, and what is where in it.

pub mod outputs;
mod pointer;

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::model::UserError;
use crate::platform::path_from_env;

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self(root.into())
    }

    /// `TABCOUNCIL_HOME`, or `tabcouncil` in the platform's data folder.
    pub fn locate() -> Result<Self, UserError> {
        let unknown = |cause: &dyn std::fmt::Display| {
            UserError::config(
                format!("cannot tell where to keep tabcouncil's files: {cause}"),
                "set TABCOUNCIL_HOME to a folder",
            )
        };
        match path_from_env("TABCOUNCIL_HOME") {
            Some(root) => std::path::absolute(root).map(Self).map_err(|error| unknown(&error)),
            None => etcetera::choose_base_strategy()
                .map(|base| Self(default_root(&base)))
                .map_err(|error| unknown(&error)),
        }
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn config_file(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("tabcouncil.db")
    }

    pub fn receipts(&self) -> PathBuf {
        self.0.join("receipts.jsonl")
    }

    pub fn plugins(&self) -> PathBuf {
        self.0.join("plugins")
    }

    /// Copies of plugin files, which serve while the files themselves are broken.
    pub fn last_good_plugins(&self) -> PathBuf {
        self.0.join("last-good-plugins")
    }

    pub fn grants(&self) -> PathBuf {
        self.0.join("grants.toml")
    }

    /// Where each installed plugin file came from.
    pub fn install_records(&self) -> PathBuf {
        self.0.join("installed.toml")
    }

    pub fn chrome_profile(&self) -> PathBuf {
        self.0.join("chrome-profile")
    }

    /// The variables of the desktop that a command was last run on.
    pub fn desktop(&self) -> PathBuf {
        self.0.join("desktop.json")
    }

    /// Which of Chrome's tabs are ours.
    pub fn tab_ledger(&self) -> PathBuf {
        self.0.join("tabs.json")
    }

    /// The person's settings on the sites that we have changed, and have yet to put back.
    pub fn settings_ledger(&self) -> PathBuf {
        self.root().join("changed-settings.json")
    }

    pub fn run_folder(&self, run_id: &str) -> PathBuf {
        self.runs().join(run_id)
    }

    pub fn runs(&self) -> PathBuf {
        self.0.join("runs")
    }

    /// Pages on which a part could not be found, without their text.
    pub fn page_copies(&self) -> PathBuf {
        self.0.join("pages")
    }

    pub fn host_log(&self) -> PathBuf {
        self.0.join("host.log")
    }

    /// Compiled plugins. Safe to delete, and to share between homes through `TABCOUNCIL_CACHE`.
    pub fn cache(&self) -> PathBuf {
        path_from_env("TABCOUNCIL_CACHE").unwrap_or_else(|| self.0.join("cache"))
    }
}

/// On Windows the data folder roams between machines, which neither Chrome's profile nor an open database can do.
/// So a new home goes into `%LOCALAPPDATA%`, which etcetera calls the cache folder.
fn default_root(base: &impl BaseStrategy) -> PathBuf {
    let [usual, local] = [base.data_dir(), base.cache_dir()].map(|folder| folder.join("tabcouncil"));
    if cfg!(windows) && (local.exists() || !usual.exists()) { local } else { usual }
}
