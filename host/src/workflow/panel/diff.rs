//! Reads a unified diff, from git or from `diff -u`, for its files and the numbers of their lines.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::reviewed::{ReviewedFile, squeezed};

/// What git puts before a path: `a/` and `b/`, or with `diff.mnemonicPrefix` one of the others.
const SIDE_PREFIXES: [&str; 8] = ["a/", "b/", "c/", "i/", "o/", "w/", "1/", "2/"];
const NO_FILE: &str = "/dev/null";

static HUNK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@").expect("the pattern is valid"));

/// A hunk that is being read. Its header's count is not relied on to end it, since people edit diffs.
#[derive(Clone, Copy)]
struct Hunk {
    next: u32,
    end: u32,
}

pub fn files(diff: &str) -> Vec<ReviewedFile> {
    let lines = Vec::from_iter(diff.lines());
    let mut files: Vec<ReviewedFile> = Vec::new();
    let mut hunk = None;
    // The `diff --git` line of a file whose `---` line has not come yet.
    let mut git_header = None;
    let mut at = 0;
    while let Some(&line) = lines.get(at) {
        at += 1;
        if let Some(names) = line.strip_prefix("diff --git ") {
            files.push(ReviewedFile::new(path_in_git_header(names)));
            (hunk, git_header) = (None, Some(names));
        } else if let Some((old, new)) = file_header(line, &lines[at..]) {
            let header = git_header.take();
            files.truncate(files.len() - usize::from(header.is_some()));
            files.push(changed_file(
                old,
                new,
                header.is_none_or(|names| halves(names).is_none_or(|(a, b)| a != b)),
            ));
            hunk = None;
            at += 1;
        } else if let Some(file) = files.last_mut() {
            hunk = read_line(file, hunk, line);
        }
    }
    files.retain(|file| !file.path.is_empty());
    files
}

/// A removed `-- a` before an added `++ b` looks the same, but no hunk follows that.
fn file_header<'a>(line: &'a str, rest: &[&'a str]) -> Option<(&'a str, &'a str)> {
    let [new, hunk, ..] = rest else { return None };
    line.strip_prefix("--- ").zip(new.strip_prefix("+++ ")).filter(|_| hunk.starts_with("@@"))
}

fn changed_file(old: &str, new: &str, may_have_prefixes: bool) -> ReviewedFile {
    let (old, new) = (unquoted(old), unquoted(new));
    let has_prefixes = may_have_prefixes
        && old != new
        && [&old, &new].iter().all(|path| *path == NO_FILE || without_side(path).is_some());
    let bare = |path: &str| without_side(path).filter(|_| has_prefixes).unwrap_or(path).to_owned();
    let (old, new) = (bare(&old), bare(&new));
    match (old == NO_FILE, new == NO_FILE) {
        (_, true) => ReviewedFile { is_deleted: true, ..ReviewedFile::new(old) },
        (true, _) => ReviewedFile::new(new),
        _ => ReviewedFile { old_path: Some(old).filter(|old| *old != new), ..ReviewedFile::new(new) },
    }
}

/// Gives the hunk that is open after `line`.
fn read_line(file: &mut ReviewedFile, hunk: Option<Hunk>, line: &str) -> Option<Hunk> {
    if let Some(header) = HUNK.captures(line) {
        let next: u32 = header[1].parse().ok()?;
        let end = next.checked_add(header.get(2).map_or(Some(1), |count| count.as_str().parse().ok())?)?;
        file.spans.push(next..end);
        return Some(Hunk { next, end });
    }
    let Some(Hunk { next, end }) = hunk else {
        if let Some(path) = line.strip_prefix("rename to ") {
            file.path = unquoted(path);
        } else if let Some(path) = line.strip_prefix("rename from ") {
            file.old_path = Some(unquoted(path));
        }
        file.is_deleted |= line.starts_with("deleted file mode");
        return None;
    };
    let text = match line.split_at_checked(1) {
        Some((" " | "+", text)) => text,
        Some(("-", text)) => {
            file.removed.push(squeezed(text));
            return hunk;
        }
        Some(("\\", _)) => return hunk,
        // An editor or a mailer has trimmed the space of an empty line.
        None if line.is_empty() && next < end => "",
        _ => return None,
    };
    file.add_line(next, text);
    Some(Hunk { next: next.checked_add(1)?, end })
}

/// For a file with no hunk, such as a binary one. A rename's two paths differ, and have lines of their own.
fn path_in_git_header(names: &str) -> String {
    match halves(names) {
        Some((old, new)) if old == new => new,
        Some((_, new)) => without_side(&new).unwrap_or_default().into(),
        None => String::new(),
    }
}

/// Paths may hold spaces, so the two are told apart by being equally long.
fn halves(names: &str) -> Option<(String, String)> {
    let (old, new) = names.split_at_checked(names.len() / 2)?;
    Some((unquoted(old), unquoted(new.strip_prefix(' ')?)))
}

pub fn without_side(path: &str) -> Option<&str> {
    SIDE_PREFIXES.iter().find_map(|side| path.strip_prefix(side))
}

/// A header's path, less the time that may follow it. Git puts an unusual one in quotes.
fn unquoted(name: &str) -> String {
    let name = name.split('\t').next().unwrap_or_default().trim_end();
    name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).map_or_else(|| name.into(), unescaped)
}

/// Undoes git's escapes, by which each byte outside ASCII is three octal digits.
pub fn unescaped(name: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), name.as_bytes());
    loop {
        let (byte, length) = match *rest {
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                ((high - b'0') * 64 + (middle - b'0') * 8 + (low - b'0'), 4)
            }
            [b'\\', escaped @ (b'"' | b'\\'), ..] => (escaped, 2),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
