//! What a refine was asked to do, and the steps that give its spec to the two roles.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Target;
use super::draft::Draft;
use crate::engine::StepSpec;
use crate::input::{FileSet, Reader, TextFile};
use crate::model::UserError;

/// The name of a draft when there is no `--out`.
const UNNAMED: &str = "draft.md";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RefineJob {
    pub task: String,
    /// From `--spec` and `--file`.
    pub files: FileSet,
    pub history: Option<String>,
    pub out: Option<Target>,
    pub creator: Option<String>,
    pub reviewer: Option<String>,
    pub max_retries: u32,
    /// The caller has a command for each draft. The command itself never comes to the host.
    pub check: bool,
    pub review_only: Option<Work>,
}

impl RefineJob {
    /// None if the model names the files.
    pub(super) fn file_name(&self) -> Option<&str> {
        self.out.as_ref().map_or(Some(UNNAMED), |target| target.file.as_deref())
    }

    /// Both roles get their spec from here, so it is the same.
    fn step(&self, id: &str, role: &str, decisions: &[String]) -> StepSpec {
        StepSpec::new(id, &self.task)
            .role(role)
            .explaining_masks()
            .field("files", self.files.after(String::new()).trim_start())
            .field("history", self.history.clone().unwrap_or_default())
            .field("decisions", decisions.join("\n\n"))
    }

    /// Whether the person's own text holds this.
    pub(super) fn quotes(&self, text: &str) -> bool {
        let files = self.files.files.iter().map(|file| &file.text);
        files.chain([&self.task]).chain(&self.history).any(|own| own.contains(text))
    }

    pub(super) fn create_step(&self, id: &str, decisions: &[String]) -> StepSpec {
        self.step(id, "draft_creator", decisions)
            .field("target", self.file_name().unwrap_or("/"))
            .primary(self.creator.clone())
            .apart_from(self.reviewer.iter().cloned().collect())
    }

    pub(super) fn review_step(&self, id: &str, decisions: &[String], draft: String) -> StepSpec {
        self.step(id, "draft_reviewer", decisions).field("draft", draft).primary(self.reviewer.clone())
    }
}

/// The file or folder of `--review-only`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Work {
    pub(super) path: PathBuf,
    pub(super) draft: Draft,
    directory: PathBuf,
    confined: bool,
}

impl Work {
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
        Ok((Self { path, draft, directory: reader.cwd().into(), confined: reader.is_confined() }, set))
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
        Ok(Self::read(&reader(self.directory.clone()), &self.path)?.0.draft)
    }
}
