//! What a refine was asked to do.

use serde::{Deserialize, Serialize};

use super::existing::Existing;
use super::paths::{PathMap, relative, with_slashes};
use super::{ReviewSubject, Target};
use crate::input::{FileSet, Reader, TextFile};
use crate::model::UserError;

/// The name of a draft when there is no `--out`.
const UNNAMED_DRAFT: &str = "draft.md";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RefineJob {
    pub task: String,
    /// From `--spec` and `--file`, and the file that `--out` names.
    pub files: FileSet,
    pub history: Option<String>,
    pub out: Option<Target>,
    pub creator: Option<String>,
    pub reviewer: Option<String>,
    pub max_retries: u32,
    /// The caller has a command for each draft. The command itself never comes to the host.
    pub check: bool,
    pub review_only: Option<ReviewSubject>,
    /// Set by [`Self::with_paths`]. A run that was stored before drafts could be edits has none.
    pub paths: Option<PathMap>,
}

impl RefineJob {
    /// Finds which files of the spec may be changed, and adds an existing `--out` file to the spec if `--file` on its
    /// folder would have selected it. `patterns` are those of `--file`.
    pub fn with_paths(mut self, reader: &Reader, patterns: &[String]) -> Result<Self, UserError> {
        let exclusions: Vec<String> =
            patterns.iter().filter(|pattern| pattern.starts_with('!')).cloned().collect();
        let map =
            |job: &Self| PathMap::new(reader.cwd(), job.out.as_ref(), &job.files.files, exclusions.clone());
        let paths = map(&self);
        if let Some(target @ Target { folder, file: Some(name) }) = &self.out
            && !paths.spec_files.contains_key(name)
        {
            let absolute = folder.join(name);
            let path = relative(&absolute, &paths.directory).unwrap_or_else(|| with_slashes(&absolute));
            match Existing::read(target, &paths, name, |_| false) {
                Existing::File(file) if !file.text.trim().is_empty() => {
                    self.files.files.push(TextFile { path, text: file.text });
                }
                Existing::Unwritable(reason) => {
                    let hint = "refine changes only text files; name another path, or move that file away";
                    return Err(UserError::input(format!("--out {path} cannot be replaced: {reason}"), hint));
                }
                _ => {}
            }
        }
        Ok(Self { paths: Some(map(&self)), ..self })
    }

    /// None if the model names the files.
    pub(super) fn file_name(&self) -> Option<&str> {
        self.out.as_ref().map_or(Some(UNNAMED_DRAFT), |target| target.file.as_deref())
    }
}
