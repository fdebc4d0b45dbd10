//! Applies a search-and-replace edit, but only where it matches exactly one place.

use serde::Deserialize;

use crate::input::{fenced, normalize_line_ends, quoted};

/// How much of the file is quoted to a creator whose edit did not match.
const QUOTED_LINES: usize = 12;

/// Puts a run's secrets back into a text, which keeps its number of lines.
pub type Unmask<'a> = &'a (dyn Fn(&str) -> String + Sync);

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Edit {
    pub search: String,
    pub replace: String,
}

impl Edit {
    /// `text` and the edit hold masks, and so does the result. Lines are compared by their real values, since two
    /// prompts need not mask a line alike. The error continues a sentence such as "Edit 2 of `a.py`".
    pub fn apply(&self, text: &str, unmask: Unmask) -> Result<String, String> {
        let [search, replace] = [&self.search, &self.replace].map(|text| normalize_line_ends(text));
        let (lines, replacement): (Vec<&str>, Vec<&str>) =
            (text.lines().collect(), replace.lines().collect());
        if search.trim().is_empty() {
            return match text.trim().is_empty() {
                true => Ok(joined(replacement)),
                false => {
                    Err("searches for nothing. Search for a line next to the place, and repeat it.".into())
                }
            };
        }
        let [real_text, real_search] = [text, &search].map(unmask);
        let (real_lines, wanted): (Vec<&str>, Vec<&str>) =
            (real_text.lines().collect(), real_search.lines().collect());
        let first_line =
            quoted(search.lines().find(|line| !line.trim().is_empty()).unwrap_or_default().trim());
        let (start, indent) = match matches(&real_lines, &wanted)[..] {
            // A diff whose context has lost its leading space is one space short, but its new lines are not.
            [(_, indent)] if indent.matches(' ').count() % 2 == 1 => {
                return Err(format!(
                    "is not indented as the file is. Its search begins {first_line}. Copy the lines exactly, and in a \
                     diff put one more space before each unchanged line."
                ));
            }
            [place] => place,
            [] => {
                return replace_within_line(text, &search, &replace).ok_or_else(|| {
                    let nearest = nearest_lines(&lines, &real_lines, &wanted).unwrap_or_default();
                    format!("matches nowhere. Its search begins {first_line}, and must be whole lines of the current text.{nearest}")
                });
            }
            ref places => {
                return Err(format!(
                    "matches {} places. Its search begins {first_line}. Add neighbouring lines until it matches one.",
                    places.len()
                ));
            }
        };
        // Lines that the edit only repeats stay as the file has them, with any spaces at their ends.
        let written: Vec<&str> = search.lines().collect();
        let is_same = |(a, b): &(&&str, &&str)| a == b;
        let head = written.iter().zip(&replacement).take_while(is_same).count();
        let tail =
            written[head..].iter().rev().zip(replacement[head..].iter().rev()).take_while(is_same).count();
        let indented = |line: &&str| if line.is_empty() { String::new() } else { format!("{indent}{line}") };
        let middle: Vec<String> = replacement[head..replacement.len() - tail].iter().map(indented).collect();
        let (before, after) = (&lines[..start + head], &lines[start + wanted.len() - tail..]);
        Ok(joined(
            before.iter().copied().chain(middle.iter().map(String::as_str)).chain(after.iter().copied()),
        ))
    }
}

fn joined<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    lines.into_iter().flat_map(|line| [line, "\n"]).collect()
}

/// Each place that has these lines, with the indentation that they lack there. Spaces at a line's end do not count,
/// since a model cannot see them. Other indentation is tried only if there is no match without it.
fn matches<'a>(lines: &[&'a str], wanted: &[&str]) -> Vec<(usize, &'a str)> {
    let anchor = wanted.iter().position(|line| !line.trim().is_empty()).unwrap_or(0);
    let missing_indent = |window: &[&'a str]| {
        let indent = window[anchor].trim_end().strip_suffix(wanted[anchor].trim_end())?;
        let is_same = |(line, wanted): (&&str, &&str)| match wanted.trim_end() {
            "" => line.trim().is_empty(),
            wanted => line.trim_end().strip_prefix(indent) == Some(wanted),
        };
        (indent.trim().is_empty() && window.iter().zip(wanted).all(is_same)).then_some(indent)
    };
    let windows = lines.windows(wanted.len()).enumerate();
    let mut places: Vec<_> =
        windows.filter_map(|(start, window)| Some((start, missing_indent(window)?))).collect();
    if places.iter().any(|(_, indent)| indent.is_empty()) {
        places.retain(|(_, indent)| indent.is_empty());
    }
    places
}

