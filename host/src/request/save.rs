//! `--save DIR`: the folder that gets copies of a run's outputs.

use std::path::{Path, PathBuf};

use super::context::Context;
use crate::home::outputs::save_all;
use crate::model::{RunView, UserError};

/// For a command that only looks at a run.
#[derive(Default, clap::Args)]
pub struct SaveFlag {
    /// Copy the run's documents, images and files into this folder; no file there is replaced
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
}

impl SaveFlag {
    /// Returns a line about each copy.
    pub fn copy(&self, context: &Context, run: &RunView) -> Result<Vec<String>, UserError> {
        let Some(folder) = self.folder(context)? else { return Ok(Vec::new()) };
        save_all(run.steps.iter().flat_map(|step| &step.outputs), &folder)
    }

    pub fn folder(&self, context: &Context) -> Result<Option<PathBuf>, UserError> {
        self.save.as_deref().map(|given| save_folder(context, given)).transpose()
    }
}

/// An absolute path. The folder need not exist yet.
pub(super) fn save_folder(context: &Context, given: &Path) -> Result<PathBuf, UserError> {
    let refuse = |why: &str| {
        UserError::input(format!("cannot save outputs in {}: {why}", given.display()), "name another folder")
    };
    let folder = context.reader.resolve(given)?;
    if folder.ancestors().find(|path| path.exists()).is_some_and(|existing| !existing.is_dir()) {
        return Err(refuse("it is not a folder"));
    }
    // Tools run, or take their settings from, what is in folders such as `.git`, and the site names the files.
    let inside = folder.strip_prefix(context.reader.cwd()).unwrap_or(&folder);
    if context.reader.is_confined() && inside.iter().any(|part| part.to_string_lossy().starts_with('.')) {
        return Err(refuse("an agent may not use a hidden folder"));
    }
    Ok(folder)
}
