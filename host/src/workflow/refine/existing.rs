//! Looks at what is on disk where a draft wants to write, and decides whether a site may see it.

use std::io;
use std::path::Path;

use base64::prelude::*;
use serde::{Deserialize, Serialize};

use super::Target;
use super::paths::PathMap;
use crate::input::{Reader, decode, why_not_selected};
use crate::model::limits::PROMPT_BYTES;

/// It is journalled, so that a replay sees what the first pass saw.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Existing {
    Absent,
    File(ExistingFile),
    /// A text file that `--file` on the folder would not have selected, and why.
    Withheld(String),
    /// Something that refine never replaces, and why.
    Unwritable(String),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ExistingFile {
    pub text: String,
    base64: String,
}

impl ExistingFile {
    pub fn bytes(&self) -> Vec<u8> {
        BASE64_STANDARD.decode(&self.base64).unwrap_or_default()
    }
}

impl Existing {
    /// `was_sent` says whether the person has already sent this text, which then needs no screening.
    pub fn read(target: &Target, paths: &PathMap, path: &str, was_sent: impl Fn(&str) -> bool) -> Self {
        let file = match read_text_file(&target.folder, path) {
            Ok(Some(file)) => file,
            Ok(None) => return Self::Absent,
            Err(error) => return Self::Unwritable(error.to_string()),
        };
        let reader = Reader::new(paths.directory.clone());
        match was_sent(&file.text) {
            true => Self::File(file),
            false => {
                match why_not_selected(&reader, &target.folder, &target.folder.join(path), &paths.exclusions)
                {
                    None => Self::File(file),
                    Some(reason) => Self::Withheld(reason),
                }
            }
        }
    }
}

fn read_text_file(folder: &Path, path: &str) -> io::Result<Option<ExistingFile>> {
    let mut place = folder.to_owned();
    for part in Path::new(path).components() {
        place.push(part);
        match place.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Ok(found) if found.is_symlink() => {
                return Err(io::Error::other("it is a link, or lies behind one"));
            }
            other => other?,
        };
    }
    let found = place.metadata()?;
    let faults = [
        (!found.is_file(), "it is not a plain file"),
        (found.permissions().readonly(), "it is read-only"),
        // UTF-16 takes two bytes for each that a prompt needs.
        (found.len() > 2 * PROMPT_BYTES as u64, "it is too large for a prompt"),
    ];
    if let Some((_, fault)) = faults.into_iter().find(|(applies, _)| *applies) {
        return Err(io::Error::other(fault));
    }
    let bytes = std::fs::read(&place)?;
    let text = decode(&bytes, "it").map_err(|error| io::Error::other(error.message))?;
    Ok(Some(ExistingFile { text, base64: BASE64_STANDARD.encode(bytes) }))
}
