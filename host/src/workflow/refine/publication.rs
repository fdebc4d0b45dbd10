//! Writes a set of files wholly or not at all, and takes it back.
//!
//! Before the project is touched, `published/N` in the run's folder gets the `old` and the `new` bytes of each file,
//! and a record. While the record says that writing or undoing is under way, [`recover`] puts the old set back.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::diff::FileChange;
use crate::platform::create_private_dir;

const RECORD: &str = "record.json";

/// Two runs may write to one project, and each must see the other's files before it decides.
static WRITING: Mutex<()> = Mutex::new(());

/// Why nothing was written. It is journalled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Unpublished {
    #[error("{} changed during the run or was not shown to the creator, so it was not overwritten", .0.display())]
    Changed(PathBuf),
    #[error("the result could not be written: {0}")]
    Unwritable(String),
    #[error("{0}, so it was not written")]
    Doubtful(String),
}

impl From<io::Error> for Unpublished {
    fn from(error: io::Error) -> Self {
        Self::Unwritable(error.to_string())
    }
}

#[derive(Debug, thiserror::Error)]
pub enum UndoError {
    #[error("it has written no file that can be put back")]
    NothingWritten,
    #[error("it is already undone")]
    AlreadyUndone,
    #[error("{} has changed since it was written", .0.display())]
    Changed(PathBuf),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What `undo` did.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Undone {
    pub restored: Vec<PathBuf>,
    pub removed: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Writing,
    Written,
    Undoing,
    Undone,
}

#[derive(Serialize, Deserialize)]
struct Record {
    /// Tells a replay that this publication is the one that it is about to make.
    key: String,
    state: State,
    folder: PathBuf,
    files: Vec<RecordedFile>,
    /// Each before the folders inside it.
    created_folders: Vec<PathBuf>,
    /// Part of the temporary files' names, so that they can be found after a crash.
    token: u64,
}

#[derive(Serialize, Deserialize)]
struct RecordedFile {
    path: String,
    existed: bool,
}

pub struct Publication {
    /// `published/N` in the run's folder.
    archive: PathBuf,
    record: Record,
}

/// With `overwrite`, a file is replaced even if it is not what its change expects. It is still kept.
pub fn publish(
    run_folder: &Path,
    key: &str,
    folder: &Path,
    changes: Vec<FileChange>,
    overwrite: bool,
) -> Result<(), Unpublished> {
    let _only_writer = WRITING.lock();
    recover(run_folder)?;
    if Publication::find(run_folder, key)?.is_some() {
        return Ok(());
    }
    let mut needed = Vec::new();
    for change in changes.into_iter().filter(|change| !change.changes_nothing()) {
        let on_disk = read_if_present(folder, &change.path)?;
        if on_disk != change.old && on_disk.as_ref() != Some(&change.new) && !overwrite {
            return Err(Unpublished::Changed(folder.join(change.path)));
        }
        needed.extend(Some(FileChange { old: on_disk, ..change }).filter(|change| !change.changes_nothing()));
    }
    let mut publication = Publication::begin(run_folder, key, folder, &needed)?;
    let written = publication.write(&needed);
    if written.is_err() {
        publication.roll_back().map_err(|error| {
            let kept = publication.archive.join("old");
            io::Error::other(format!(
                "some files could not be put back ({error}); they are kept in {}",
                kept.display()
            ))
        })?;
    }
    written
}

/// Takes back the run's publications, newest first. A run has several only if a step was redone.
pub fn undo(run_folder: &Path) -> Result<Undone, UndoError> {
    let _only_writer = WRITING.lock();
    recover(run_folder)?;
    let mut publications = Publication::all(run_folder)?;
    publications.retain(|publication| !publication.record.files.is_empty());
    let mut outcome =
        Err(if publications.is_empty() { UndoError::NothingWritten } else { UndoError::AlreadyUndone });
    for publication in publications.iter_mut().rev().filter(|publication| !publication.is_undone()) {
        let changes = publication.changes()?;
        if let Some(path) = publication.changed_since(&changes)? {
            // An earlier publication that the person had changed before the later one is theirs to keep.
            return outcome.map_err(|_| UndoError::Changed(path));
        }
        publication.save_state(State::Undoing)?;
        publication.roll_back()?;
        let mut undone: Undone = outcome.unwrap_or_default();
        for change in changes {
            let path: PathBuf = publication.record.folder.join(change.path).components().collect();
            undone.restored.retain(|restored| *restored != path);
            if change.old.is_some() { undone.restored.push(path) } else { undone.removed.push(path) }
        }
        outcome = Ok(undone);
    }
    outcome
}

/// Puts the old files back wherever a crash cut a publication or an undo short.
pub fn recover(run_folder: &Path) -> io::Result<()> {
    let unfinished =
        |publication: &Publication| matches!(publication.record.state, State::Writing | State::Undoing);
    Publication::all(run_folder)?
        .into_iter()
        .filter(unfinished)
        .try_for_each(|mut publication| publication.roll_back())
}

impl Publication {
    pub fn find(run_folder: &Path, key: &str) -> io::Result<Option<Self>> {
        Ok(Self::all(run_folder)?.into_iter().find(|publication| publication.record.key == key))
    }

