//! The files in a panel's input, whole or as a diff, and which of their lines the reviewers saw.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use super::diff;
use crate::input::project;
use crate::input::stdin::STDIN;

#[derive(Debug, Default)]
pub struct ReviewedFile {
    /// From the top of the repository, as a pull request names it.
    pub path: String,
    /// Another name that the input has for it: the one before a rename, or the one from the working directory.
    pub old_path: Option<String>,
    pub is_deleted: bool,
    /// The numbers of the lines that were shown, as they are after the change.
    pub spans: Vec<Range<u32>>,
    /// Each with its number, and [`squeezed`].
    pub lines: Vec<(u32, String)>,
    /// Lines that a diff takes out. They have no number any more.
    pub removed: Vec<String>,
}

impl ReviewedFile {
    pub fn new(path: String) -> Self {
        Self { path, ..Self::default() }
    }

    pub fn add_line(&mut self, number: u32, text: &str) {
        let end = number.saturating_add(1);
        match self.spans.last_mut() {
            Some(span) if span.start <= number && number <= span.end => span.end = span.end.max(end),
            _ => self.spans.push(number..end),
        }
        self.lines.push((number, squeezed(text)));
    }

    /// The part of the lines `first` to `last` that was shown. It stays in one hunk, as a comment on GitHub must.
    pub fn shown(&self, (first, last): (u32, u32)) -> Option<(u32, u32)> {
        let overlaps = self.spans.iter().filter(|span| !span.is_empty());
        let overlaps = overlaps.map(|span| (first.max(span.start), last.min(span.end - 1)));
        overlaps.filter(|(from, to)| 0 < *from && from <= to).min_by_key(|(from, to)| (*from, u32::MAX - to))
    }
}

/// Without white space, which a model does not copy faithfully.
pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// `directory` is the one from which the panel was started.
pub fn files(input: &str, directory: &Path) -> Vec<ReviewedFile> {
    let input = console::strip_ansi_codes(input);
    let (text, listed) = split(&input);
    let mut found = diff::files(text);
    let directory = dunce::canonicalize(directory).unwrap_or_else(|_| directory.into());
    let root = project::root(&directory);
    for (name, text) in listed {
        let changed = if is_diff(name, text) { diff::files(text) } else { Vec::new() };
        if changed.is_empty() && name != STDIN {
            let path = from_root(&directory.join(name), &root);
            let mut file =
                ReviewedFile { old_path: (path != name).then(|| name.into()), ..ReviewedFile::new(path) };
            (1..).zip(text.lines()).for_each(|(number, line)| file.add_line(number, line));
            found.push(file);
        }
        found.extend(changed);
    }
    joined(found)
}

/// A document may quote a diff, and is still a document.
fn is_diff(name: &str, text: &str) -> bool {
    name == STDIN
        || [".diff", ".patch"].iter().any(|ending| name.ends_with(ending))
        || ["diff ", "--- "].iter().any(|opening| text.starts_with(opening))
}

/// The input's own text, and then each file that was put after it, by name.
fn split(input: &str) -> (&str, Vec<(&str, &str)>) {
    const HEADING: &str = "\n\nFile: ";
    let (mut files, mut own_end, mut from) = (Vec::new(), input.len(), 0);
    while let Some(start) = input[from..].find(HEADING).map(|at| from + at) {
        from = start + HEADING.len();
        let Some((name, text, rest)) = fenced_file(&input[from..]) else { continue };
        files.push((name, text));
        (own_end, from) = (own_end.min(start), input.len() - rest.len());
    }
    (&input[..own_end], files)
}

/// A name, the text of the code block under it, and what follows that.
fn fenced_file(section: &str) -> Option<(&str, &str, &str)> {
    let (name, block) = section.split_once('\n')?;
    let (fence, block) = block.split_once('\n')?;
    let is_fence = fence.len() >= 3 && fence.bytes().all(|byte| byte == b'`');
    let (text, rest) = is_fence.then(|| block.split_once(&format!("\n{fence}")))??;
    Some((name, text, rest))
}

/// A file outside the repository keeps only its name, since its folders are nobody else's business.
fn from_root(path: &Path, root: &Path) -> String {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    let shown = plain.strip_prefix(root).unwrap_or(Path::new(plain.file_name().unwrap_or_default()));
    shown.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// One file can be in the input both whole and as a diff.
fn joined(found: Vec<ReviewedFile>) -> Vec<ReviewedFile> {
    let mut files = indexmap::IndexMap::<String, ReviewedFile>::new();
    for file in found {
        let known = files.entry(file.path.clone()).or_insert_with(|| ReviewedFile::new(file.path));
        known.old_path = known.old_path.take().or(file.old_path);
        known.is_deleted = file.is_deleted;
        known.spans.extend(file.spans);
        known.lines.extend(file.lines);
        known.removed.extend(file.removed);
    }
    files.into_values().collect()
}
