//! Reads what a caller names: an argument, standard input or a file. It never reads past a limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::encoding::{FileEncoding, decode_as_saved, has_utf16_bom, normalize_line_ends};
use super::stdin::{self, STDIN};
use super::text::{check_prompt_size, nearest, prompt_too_large, quoted};
use super::{FileSet, Plan, files, plan};
use crate::model::UserError;
use crate::model::limits::{PLAN_BYTES, PROMPT_BYTES};

#[derive(Clone, Debug)]
pub struct Reader {
    cwd: PathBuf,
    confined: bool,
    /// tabcouncil's home folder, which holds other projects' runs and can lie inside the project.
    closed: Option<PathBuf>,
    /// `!` patterns that hold for every selection of files.
    exclusions: Vec<String>,
    /// One line for each input that was not UTF-8. Clones share them.
    notes: Arc<Mutex<Vec<String>>>,
}

impl Reader {
    pub fn new(cwd: PathBuf) -> Self {
        Self { cwd, confined: false, closed: None, exclusions: Vec::new(), notes: Arc::default() }
    }

    /// For MCP: no standard input, and no path outside `project`.
    pub fn confined(project: PathBuf) -> Self {
        Self { confined: true, ..Self::new(dunce::canonicalize(&project).unwrap_or(project)) }
    }

    pub fn closed_to(self, home: &Path) -> Self {
        Self { closed: real_path(home), ..self }
    }

    /// A reader that leaves out of every selection what the `!` ones among `patterns` do.
    pub fn excluding(&self, patterns: &[String]) -> Self {
        let exclusions = patterns.iter().filter(|pattern| pattern.starts_with('!')).cloned().collect();
        Self { exclusions, ..self.clone() }
    }

    pub fn exclusions(&self) -> &[String] {
        &self.exclusions
    }

    /// `real` has no links in it.
    pub(super) fn is_closed(&self, real: &Path) -> bool {
        self.closed.as_ref().is_some_and(|home| real.starts_with(home))
    }

    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    pub fn is_confined(&self) -> bool {
        self.confined
    }

    /// A text argument, which may not be empty. `-` is standard input.
    pub fn text(&self, argument: &str) -> Result<String, UserError> {
        let (text, name) = match argument {
            "-" => (self.stdin(PROMPT_BYTES)?.ok_or_else(|| prompt_too_large(STDIN))?, STDIN),
            _ => (normalize_line_ends(argument), "the text"),
        };
        check_prompt_size(text.len(), name)?;
        if text.trim().is_empty() {
            return Err(UserError::input(
                format!("{name} is empty"),
                "give the text as an argument, or pipe it in and write `-`",
            ));
        }
        Ok(text)
    }

    /// A text file that goes into a prompt.
    pub fn file(&self, path: &Path) -> Result<String, UserError> {
        self.file_within(path, PROMPT_BYTES)?.ok_or_else(|| prompt_too_large(&path.display().to_string()))
    }

    /// A text file with its own line ends, and its encoding, for a caller that will write it back.
    pub fn file_as_saved(&self, path: &Path) -> Result<(String, FileEncoding), UserError> {
        let name = path.display().to_string();
        let bytes = self.bytes_within(path, PROMPT_BYTES)?.ok_or_else(|| prompt_too_large(&name))?;
        let (text, encoding) = decode_as_saved(&bytes, &name)?;
        self.note_encoding(&name, &encoding);
        Ok((text, encoding))
    }

    pub fn with_own_notes(&self) -> Self {
        Self { notes: Arc::default(), ..self.clone() }
    }

