//! Checks where a reviewer says that a finding is, against the files that it was shown.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use super::diff;
use super::reviewed::{ReviewedFile, squeezed};

/// A location is a few words. Any more is prose, and would only be slow to search.
const LOCATION_BYTES: usize = 1000;
/// A shorter quote, such as `}` or `else`, fits too many lines to tell one from another.
const SHORTEST_QUOTE: usize = 6;

const RANGE: &str = r"(\d+)(?:\s*(?:-|–|—|~|\.\.|to|至|到)\s*[Ll第]?\s*(\d+))?";
/// `:12-14` or `(12)` right after a file's name, `L12`, `line 12`, or `第12行`. `4.2` is a section.
static LINES: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let after_mark =
        format!(r"(?i)(?:^[\s:：,，(（#~+*]*|\blines?[\s:：~]*|\bL|行号?[\s:：]*){RANGE}(\.\d)?");
    [after_mark, format!(r"{RANGE}\s*行")].map(|source| Regex::new(&source).expect("the pattern is valid"))
});
/// A name with an extension or a folder that is not called, as `db.run()` is.
static FILE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[^\s.]\.[A-Za-z]\w*(?:$|[^\w(.])|\w/\w|\w[:：]\s*\d").expect("the pattern is valid")
});

/// All of it is in the input. A finding may have a file and no line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct VerifiedPlace {
    pub file: Option<String>,
    pub line: Option<u32>,
    pub end_line: Option<u32>,
}

impl VerifiedPlace {
    fn new(file: &ReviewedFile, lines: Option<(u32, u32)>) -> Self {
        let (line, end_line) = lines.unzip();
        Self { file: Some(file.path.clone()), line, end_line }
    }

    /// `src/db.py:12-14`
    pub fn text(&self) -> Option<String> {
        let file = self.file.as_ref()?;
        Some(match self.line.zip(self.end_line) {
            Some((line, end)) if line < end => format!("{file}:{line}-{end}"),
            Some((line, _)) => format!("{file}:{line}"),
            None => file.clone(),
        })
    }
}

/// Whether a location names a file or a line, which could be checked, and not only a function or a section.
pub fn is_checkable(location: &str) -> bool {
    FILE.is_match(location) || claimed_lines(location).is_some()
}

/// What a location says beside the file's name, such as `section 4`, unless that is a line or another file.
pub fn remainder(location: &str, file: &str) -> Option<String> {
    let location = plain(location);
    let mention = mention(&location, file);
    let rest = mention.map_or(&*location, |mention| &location[mention.end..]);
    let words = rest.trim_start_matches([',', '，', ':', '：', ' ']).trim();
    (!words.is_empty() && !is_checkable(words)).then(|| words.into())
}

/// Models count lines badly and copy them well, so a `quote` that is found outweighs the numbers.
pub fn verify(location: &str, quote: &str, files: &[ReviewedFile]) -> VerifiedPlace {
    let location = plain(location);
    let (named, lines) = match files_named(&location, files) {
        Some((named, end)) => (named, claimed_lines(&location[end..]).or_else(|| claimed_lines(&location))),
        // A bare line is the only file's, if that has it.
        None if files.len() == 1 && !FILE.is_match(&location) => {
            let lines = claimed_lines(&location).filter(|lines| files[0].shown(*lines).is_some());
            (files.iter().filter(|_| lines.is_some()).collect(), lines)
        }
        None => (Vec::new(), None),
    };
    let quote = Quote::new(quote);
    let quoted = |file: &&ReviewedFile| quote.as_ref().is_some_and(|quote| quote.is_in(file));
    let has_lines = |file: &&ReviewedFile| lines.and_then(|lines| file.shown(lines)).is_some();
    let file = match named[..] {
        [] => only(files.iter().filter(quoted)),
        [file] => Some(file),
        _ => only(named.iter().copied().filter(quoted))
            .or_else(|| only(named.iter().copied().filter(has_lines))),
    };
    let Some(file) = file else { return VerifiedPlace::default() };
    let claimed = lines.and_then(|lines| file.shown(lines));
    VerifiedPlace::new(file, quote.map_or(claimed, |quote| quote.lines_in(file, lines, claimed)))
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// Without quotes, and the escapes of git and of Markdown, and with `/` between folders.
fn plain(location: &str) -> String {
    let location = diff::unescaped(&location[..location.floor_char_boundary(LOCATION_BYTES)]);
    location.replace("\\_", "_").replace('\\', "/").replace(['`', '"', '“', '”'], "")
}

fn claimed_lines(text: &str) -> Option<(u32, u32)> {
    let found =
        LINES.iter().flat_map(|pattern| pattern.captures_iter(text)).find(|found| found.get(3).is_none())?;
    let first: u32 = found[1].parse().ok()?;
    let last = found.get(2).and_then(|last| last.as_str().parse().ok()).unwrap_or(first);
    Some((first.min(last), first.max(last)))
}

/// How a location names a file. Of two, the lesser is the better: the earlier, the longer, and then the whole path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Mention {
    end: usize,
    start: usize,
    is_partial: bool,
}