    pub fn is_undone(&self) -> bool {
        self.record.state == State::Undone
    }

    pub fn changes(&self) -> io::Result<Vec<FileChange>> {
        let read = |side: &str, path: &str| std::fs::read(self.archive.join(side).join(path));
        let change = |RecordedFile { path, existed }: &RecordedFile| {
            let old = existed.then(|| read("old", path)).transpose()?;
            Ok(FileChange { path: path.clone(), old, new: read("new", path)? })
        };
        self.record.files.iter().map(change).collect()
    }

    fn archive(run_folder: &Path, index: usize) -> PathBuf {
        run_folder.join("published").join((index + 1).to_string())
    }

    /// Oldest first.
    fn all(run_folder: &Path) -> io::Result<Vec<Self>> {
        let archives = (0..).map(|index| Self::archive(run_folder, index));
        let load = |archive: PathBuf| {
            Ok(Self { record: serde_json::from_slice(&std::fs::read(archive.join(RECORD))?)?, archive })
        };
        archives.take_while(|archive| archive.join(RECORD).exists()).map(load).collect()
    }

    fn begin(run_folder: &Path, key: &str, folder: &Path, changes: &[FileChange]) -> io::Result<Self> {
        let archive = Self::archive(run_folder, Self::all(run_folder)?.len());
        let mut created_folders = Vec::new();
        for FileChange { path, old, new } in changes {
            if let Some(old) = old {
                save_durably(&archive.join("old").join(path), old)?;
            }
            save_durably(&archive.join("new").join(path), new)?;
            let destination = folder.join(path);
            created_folders.extend(
                destination.ancestors().skip(1).take_while(|parent| !parent.exists()).map(Path::to_owned),
            );
        }
        created_folders.sort();
        created_folders.dedup();
        let files = changes
            .iter()
            .map(|change| RecordedFile { path: change.path.clone(), existed: change.old.is_some() });
        let token = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
        let record = Record {
            key: key.into(),
            state: State::Writing,
            folder: folder.into(),
            files: files.collect(),
            created_folders,
            token,
        };
        let mut publication = Self { archive, record };
        publication.save_state(State::Writing)?;
        Ok(publication)
    }

    fn save_state(&mut self, state: State) -> io::Result<()> {
        self.record.state = state;
        save_durably(&self.archive.join(RECORD), &serde_json::to_vec(&self.record)?)
    }

    /// Every file is written in full before any is put in place.
    fn write(&mut self, changes: &[FileChange]) -> Result<(), Unpublished> {
        let folder = &self.record.folder;
        if !folder.exists() {
            std::fs::create_dir(folder)?;
        }
        let dir = Dir::open_ambient_dir(folder, ambient_authority())?;
        for (index, change) in changes.iter().enumerate() {
            self.stage(&dir, index, &change.new)?;
        }
        // Staging takes a while, in which an editor may have saved.
        for change in changes {
            if read_if_present(folder, &change.path)? != change.old {
                return Err(Unpublished::Changed(folder.join(&change.path)));
            }
        }
        (0..changes.len()).try_for_each(|index| self.put_in_place(&dir, index))?;
        Ok(self.save_state(State::Written)?)
    }

