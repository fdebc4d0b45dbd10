//! Leads the MCP server to a home folder that only a variable names. Codex starts its servers without those variables.

use std::io;
use std::path::PathBuf;

use etcetera::BaseStrategy;

use super::{Home, default_root};
use crate::platform;
use crate::platform::path_from_env;

impl Home {
    /// Records this folder in the standard one, unless it is that one or that one is in use.
    ///
    /// `TABCOUNCIL_HOME` is often set for one command, so it counts only when the person sets tabcouncil up.
    pub fn leave_pointer(&self, is_setting_up: bool) -> io::Result<()> {
        let is_lasting = is_setting_up || path_from_env("TABCOUNCIL_HOME").is_none();
        let Some(standard) = Self::standard().filter(|standard| is_lasting && standard.0 != self.0) else {
            return Ok(());
        };
        if standard.is_in_use() || standard.pointed_at().is_some_and(|folder| folder == self.0) {
            return Ok(());
        }
        platform::create_private_dir(&standard.0)?;
        std::fs::write(standard.pointer(), self.0.to_string_lossy().as_bytes())
    }

    /// The folder that this one points at, if no variable chose this one and it is not in use.
    pub fn follow_pointer(self) -> Self {
        let is_unclaimed = path_from_env("TABCOUNCIL_HOME").is_none() && !self.is_in_use();
        self.pointed_at().filter(|folder| is_unclaimed && folder.is_dir()).map_or(self, Self)
    }

    /// Where the home folder is when no variable is set.
    fn standard() -> Option<Self> {
        let base = etcetera::choose_base_strategy().ok()?;
        Some(Self(if cfg!(windows) {
            default_root(&base)
        } else {
            base.home_dir().join(".local/share/tabcouncil")
        }))
    }

    fn is_in_use(&self) -> bool {
        self.database().exists() || self.config_file().exists()
    }

    fn pointer(&self) -> PathBuf {
        self.0.join("home-folder")
    }

    fn pointed_at(&self) -> Option<PathBuf> {
        std::fs::read_to_string(self.pointer()).ok().map(|path| path.trim_end_matches(['\r', '\n']).into())
    }
}
