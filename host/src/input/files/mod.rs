//! `--file`: which of the selected files go into a prompt, and how they are laid out in it.

mod select;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Reader;
use super::encoding::{SAMPLE_BYTES, decode_as_saved, is_binary, normalize_line_ends};
use super::reader::read_within;
use super::secrets::{holds_private_key, is_secret_path};
use super::text::{check_prompt_size, fenced, prompt_too_large, quoted};
use crate::model::UserError;
use crate::model::limits::{EACH_BYTES, MIB, PLAN_STEPS, PROMPT_BYTES};

const SECRET: &str = "likely a secret; name it exactly to send it";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileSet {
    pub files: Vec<TextFile>,
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextFile {
    pub path: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "skipped {}: {}", self.path, self.reason)
    }
}

impl FileSet {
    /// The prompt, then each file in a code block under its path.
    pub fn append_to(&self, prompt: &str) -> Result<String, UserError> {
        let whole = self.after(prompt.to_owned());
        check_prompt_size(whole.len(), "the prompt")?;
        Ok(whole)
    }

    /// The same, for a caller that checks the size later.
    pub fn after(&self, whole: String) -> String {
        self.files.iter().fold(whole, |whole, file| file.after(whole))
    }
}

impl TextFile {
    pub fn after(&self, mut whole: String) -> String {
        whole.truncate(whole.trim_end_matches('\n').len());
        whole + &format!("\n\nFile: {}\n{}", self.path, fenced(&self.text))
    }
}

/// Checks the count and the bytes of the files up to the one named.
type SizeCheck = fn(usize, usize, &str) -> Result<(), UserError>;

pub(super) fn fit_one_prompt(_count: usize, bytes: usize, newest: &str) -> Result<(), UserError> {
    check_prompt_size(bytes, &format!("the text of the files up to {newest}"))
}

pub(super) fn fit_one_run(count: usize, bytes: usize, newest: &str) -> Result<(), UserError> {
    if count <= PLAN_STEPS && bytes <= EACH_BYTES {
        return Ok(());
    }
    Err(UserError::limit(
        format!("with {newest}, --each is over its limit of {PLAN_STEPS} files or {} MiB", EACH_BYTES / MIB),
        "use a narrower pattern, and a second run for the rest",
    ))
}

enum Content {
    Text(String),
    Skip(String),
    TooLarge,
}

pub(super) fn collect(
    reader: &Reader,
    patterns: &[String],
    check_size: SizeCheck,
) -> Result<FileSet, UserError> {
    let selection = select::Selection::new(reader, patterns)?;
    let mut set = FileSet::default();
    let mut seen = HashSet::new();
    let mut bytes = 0;
    selection.visit(|path| {
        let is_closed =
            reader.is_confined() && dunce::canonicalize(path).is_ok_and(|real| reader.is_closed(&real));
        if is_closed || !seen.insert(path.to_owned()) {
            return Ok(());
        }
        let shown = shown(path, reader.cwd());
        let content = if selection.names_exactly(path) {
            Content::Text(reader.file(path.strip_prefix(reader.cwd()).unwrap_or(path))?)
        } else {
            screen(path, reader).unwrap_or_else(|error| Content::Skip(format!("unreadable: {error}")))
        };
        match content {
            Content::Text(text) => {
                bytes += shown.len() + text.len();
                check_size(set.files.len() + 1, bytes, &shown)?;
                set.files.push(TextFile { path: shown, text });
            }
            Content::Skip(reason) => set.skipped.push(Skipped { path: shown, reason }),
            Content::TooLarge => return Err(prompt_too_large(&shown)),
        }
        Ok(())
    })?;
    if let ([], [pattern, ..]) = (&set.files[..], patterns) {
        let hint = match set.skipped.first() {
            Some(first) => format!("{first}; `--attach` uploads a file that is not text"),
            None => "every file that it matches is left out by a `!` pattern".into(),
        };
        return Err(UserError::input(format!("{} selects no file that can be sent", quoted(pattern)), hint));
    }
    Ok(set)
}

/// Why `--file` on `folder`, with these `!` patterns, would not send the file at `path`. None if it would.
pub fn why_not_selected(
    reader: &Reader,
    folder: &Path,
    path: &Path,
    exclusions: &[String],
) -> Option<String> {
    let patterns = [&[".".to_owned()], exclusions].concat();
    match select::Selection::new(reader, &patterns) {
        Ok(selection) if selection.reaches(folder, path) => {}
        Ok(_) => return Some("it is ignored, or left out by a `!` pattern".into()),
        Err(error) => return Some(error.message),
    }
    match screen(path, reader) {
        Ok(Content::Text(_)) => None,
        Ok(Content::Skip(reason)) => Some(reason),
        Ok(Content::TooLarge) => Some("it is too large for a prompt".into()),
        Err(error) => Some(format!("unreadable: {error}")),
    }
}

/// Reads a file that a pattern matched, unless it is one that nobody means to send.
fn screen(path: &Path, reader: &Reader) -> std::io::Result<Content> {
    let cwd = reader.cwd();
    let skip = |reason: &str| Ok(Content::Skip(reason.to_owned()));
    let (real, real_cwd) = (dunce::canonicalize(path)?, dunce::canonicalize(cwd)?);
    if path.is_symlink() && !real.starts_with(&real_cwd) {
        return skip("a link that leads out of this folder");
    }
    if real.is_dir() {
        real.read_dir()?;
    }
    if !real.is_file() {
        return skip("not a regular file");
    }
    if is_secret_path(path.strip_prefix(cwd).unwrap_or(path))
        || is_secret_path(real.strip_prefix(&real_cwd).unwrap_or(&real))
    {
        return skip(SECRET);
    }
    let mut file = File::open(&real)?;
    let mut head = Vec::new();
    file.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut head)?;
    if is_binary(&head) {
        return skip("binary");
    }
    let Some(bytes) = read_within(head.as_slice().chain(file), PROMPT_BYTES)? else {
        return Ok(Content::TooLarge);
    };
    match decode_as_saved(&bytes, "it") {
        Ok((text, _)) if holds_private_key(&text) => skip(SECRET),
        Ok((text, encoding)) => {
            reader.note_encoding(&shown(path, cwd), &encoding);
            Ok(Content::Text(normalize_line_ends(&text)))
        }
        Err(error) => skip(error.message.trim_start_matches("it, ")),
    }
}

/// Relative where it can be, with `/` on every system, and on one line.
fn shown(path: &Path, cwd: &Path) -> String {
    let path = path.strip_prefix(cwd).unwrap_or(path).to_string_lossy();
    path.replace(std::path::MAIN_SEPARATOR, "/").replace(char::is_control, "\u{fffd}")
}