    /// Restores each file that holds its new bytes, and leaves any other alone. It can be repeated.
    fn roll_back(&mut self) -> io::Result<()> {
        let folder = &self.record.folder;
        if folder.exists() {
            let dir = Dir::open_ambient_dir(folder, ambient_authority())?;
            let mut written = Vec::new();
            for (index, change) in self.changes()?.into_iter().enumerate() {
                // It is there only if the file was staged and not yet renamed.
                let _ = dir.remove_file(self.temporary(index));
                if read_if_present(folder, &change.path).ok().flatten() == Some(change.new) {
                    change.old.iter().try_for_each(|old| self.stage(&dir, index, old))?;
                    written.push(index);
                }
            }
            for index in written {
                match &self.record.files[index] {
                    RecordedFile { existed: true, .. } => self.put_in_place(&dir, index)?,
                    RecordedFile { path, .. } => dir.remove_file(path)?,
                }
            }
        }
        // A folder in which the person has put something else stays.
        self.record.created_folders.iter().rev().for_each(|created| drop(std::fs::remove_dir(created)));
        match self.record.state {
            State::Undoing => self.save_state(State::Undone),
            // The record goes first, so that it never names a copy that is gone.
            _ => std::fs::remove_file(self.archive.join(RECORD))
                .and_then(|()| std::fs::remove_dir_all(&self.archive)),
        }
    }

    /// A file that is neither as it was written nor as it was before.
    fn changed_since(&self, changes: &[FileChange]) -> io::Result<Option<PathBuf>> {
        for change in changes {
            let on_disk = read_if_present(&self.record.folder, &change.path)?;
            if on_disk != change.old && on_disk.as_ref() != Some(&change.new) {
                return Ok(Some(self.record.folder.join(&change.path)));
            }
        }
        Ok(None)
    }

    fn temporary(&self, index: usize) -> PathBuf {
        let name = format!(".tabcouncil-{:x}-{index}.tmp", self.record.token);
        Path::new(&self.record.files[index].path).with_file_name(name)
    }

    /// Writes under a temporary name beside the file, with the file's permissions.
    fn stage(&self, dir: &Dir, index: usize, bytes: &[u8]) -> io::Result<()> {
        let (path, temporary) = (&self.record.files[index].path, self.temporary(index));
        let write = || {
            if let Some(parent) = temporary.parent().filter(|parent| !parent.as_os_str().is_empty()) {
                dir.create_dir_all(parent)?;
            }
            let mut output = dir.open_with(&temporary, OpenOptions::new().write(true).create_new(true))?;
            if let Ok(existing) = dir.metadata(path) {
                output.set_permissions(existing.permissions())?;
            }
            output.write_all(bytes)?;
            output.sync_all()
        };
        write().map_err(|error| naming(&self.record.folder.join(path), &error))
    }

    fn put_in_place(&self, dir: &Dir, index: usize) -> io::Result<()> {
        let path = &self.record.files[index].path;
        dir.rename(self.temporary(index), dir, path)
            .map_err(|error| naming(&self.record.folder.join(path), &error))
    }
}

/// The read cannot follow a link out of `folder`.
fn read_if_present(folder: &Path, path: &str) -> io::Result<Option<Vec<u8>>> {
    let read = || {
        let dir = Dir::open_ambient_dir(folder, ambient_authority())?;
        match dir.symlink_metadata(path)?.is_file() {
            true => dir.read(path),
            false => Err(io::Error::other("it is not a plain file")),
        }
    };
    match read() {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(naming(&folder.join(path), &error)),
    }
}

fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

/// Saves a file in the run's folder, whole or not at all.
pub fn save_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    create_private_dir(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests;