/// The files that the location's first name fits best, and where that name ends.
fn files_named<'a>(location: &str, files: &'a [ReviewedFile]) -> Option<(Vec<&'a ReviewedFile>, usize)> {
    let mentions = Vec::from_iter(files.iter().filter_map(|file| {
        let old = file.old_path.as_ref().and_then(|path| mention(location, &plain(path)));
        let old = old.map(|mention| Mention { is_partial: true, ..mention });
        Some((mention(location, &file.path).into_iter().chain(old).min()?, file))
    }));
    let best = mentions.iter().map(|(mention, _)| *mention).min()?;
    Some((
        mentions.into_iter().filter(|(mention, _)| *mention == best).map(|(_, file)| file).collect(),
        best.end,
    ))
}

/// Where `location` has `path`, or its last parts.
fn mention(location: &str, path: &str) -> Option<Mention> {
    let starts = [0].into_iter().chain(path.match_indices('/').map(|(at, _)| at + 1));
    let mentions = starts.filter(|from| *from < path.len()).flat_map(|from| {
        let name = &path[from..];
        let found = location.match_indices(name).map(move |(start, _)| Mention {
            end: start + name.len(),
            start,
            is_partial: from > 0,
        });
        found.filter(move |it| {
            starts_name(&location[..it.start], name, it.is_partial) && ends_name(&location[it.end..])
        })
    });
    mentions.min()
}

fn is_in_path(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_-./".contains(character)
}

/// Folders before the name make it another file, unless they are a diff's side or lead to the repository.
fn starts_name(before: &str, name: &str, is_partial: bool) -> bool {
    let folders = &before[before.trim_end_matches(is_in_path).len()..];
    let is_wide = |character: char| !character.is_ascii() && character.is_alphanumeric();
    match folders {
        "" => !(before.ends_with(is_wide) && name.starts_with(is_wide)),
        "./" => true,
        _ => {
            diff::without_side(folders) == Some("")
                || (!is_partial && folders.starts_with('/') && folders.ends_with('/'))
        }
    }
}

fn ends_name(after: &str) -> bool {
    !after.strip_prefix('.').unwrap_or(after).starts_with(is_in_path)
}

/// What a reviewer copied from the input.
struct Quote {
    first_line: String,
    /// How many lines follow that one.
    more: u32,
}

impl Quote {
    fn new(quote: &str) -> Option<Self> {
        let mut lines = quote.trim().trim_matches('`').lines();
        let first = lines.next()?;
        let first_line =
            squeezed(first.strip_prefix(['+', '-']).unwrap_or(first).trim_end_matches(['.', '…']));
        let more = lines.filter(|line| !line.starts_with('-')).count().try_into().ok()?;
        (first_line.len() >= SHORTEST_QUOTE).then_some(Self { first_line, more })
    }

    fn numbers<'a>(&'a self, file: &'a ReviewedFile) -> impl Iterator<Item = u32> {
        file.lines.iter().filter(|(_, line)| line.contains(&self.first_line)).map(|(number, _)| *number)
    }

    fn is_removed_from(&self, file: &ReviewedFile) -> bool {
        file.removed.iter().any(|line| line.contains(&self.first_line))
    }

    fn is_in(&self, file: &ReviewedFile) -> bool {
        self.numbers(file).next().is_some() || self.is_removed_from(file)
    }

    /// `said` is the reviewer's range, and `shown` the part of it that the input has.
    fn lines_in(
        &self,
        file: &ReviewedFile,
        said: Option<(u32, u32)>,
        shown: Option<(u32, u32)>,
    ) -> Option<(u32, u32)> {
        let numbers = std::collections::BTreeSet::from_iter(self.numbers(file));
        let line = match said {
            // The number of a removed line is one from before the change, where another line is now.
            _ if numbers.is_empty() => return shown.filter(|_| !self.is_removed_from(file)),
            Some((first, last)) if numbers.range(first..=last).next().is_some() => return shown,
            Some((first, _)) => numbers.into_iter().min_by_key(|number| number.abs_diff(first))?,
            None => only(numbers.into_iter())?,
        };
        let more = said.map_or(self.more, |(first, last)| last - first);
        file.shown((line, line.saturating_add(more)))
    }
}

#[cfg(test)]
mod tests;