    /// What to tell the user about the input that was read since the last call.
    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.notes.lock())
    }

    /// An encoding with no BOM is a guess, so the user is told which one was taken.
    pub(super) fn note_encoding(&self, name: &str, encoding: &FileEncoding) {
        let note = format!("{name} is not UTF-8, and was read as {}", encoding.name);
        let mut notes = self.notes.lock();
        if !encoding.is_utf8() && !notes.contains(&note) {
            notes.push(note);
        }
    }

    pub(super) fn decode(&self, bytes: &[u8], name: &str) -> Result<String, UserError> {
        let (text, encoding) = decode_as_saved(bytes, name)?;
        self.note_encoding(name, &encoding);
        Ok(normalize_line_ends(&text))
    }

    /// The text files that `--file` patterns select.
    pub fn files(&self, patterns: &[String]) -> Result<FileSet, UserError> {
        if patterns.is_empty() {
            return Ok(FileSet::default());
        }
        files::collect(self, &[patterns, self.exclusions()].concat(), files::fit_one_prompt)
    }

    /// The same for `--each`, where every file has a prompt of its own.
    pub fn separate_files(&self, patterns: &[String]) -> Result<FileSet, UserError> {
        files::collect(self, &[patterns, self.exclusions()].concat(), files::fit_one_run)
    }

    /// A plan from a file, from inline JSON, or from standard input.
    pub fn plan(&self, argument: &str, variables: &[String]) -> Result<Plan, UserError> {
        let (text, name) = if argument == "-" {
            (self.stdin(PLAN_BYTES)?, STDIN)
        } else if is_inline(argument) && !self.cwd.join(argument).is_file() {
            (Some(normalize_line_ends(argument)), "the plan")
        } else {
            (self.file_within(Path::new(argument), PLAN_BYTES)?, argument)
        };
        plan::parse_template(&text.ok_or_else(|| plan::too_large(name))?, name, variables)
    }

    /// An absolute path, which need not exist. A confined reader follows its links and refuses one that leads out.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf, UserError> {
        let absolute: PathBuf = self.cwd.join(expand_home(path)).components().collect();
        if !self.confined {
            return Ok(absolute);
        }
        let real = real_path(&absolute).filter(|real| real.starts_with(&self.cwd));
        if real.as_ref().is_some_and(|real| self.is_closed(real)) {
            let message = format!("{} is among tabcouncil's own files", quoted(&path.to_string_lossy()));
            return Err(UserError::input(message, "name a file of the project"));
        }
        real.ok_or_else(|| {
            UserError::input(
                format!("{} is outside the project folder", quoted(&path.to_string_lossy())),
                format!("name a path inside {}", self.cwd.display()),
            )
        })
    }

    /// `None` if it is over the limit.
    fn file_within(&self, path: &Path, limit: usize) -> Result<Option<String>, UserError> {
        let bytes = self.bytes_within(path, limit)?;
        bytes.map(|bytes| self.decode(&bytes, &path.display().to_string())).transpose()
    }

    fn bytes_within(&self, path: &Path, limit: usize) -> Result<Option<Vec<u8>>, UserError> {
        let absolute = self.resolve(path)?;
        // A pipe serves a shell's `<(…)`, but would block a server for good.
        if absolute.is_dir() || (self.confined && absolute.exists() && !absolute.is_file()) {
            return Err(UserError::input(format!("{} is not a file", path.display()), "name a text file"));
        }
        File::open(&absolute)
            .and_then(|file| read_within(file, limit))
            .map_err(|error| unreadable(path, &absolute, &error))
    }

    fn stdin(&self, limit: usize) -> Result<Option<String>, UserError> {
        if self.confined {
            return Err(UserError::usage(
                "`-` means standard input, and there is none",
                "give the text itself",
            ));
        }
        stdin::read(self, limit)
    }
}

/// Expands a leading `~`, which a shell leaves alone inside quotes.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

fn is_inline(argument: &str) -> bool {
    let start =
        argument.trim_start_matches(|character: char| character.is_whitespace() || character == '\u{feff}');
    start.is_empty() || start.starts_with(['{', '[', '`']) || start.contains(['\n', '"'])
}

/// Where a path leads once its links are followed. The part that does not exist yet must be plain names.
fn real_path(absolute: &Path) -> Option<PathBuf> {
    let existing = absolute.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let mut real = dunce::canonicalize(existing).ok()?;
    for part in absolute.strip_prefix(existing).ok()?.components() {
        let Component::Normal(name) = part else { return None };
        real.push(name);
    }
    Some(real)
}

