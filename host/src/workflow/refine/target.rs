//! `--out`: the one file, or the folder, that a refine may write.

use std::io;
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use serde::{Deserialize, Serialize};

use crate::model::UserError;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    /// The folder that is written to, which for a folder target may not exist yet.
    pub(super) folder: PathBuf,
    /// The one file in it; none if the model names the files.
    pub(super) file: Option<String>,
}

impl Target {
    /// `path` is absolute. It is a folder if there is one there, or if `as_folder` says so.
    pub fn new(path: &Path, as_folder: bool) -> Result<Self, UserError> {
        Self::check_writable(path, as_folder).map_err(|error| {
            UserError::input(
                format!("--out {} cannot be written: {error}", path.display()),
                "name a file, or a folder ending in `/`, inside a folder that exists and that you can write to",
            )
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn check_writable(path: &Path, as_folder: bool) -> io::Result<Self> {
        // The person's own link is followed now, once.
        let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let existing = match path.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            other => Some(other?),
        };
        match &existing {
            Some(found) if !found.is_dir() && as_folder => {
                return Err(io::Error::other("it is not a folder"));
            }
            Some(found) if !found.is_dir() && !found.is_file() => {
                return Err(io::Error::other("it is not a plain file"));
            }
            Some(found) if found.permissions().readonly() => return Err(io::Error::other("it is read-only")),
            _ => {}
        }
        let parent = dunce::canonicalize(if path.is_dir() { &path } else { path.parent().unwrap_or(&path) })?;
        cap_tempfile::TempFile::new(&Dir::open_ambient_dir(&parent, ambient_authority())?)?;
        if path.is_dir() {
            return Ok(Self { folder: parent, file: None });
        }
        let name = path.file_name().and_then(|name| name.to_str());
        let name = name.ok_or_else(|| io::Error::other("its name is not text"))?;
        Ok(match as_folder {
            true => Self { folder: parent.join(name), file: None },
            false => Self { folder: parent, file: Some(name.into()) },
        })
    }
}