/// In prose a line is a paragraph, of which a model quotes a part. That part must be whole words, and occur once.
fn replace_within_line(text: &str, search: &str, replace: &str) -> Option<String> {
    let (search, replace) = (search.trim_end_matches('\n'), replace.trim_end_matches('\n'));
    let start = text.find(search).filter(|start| text.rfind(search) == Some(*start))?;
    let (before, after) = (&text[..start], &text[start + search.len()..]);
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let splits_word = |left: &str, right: &str| left.ends_with(is_word) && right.starts_with(is_word);
    let is_one_line = !search.contains('\n') && !replace.contains('\n') && search == search.trim();
    let is_whole_words = !splits_word(before, search) && !splits_word(search, after);
    (is_one_line && is_whole_words).then(|| [before, replace, after].concat())
}

/// The part of the file that has most of the wanted lines, as a hint.
fn nearest_lines(lines: &[&str], real_lines: &[&str], wanted: &[&str]) -> Option<String> {
    let wanted = &wanted[..wanted.len().min(QUOTED_LINES).min(real_lines.len()).max(1)];
    let shared = |window: &[&str]| {
        window
            .iter()
            .zip(wanted)
            .filter(|(line, wanted)| !line.trim().is_empty() && line.trim() == wanted.trim())
            .count()
    };
    let scored = real_lines.windows(wanted.len()).map(shared).enumerate();
    let (start, _) = scored.filter(|(_, score)| *score > 0).max_by_key(|(_, score)| *score)?;
    let quote = fenced(&joined(lines[start..start + wanted.len()].iter().copied()));
    Some(format!(" The nearest lines are:\n{quote}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(text: &str, search: &str, replace: &str) -> Result<String, String> {
        let edit = Edit { search: search.into(), replace: replace.into() };
        edit.apply(text, &|text| text.replace("[mask]", "hunter2"))
    }

    #[test]
    fn an_edit_applies_where_it_matches_once() {
        let cases = [
            ("a\nb\nc\n", "b\n", "B\n", "a\nB\nc\n"),
            ("a\nb\nc\n", "b\n", "", "a\nc\n"),
            ("a  \nb\n", "a\n", "a\nnew\n", "a  \nnew\nb\n"),
            (
                "if x:\n    a\n\n    b\n",
                "a\n\nb\n",
                "a\n\nif y:\n    b\n",
                "if x:\n    a\n\n    if y:\n        b\n",
            ),
            ("a\n    a\n", "a\n", "b\n", "b\n    a\n"),
            ("It costs 5 euros a month.\n", "5 euros\n", "9 euros\n", "It costs 9 euros a month.\n"),
            ("", "", "new\n", "new\n"),
            ("key = hunter2\nb\n", "key = [mask]\n", "token = [mask]\n", "token = [mask]\nb\n"),
        ];
        for (text, search, replace, expected) in cases {
            assert_eq!(edited(text, search, replace).unwrap(), expected);
        }
    }

    #[test]
    fn any_other_edit_is_refused_with_the_reason() {
        let cases = [
            ("a\nb\na\n", "a\n", "matches 2 places"),
            ("a\na\na\n", "a\na\n", "matches 2 places"),
            ("a \nb\na\n", "a\n", "matches 2 places"),
            ("max = 10\n", "x = 1\n", "matches nowhere"),
            ("f(a) + f(a)\n", "f(a)\n", "matches nowhere"),
            ("def f():\n    a\n    b\n", "   a\n   b\n", "is not indented as the file is"),
            ("a\n", "", "searches for nothing"),
            ("", "a\n", "matches nowhere"),
            ("a\nkey = [mask]\n", "a\nkey = 1\n", "are:\n```\na\nkey = [mask]\n```"),
        ];
        for (text, search, reason) in cases {
            let error = edited(text, search, "new\n").unwrap_err();
            assert!(error.contains(reason), "{error}");
        }
    }
}
