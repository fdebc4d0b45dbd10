//! `--out`: checked before anything is sent, and written through a handle that cannot reach outside it.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};
use serde::{Deserialize, Serialize};

use super::draft::Draft;
use crate::input::TextFile;
use crate::model::UserError;

/// A file in the folder beyond this many has no stamp, and so is never overwritten unasked.
const STAMPED_FILES: usize = 10_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    /// The folder that is written to, which for a folder target may not exist yet.
    folder: PathBuf,
    /// The one file in it; none if the model names the files.
    pub file: Option<String>,
    /// The files' sizes and times when we last knew them to be safe to replace.
    stamps: BTreeMap<PathBuf, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Unpublished {
    #[error("{} changed during the run, so it was not overwritten", .0.display())]
    Changed(PathBuf),
    #[error("the result could not be written: {0}")]
    Unwritable(String),
}

impl From<io::Error> for Unpublished {
    fn from(error: io::Error) -> Self {
        Self::Unwritable(error.to_string())
    }
}

impl Target {
    /// `path` is absolute. It is a folder if there is one there, or if `as_folder` says so.
    pub fn new(path: &Path, as_folder: bool) -> Result<Self, UserError> {
        Self::probe(path, as_folder).map_err(|error| {
            UserError::input(
                format!("--out {} cannot be written: {error}", path.display()),
                "name a file, or a folder ending in `/`, inside a folder that exists and that you can write to",
            )
        })
    }

    fn probe(path: &Path, as_folder: bool) -> io::Result<Self> {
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
        let parent = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
        let dir = Dir::open_ambient_dir(parent, ambient_authority())?;
        cap_tempfile::TempFile::new(&dir)?;
        let mut target = if as_folder || path.is_dir() {
            Self { folder: path.clone(), file: None, stamps: BTreeMap::new() }
        } else {
            let name = path
                .file_name()
                .and_then(|name| name.to_str())
                .ok_or_else(|| io::Error::other("its name is not text"))?;
            Self { folder: parent.into(), file: Some(name.into()), stamps: BTreeMap::new() }
        };
        let files = ignore::WalkBuilder::new(&path)
            .standard_filters(false)
            .filter_entry(|entry| entry.file_name() != ".git")
            .build();
        target.stamp(
            files
                .flatten()
                .map(ignore::DirEntry::into_path)
                .filter(|path| path.to_str().is_some())
                .take(STAMPED_FILES),
        );
        Ok(target)
    }

    pub fn paths_of(&self, draft: &Draft) -> Vec<PathBuf> {
        draft.paths_in(&self.folder)
    }

    fn stamp(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.stamps.extend(paths.into_iter().filter_map(|path| Some((path.clone(), stamp_of(&path)?))));
    }

    /// Every file is written in full before any is put in place. Returns the target as it then is.
    pub fn publish(&self, draft: &Draft, overwrite: bool) -> Result<Self, Unpublished> {
        if self.file.is_none() && !self.folder.exists() {
            std::fs::create_dir(&self.folder)?;
        }
        let dir = Dir::open_ambient_dir(&self.folder, ambient_authority())?;
        let mut staged = Vec::new();
        for (file, path) in draft.files.iter().zip(self.paths_of(draft)) {
            let existing = dir.symlink_metadata(&file.path).ok();
            if existing.as_ref().is_some_and(|found| !found.is_file()) {
                return Err(Unpublished::Unwritable(format!("{} is not a plain file", path.display())));
            }
            // After a crash, it may be there already.
            let same_size = existing.is_some_and(|found| found.len() == file.text.len() as u64);
            if !same_size || dir.read(&file.path)? != file.text.as_bytes() {
                let written = Staged::write(&dir, file);
                staged.push((
                    written
                        .map_err(|error| Unpublished::Unwritable(format!("{}: {error}", path.display())))?,
                    path,
                ));
            }
        }
        if let Some((_, path)) =
            staged.iter().find(|(_, path)| !overwrite && stamp_of(path).as_ref() != self.stamps.get(path))
        {
            return Err(Unpublished::Changed(path.clone()));
        }
        staged.into_iter().try_for_each(|(file, _)| file.commit())?;
        let mut after = self.clone();
        after.stamp(self.paths_of(draft));
        Ok(after)
    }
}

fn stamp_of(path: &Path) -> Option<String> {
    let found = path.symlink_metadata().ok()?;
    let changed = found.modified().ok()?.duration_since(std::time::UNIX_EPOCH).unwrap_or_default();
    Some(format!("{} {}", found.len(), changed.as_nanos()))
}

/// A file that is written under a temporary name beside its own, and is removed unless it is committed.
pub struct Staged<'a> {
    dir: &'a Dir,
    path: &'a Path,
    temporary: PathBuf,
}

impl<'a> Staged<'a> {
    pub fn write(dir: &'a Dir, file: &'a TextFile) -> io::Result<Self> {
        let path = Path::new(&file.path);
        if let Some(parent) = path.parent().filter(|parent| !parent.as_os_str().is_empty()) {
            dir.create_dir_all(parent)?;
        }
        let temporary = path.with_file_name(format!(
            ".tabcouncil-{:x}.tmp",
            getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?
        ));
        let mut output = dir.open_with(&temporary, OpenOptions::new().write(true).create_new(true))?;
        let staged = Self { dir, path, temporary };
        if let Ok(existing) = dir.metadata(path) {
            output.set_permissions(existing.permissions())?;
        }
        output.write_all(file.text.as_bytes())?;
        output.sync_all()?;
        Ok(staged)
    }

    pub fn commit(self) -> io::Result<()> {
        self.dir.rename(&self.temporary, self.dir, self.path)
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        // After a commit there is nothing left to remove.
        let _ = self.dir.remove_file(&self.temporary);
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::super::draft::tests::draft;
    use super::*;

    #[test]
    fn one_changed_file_keeps_every_file_from_being_written() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] = ["a", "b"].map(|name| dunce::canonicalize(folder.path()).unwrap().join(name));
        fs::write(&second, "old").unwrap();
        let target = Target::new(folder.path(), false).unwrap();
        fs::write(&second, "the person's edit").unwrap();
        assert_eq!(
            target.publish(&draft(&["a", "b"]), false).unwrap_err(),
            Unpublished::Changed(second.clone())
        );
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        target.publish(&draft(&["a", "b"]), true).unwrap();
        assert_eq!([first, second].map(|path| fs::read_to_string(path).unwrap()), ["new\n", "new\n"]);
    }

    #[test]
    fn publishing_again_after_a_crash_is_harmless() {
        let folder = tempfile::tempdir().unwrap();
        let target = Target::new(&folder.path().join("new"), true).unwrap();
        target.publish(&draft(&["./a", "deep/b"]), false).unwrap();
        assert!(target.publish(&draft(&["./a", "deep/b"]), false).is_ok());
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_no_way_out_and_a_mode_is_kept() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let [folder, outside] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        symlink(outside.path(), folder.path().join("link")).unwrap();
        let script = folder.path().join("run");
        fs::write(&script, "old").unwrap();
        fs::set_permissions(&script, fs::Permissions::from_mode(0o750)).unwrap();
        let target = Target::new(folder.path(), false).unwrap();
        assert!(matches!(target.publish(&draft(&["link/a"]), true), Err(Unpublished::Unwritable(_))));
        assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 0);
        target.publish(&draft(&["run"]), false).unwrap();
        assert_eq!(script.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    }
}