/// All of the bytes, or `None` as soon as they are more than `limit` bytes of text.
pub(super) fn read_within(mut source: impl Read, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    source.by_ref().take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() <= limit {
        return Ok(Some(bytes));
    }
    if !has_utf16_bom(&bytes) {
        return Ok(None);
    }
    let bom = 2;
    source.take(limit as u64 + bom as u64).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= 2 * limit + bom).then_some(bytes))
}

/// Names the nearest file to one that does not exist.
pub fn unreadable(given: &Path, absolute: &Path, error: &io::Error) -> UserError {
    let shown = quoted(&given.to_string_lossy());
    if error.kind() != io::ErrorKind::NotFound {
        return UserError::input(
            format!("cannot read {shown}: {error}"),
            "check the path and its permissions",
        );
    }
    let folder = absolute.parent().unwrap_or(absolute);
    let neighbours: Vec<String> = (folder.read_dir().into_iter().flatten().flatten().take(1000))
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    let name = absolute.file_name().unwrap_or_default().to_string_lossy();
    let hint = match nearest(&name, neighbours.iter().map(String::as_str)) {
        Some(near) => format!("did you mean {}?", quoted(&given.with_file_name(near).to_string_lossy())),
        None => format!("check the path; it was looked for in {}", folder.display()),
    };
    UserError::input(format!("there is no file {shown}"), hint)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ErrorKind;

    const PLAN: &str = r#"{"subtasks": [{"id": "a", "prompt": "p"}]}"#;

    #[test]
    fn a_plan_is_inline_or_a_file() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("[v2] plän.json"), PLAN).unwrap();
        let reader = Reader::new(folder.path().into());
        for argument in [PLAN, &format!("// note\r\n{PLAN}"), "[v2] plän.json"] {
            assert_eq!(reader.plan(argument, &[]).unwrap().subtasks[0].id, "a");
        }
        assert_eq!(reader.plan("v2 plan.json", &[]).unwrap_err().hint, "did you mean `[v2] plän.json`?");
    }

    #[test]
    fn an_encoding_other_than_utf8_is_named_once() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("old.txt"), b"Le caf\xe9 est d\xe9j\xe0 ferm\xe9.\r\n").unwrap();
        std::fs::write(folder.path().join("new.txt"), "\u{feff}café").unwrap();
        let reader = Reader::new(folder.path().into());
        assert_eq!(reader.file(Path::new("old.txt")).unwrap(), "Le café est déjà fermé.\n");
        reader.files(&["*.txt".into()]).unwrap();
        assert_eq!(reader.take_notes(), ["old.txt is not UTF-8, and was read as windows-1252"]);
    }

    #[test]
    fn endless_input_is_cut_off_at_the_limit() {
        assert_eq!(read_within(io::repeat(b'a'), 100).unwrap(), None);
        assert_eq!(read_within((&b"\xff\xfe"[..]).chain(io::repeat(b'a')), 100).unwrap(), None);
        assert!(read_within((&b"\xff\xfe"[..]).chain(&b"a\0".repeat(100)[..]), 100).unwrap().is_some());
        let reader = Reader::new(PathBuf::new());
        assert!(reader.text(&"a".repeat(PROMPT_BYTES)).is_ok());
        assert_eq!(reader.text(&"a".repeat(PROMPT_BYTES + 1)).unwrap_err().kind, ErrorKind::Limit);
        assert_eq!(reader.text(" \n").unwrap_err().message, "the text is empty");
    }

    #[cfg(unix)]
    #[test]
    fn a_confined_reader_stays_in_the_project() {
        use std::os::unix::fs::symlink;
        let outer = tempfile::tempdir().unwrap();
        let project = outer.path().join("project");
        std::fs::create_dir(&project).unwrap();
        symlink(outer.path(), project.join("up")).unwrap();
        symlink(outer.path().join("absent"), project.join("dangling")).unwrap();
        let reader = Reader::confined(project);
        assert_eq!(reader.resolve(Path::new("new/out.md")).unwrap(), reader.cwd().join("new/out.md"));
        for path in ["../x", "up/x", "dangling", "new/../../x", "../project2/x", "~/x"] {
            assert!(reader.resolve(Path::new(path)).unwrap_err().message.contains("outside"), "{path}");
        }
        assert_eq!(reader.text("-").unwrap_err().kind, ErrorKind::Usage);
    }
}
