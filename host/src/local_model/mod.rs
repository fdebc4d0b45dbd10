//! The local model's files: which they are, and how they get into the home folder.

mod download;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tabcouncil_encoder::{VOCABULARY_FILE, WEIGHTS_FILE};

use crate::model::{ErrorKind, UserError};

pub const REMEDY: &str = "run `tabcouncil model install`";

/// Reads pairs of texts, for plans and panels.
pub const READER: Model = Model {
    name: "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
    revision: "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
    subfolder: None,
    files: [
        Part {
            name: VOCABULARY_FILE,
            bytes: 16_331_396,
            sha256: "3aca3ce69a0a35aeb144a52c4f1d41c4246b8785f8f398315cc8fb6b24057810",
        },
        Part {
            name: WEIGHTS_FILE,
            bytes: 557_652_046,
            sha256: "65af59b1ff4450b09ecbf13ca35c840dbf038b26ff8e10e5ea89ca724828ed1e",
        },
    ],
};

/// Screens a panel's findings, so that the reader gets only the doubtful pairs. The reader works without it.
pub const SCREEN: Model = Model {
    name: "ibm-granite/granite-embedding-107m-multilingual",
    revision: "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    subfolder: Some("granite-embedding-107m-multilingual"),
    files: [
        Part {
            name: VOCABULARY_FILE,
            bytes: 9_081_382,
            sha256: "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78",
        },
        Part {
            name: WEIGHTS_FILE,
            bytes: 214_000_232,
            sha256: "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
        },
    ],
};

/// The `root` that its methods take is the reader's folder, which holds the other.
pub struct Model {
    pub name: &'static str,
    /// The probes were fitted on exactly these weights.
    revision: &'static str,
    subfolder: Option<&'static str>,
    files: [Part; 2],
}

struct Part {
    name: &'static str,
    bytes: u64,
    sha256: &'static str,
}

impl Part {
    fn has_its_size(&self, folder: &Path) -> bool {
        fs::metadata(folder.join(self.name)).is_ok_and(|file| file.is_file() && file.len() == self.bytes)
    }

    fn is_whole(&self, folder: &Path) -> bool {
        let mut hash = Sha256::new();
        self.has_its_size(folder)
            && File::open(folder.join(self.name)).and_then(|mut file| io::copy(&mut file, &mut hash)).is_ok()
            && hex::encode(hash.finalize()) == self.sha256
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Presence {
    Absent,
    Installed,
    Damaged,
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// The address of a model hub.
    Hub(&'a str),
    /// Laid out as the installed one is.
    Folder(&'a Path),
}

impl Model {
    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|part| part.bytes).sum()
    }

    pub fn folder_in(&self, root: &Path) -> PathBuf {
        self.subfolder.map_or_else(|| root.to_owned(), |name| root.join(name))
    }

    pub fn presence(&self, root: &Path) -> Presence {
        let folder = self.folder_in(root);
        match folder.exists() {
            false => Presence::Absent,
            true if self.files.iter().all(|part| part.is_whole(&folder)) => Presence::Installed,
            true => Presence::Damaged,
        }
    }

    /// Files gather beside its folder, which appears only when all are whole. `progress` is told how many bytes are there.
    /// Returns false if it was whole already.
    pub async fn install(
        &self,
        root: &Path,
        source: Source<'_>,
        progress: impl Fn(u64),
    ) -> Result<bool, UserError> {
        let _lock = lock(root)?;
        if self.presence(root) == Presence::Installed {
            return Ok(false);
        }
        let folder = self.folder_in(root);
        let partial = folder.with_extension("partial");
        fs::create_dir_all(&partial).map_err(unwritable(&partial))?;
        let mut before = 0;
        for part in &self.files {
            let file = partial.join(part.name);
            self.get(part, &file, source, |bytes| progress(before + bytes)).await?;
            if !part.is_whole(&partial) {
                fs::remove_file(&file).map_err(unwritable(&file))?;
                return Err(self.not_its_file(part, source));
            }
            before += part.bytes;
            progress(before);
        }
        self.move_in(&partial, &folder).map_err(unwritable(&folder))?;
        Ok(true)
    }

    async fn get(
        &self,
        part: &Part,
        file: &Path,
        source: Source<'_>,
        progress: impl Fn(u64),
    ) -> Result<(), UserError> {
        match source {
            Source::Hub(hub) => {
                let Self { name, revision, .. } = self;
                let address =
                    format!("{}/{name}/resolve/{revision}/{}", hub.trim_end_matches('/'), part.name);
                download::to(file, &address, part.bytes, progress).await
            }
            Source::Folder(from) => {
                let from = self.folder_in(from);
                let original = part.has_its_size(&from).then(|| File::open(from.join(part.name)).ok());
                let mut original = original.flatten().ok_or_else(|| self.not_its_file(part, source))?;
                let copied = File::create(file).and_then(|mut copy| io::copy(&mut original, &mut copy));
                copied.map(drop).map_err(unwritable(file))
            }
        }
    }

    /// A damaged folder is mended file by file, as it may hold the other model.
    fn move_in(&self, partial: &Path, folder: &Path) -> io::Result<()> {
        if !folder.exists() {
            return fs::rename(partial, folder);
        }
        self.files.iter().try_for_each(|part| fs::rename(partial.join(part.name), folder.join(part.name)))?;
        fs::remove_dir_all(partial)
    }

    fn not_its_file(&self, part: &Part, source: Source) -> UserError {
        let Self { name, revision, .. } = self;
        match source {
            Source::Hub(_) => UserError::input(
                format!("the {} that was downloaded has the wrong checksum, and was deleted", part.name),
                "try again, or set HF_ENDPOINT to another mirror",
            ),
            Source::Folder(from) => UserError::input(
                format!(
                    "{} is missing, unreadable or not the model's",
                    self.folder_in(from).join(part.name).display()
                ),
                format!(
                    "that folder needs the {WEIGHTS_FILE} and {VOCABULARY_FILE} of {name}, at revision {revision}"
                ),
            ),
        }
    }
}

/// Also what an unfinished download left. Returns false if there was nothing.
pub fn remove(folder: &Path) -> Result<bool, UserError> {
    let _lock = lock(folder)?;
    Ok(delete(folder)? | delete(&folder.with_extension("partial"))?)
}

fn delete(folder: &Path) -> Result<bool, UserError> {
    match fs::remove_dir_all(folder) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(unwritable(folder)(error)),
    }
}

fn lock(folder: &Path) -> Result<File, UserError> {
    let path = folder.with_extension("lock");
    path.parent().map_or(Ok(()), crate::platform::create_private_dir).map_err(unwritable(folder))?;
    let file = File::create(&path).map_err(unwritable(&path))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(fs::TryLockError::WouldBlock) => {
            Err(UserError::usage("another command is installing the model", "wait for it to end"))
        }
        Err(fs::TryLockError::Error(error)) => Err(unwritable(&path)(error)),
    }
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> UserError {
    move |error| {
        let megabytes = (READER.bytes() + SCREEN.bytes()).div_ceil(1_000_000);
        let hint = format!("check its permissions, and that {megabytes} MB are free");
        UserError::new(ErrorKind::Store, format!("cannot write {}: {error}", path.display()), hint)
    }
}
