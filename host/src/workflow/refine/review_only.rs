//! `--review-only`: the person's own file or folder, which takes the place of a draft.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::draft::Draft;
use crate::input::{FileSet, Reader, TextFile};
use crate::model::UserError;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReviewSubject {
    pub(super) path: PathBuf,
    pub(super) draft: Draft,
    directory: PathBuf,
    confined: bool,
    /// The `!` patterns of `--file`, which also hold when the folder is read again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    exclusions: Vec<String>,
}

impl ReviewSubject {
    /// Also gives the files in a folder that were passed over.
    pub fn read(reader: &Reader, path: &Path) -> Result<(Self, FileSet), UserError> {
        let path = reader.resolve(path)?;
        let shown = path.strip_prefix(reader.cwd()).unwrap_or(&path).display().to_string();
        let mut set = match path.is_dir() {
            true => reader.files(&[path.display().to_string()])?,
            false => FileSet {
                files: vec![TextFile { path: shown.clone(), text: reader.file(&path)? }],
                skipped: Vec::new(),
            },
        };
        if set.files.iter().all(|file| file.text.trim().is_empty()) {
            return Err(UserError::input(
                format!("{shown} holds no text to review"),
                "name a text file or a folder of them",
            ));
        }
        let draft = Draft { files: std::mem::take(&mut set.files) };
        let (directory, exclusions) = (reader.cwd().into(), reader.exclusions().to_vec());
        Ok((Self { path, draft, directory, confined: reader.is_confined(), exclusions }, set))
    }

    pub fn bytes(&self) -> usize {
        self.draft.files.iter().map(|file| file.text.len()).sum()
    }

    pub(super) fn read_again(&self) -> Result<Draft, UserError> {
        // A pipe would block the host.
        if !self.path.is_file() && !self.path.is_dir() {
            return Err(UserError::input(format!("{} is missing", self.path.display()), "put it back"));
        }
        let reader = if self.confined { Reader::confined } else { Reader::new };
        Ok(Self::read(&reader(self.directory.clone()).excluding(&self.exclusions), &self.path)?.0.draft)
    }
}
