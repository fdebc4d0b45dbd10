//! Notices a text that is only a part of the file that it would replace.

use std::collections::HashMap;

use super::diff::compare;

/// Replacing a file with one of under half its size is suspect only if more lines than this are lost.
const FEW_LINES: usize = 3;
/// In a shorter file, an ordinary change can touch every line.
const SEVERAL_LINES: usize = 3;

/// Such as "drops 40 of the 42 lines", if `new` looks like a part of the file given in place of all of it.
pub fn describe_loss(old: &str, new: &str) -> Option<String> {
    let (old_lines, new_lines) = (lines(old), lines(new));
    let (in_old, in_new) = (counts(&old_lines), counts(&new_lines));
    let is_lost = |line: &&&str| !in_new.contains_key(**line);
    let is_added = |line: &&&str| !in_old.contains_key(**line);
    let (lost, total) = (old_lines.iter().filter(is_lost).count(), old_lines.len());

    // A line that the file has many times, such as `}`, says nothing about which part was kept.
    let is_telling = |line: &&&str| in_old.get(**line).is_none_or(|count| *count == 1);
    let (before, after) = (old_lines.iter().filter(is_telling), new_lines.iter().filter(is_telling));
    let ends = [
        (before.clone().take_while(is_lost).count(), after.clone().take_while(is_added).count()),
        (before.rev().take_while(is_lost).count(), after.rev().take_while(is_added).count()),
    ];
    let is_shorter = new.len() < old.len() || new_lines.len() < total;
    let lacks_an_end = is_shorter && ends.iter().any(|&(deleted, added)| deleted > added * 2);
    let lacks_most = total >= SEVERAL_LINES && lost * 2 > total;
    let is_halved = new.len() * 2 < old.len() && lost > FEW_LINES;
    (lacks_an_end || lacks_most || is_halved).then(|| format!("drops {lost} of the {total} lines"))
}

/// The first of `candidates` that `new` has where `old` had more. A bare `...` may also stand for a single line.
pub fn line_in_place_of_text<'a>(old: &str, new: &str, candidates: &[&'a str]) -> Option<&'a str> {
    if candidates.is_empty() {
        return None;
    }
    let new_lines = lines(new);
    compare(&lines(old), &new_lines).iter().find_map(|change| {
        let (removed, added) = (change.old_range().len(), &new_lines[change.new_range()]);
        let is_replacement = change.tag() == similar::DiffTag::Replace;
        candidates.iter().copied().find(|line| {
            let is_bare = !line.contains(char::is_alphanumeric);
            is_replacement && added.contains(line) && (removed > added.len() || is_bare)
        })
    })
}

/// Without indentation and blank lines.
fn lines(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

fn counts<'a>(lines: &[&'a str]) -> HashMap<&'a str, usize> {
    let mut counts = HashMap::new();
    for line in lines {
        *counts.entry(*line).or_insert(0) += 1;
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAIN: &str = "fn main() {\n    let a = 1;\n    let b = 2;\n    show(a + b);\n}\n";
    const SHOW: &str = "fn show(n: u8) {\n    dbg!(n);\n}\n";

    #[test]
    fn a_snippet_in_place_of_a_file_is_a_loss() {
        assert_eq!(describe_loss("flask\nnumpy\npandas\n", "requests\n").unwrap(), "drops 3 of the 3 lines");
        for old in [format!("{SHOW}{MAIN}"), format!("{MAIN}{SHOW}")] {
            assert_eq!(describe_loss(&old, &MAIN.replace('2', "3")).unwrap(), "drops 3 of the 8 lines");
        }
    }

    #[test]
    fn a_whole_file_with_a_change_is_none() {
        let old = format!("{SHOW}{MAIN}");
        let changes = [("n: u8", "n"), ("    let b = 2;\n", ""), ("    ", "\t"), ("a + b", "a")];
        for (from, to) in changes {
            assert_eq!(describe_loss(&old, &old.replace(from, to)), None, "{from}");
        }
        assert_eq!(describe_loss("a = 1\nf(a)\n", "f(1)\n"), None);
    }

    #[test]
    fn a_possible_elision_counts_only_in_place_of_text() {
        let old = "def load():\n    return 1\n\ndef main():\n    pass\n";
        let found = |new: &str| line_in_place_of_text(old, new, &["...", "# load() remains unchanged"]);
        assert_eq!(found(&old.replace("return 1", "...")), Some("..."));
        let comment = "# load() remains unchanged";
        assert_eq!(found(&format!("{comment}\n\ndef main():\n    pass\n")), Some(comment));
        assert_eq!(found(&format!("{comment}\n{old}\ndef stub():\n    ...\n")), None);
    }
}
