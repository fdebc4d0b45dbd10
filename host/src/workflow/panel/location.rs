//! Whether two findings' locations name one place, going by their file names, numbers and words.

use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

/// Models count lines loosely.
const LINE_SLACK: u32 = 3;

static FILE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w./-]*\w\.[A-Za-z]\w*"));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bL?(\d+(?:\.\d+)*)(?:\s*[-–]\s*L?(\d+))?"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

pub struct FindingLocation<'a> {
    text: &'a str,
    file: Option<&'a Path>,
    /// Each line or section that it lists, as a first and a last.
    ranges: Vec<(&'a str, &'a str)>,
}

impl<'a> FindingLocation<'a> {
    pub fn new(text: &'a str) -> Self {
        let file = FILE.find(text);
        let around = file.map_or([text, ""], |file| [&text[..file.start()], &text[file.end()..]]);
        let ranges = around.into_iter().flat_map(|part| NUMBER.captures_iter(part)).filter_map(|range| {
            let first = range.get(1)?;
            Some((first.as_str(), range.get(2).unwrap_or(first).as_str()))
        });
        // A diff puts `a/` or `b/` in front.
        let bare = |path| ["a/", "b/", "./"].iter().find_map(|side| str::strip_prefix(path, side));
        let file = file.map(|file| Path::new(bare(file.as_str()).unwrap_or(file.as_str())));
        Self { text, file, ranges: ranges.collect() }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        let files = self.file.zip(other.file);
        if files.is_some_and(|(one, other)| !one.ends_with(other) && !other.ends_with(one)) {
            return false;
        }
        match (self.ranges.is_empty(), other.ranges.is_empty()) {
            (false, false) => {
                let are_lines = self.file.or(other.file).is_some();
                self.ranges.iter().any(|one| other.ranges.iter().any(|other| meet(*one, *other, are_lines)))
            }
            (true, false) | (false, true) if files.is_some() => true,
            _ => !wording::similarity(self.text, other.text).diverges,
        }
    }
}

fn meet(one: (&str, &str), other: (&str, &str), are_lines: bool) -> bool {
    let is_within = |part: &str, whole: &str| format!("{part}.").starts_with(&format!("{whole}."));
    match [one.0, one.1, other.0, other.1].map(str::parse::<u32>) {
        [Ok(from), Ok(to), Ok(start), Ok(end)] => {
            from.max(start).saturating_sub(to.min(end)) <= if are_lines { LINE_SLACK } else { 0 }
        }
        _ => is_within(one.0, other.0) || is_within(other.0, one.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_are_compared_by_file_line_and_name() {
        let cases = [
            ("db.py:2", "b/db.py 第4行", true),
            ("app/db.py:10-20", "db.py#L22", true),
            ("db.py:4 and 90", "db.py:91", true),
            ("db.py:4 and 90", "db.py:50", false),
            ("db.py:4", "db.py, in load()", true),
            ("db.py, load()", "db.py, save()", false),
            ("x/mod.rs:4", "y/mod.rs:4", false),
            ("v2.py:40", "v2.py:2", false),
            ("section 4", "Section 4.2", true),
            ("section 4", "section 42", false),
            ("section 4", "section 5", false),
            ("Retry policy", "the retry policy", true),
            ("Retry policy", "Refund policy", false),
            ("", "", true),
        ];
        for (one, other, expected) in cases {
            let [first, second] = [one, other].map(FindingLocation::new);
            assert_eq!([first.is_same(&second), second.is_same(&first)], [expected; 2], "{one} / {other}");
        }
    }
}
