//! The local model's files: which they are, and how they get into the home folder.

mod download;

use std::fs::{self, File};
use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};
use tabcouncil_encoder::{VOCABULARY_FILE, WEIGHTS_FILE};

use crate::model::{ErrorKind, UserError};

pub const NAME: &str = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli";
/// The probes were fitted on exactly these weights.
const REVISION: &str = "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c";
const FILES: [Part; 2] = [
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
];
pub const BYTES: u64 = FILES[0].bytes + FILES[1].bytes;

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

pub fn presence(folder: &Path) -> Presence {
    match folder.exists() {
        false => Presence::Absent,
        true if FILES.iter().all(|part| part.is_whole(folder)) => Presence::Installed,
        true => Presence::Damaged,
    }
}

pub enum Source<'a> {
    /// The address of a model hub.
    Hub(&'a str),
    Folder(&'a Path),
}

/// Files gather beside `folder`, which appears only when all are whole. `progress` is told how many bytes are there.
/// Returns false if it was whole already.
pub async fn install(folder: &Path, source: Source<'_>, progress: impl Fn(u64)) -> Result<bool, UserError> {
    let _lock = lock(folder)?;
    if presence(folder) == Presence::Installed {
        return Ok(false);
    }
    let partial = folder.with_extension("partial");
    fs::create_dir_all(&partial).map_err(unwritable(&partial))?;
    let mut before = 0;
    for part in &FILES {
        let file = partial.join(part.name);
        match source {
            Source::Hub(hub) => {
                let address =
                    format!("{}/{NAME}/resolve/{REVISION}/{}", hub.trim_end_matches('/'), part.name);
                download::to(&file, &address, part.bytes, |bytes| progress(before + bytes)).await?;
            }
            Source::Folder(from) if part.has_its_size(from) => {
                let mut original =
                    File::open(from.join(part.name)).map_err(|_| not_the_model(part, &source))?;
                File::create(&file)
                    .and_then(|mut copy| io::copy(&mut original, &mut copy))
                    .map_err(unwritable(&file))?;
            }
            Source::Folder(_) => return Err(not_the_model(part, &source)),
        }
        if !part.is_whole(&partial) {
            fs::remove_file(&file).map_err(unwritable(&file))?;
            return Err(not_the_model(part, &source));
        }
        before += part.bytes;
        progress(before);
    }
    delete(folder)?;
    fs::rename(&partial, folder).map_err(unwritable(folder))?;
    Ok(true)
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

fn not_the_model(part: &Part, source: &Source) -> UserError {
    match source {
        Source::Hub(_) => UserError::input(
            format!("the {} that was downloaded has the wrong checksum, and was deleted", part.name),
            "try again, or set HF_ENDPOINT to another mirror",
        ),
        Source::Folder(from) => UserError::input(
            format!("{} is missing, unreadable or not the model's", from.join(part.name).display()),
            format!(
                "name a folder with the {WEIGHTS_FILE} and {VOCABULARY_FILE} of {NAME}, at revision {REVISION}"
            ),
        ),
    }
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> UserError {
    move |error| {
        let hint = format!("check its permissions, and that {} MB are free", BYTES.div_ceil(1_000_000));
        UserError::new(ErrorKind::Store, format!("cannot write {}: {error}", path.display()), hint)
    }
}
