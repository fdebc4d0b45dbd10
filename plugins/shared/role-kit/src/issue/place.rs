//! Reads a location such as `src/db.py:42-45`, `parse()`, `Section 3` or `第45行`.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::words;

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Place {
    pub file: Option<String>,
    pub lines: Option<(u32, u32)>,
    /// Functions, sections and the like.
    pub parts: BTreeSet<String>,
}

const VAGUE: &str = "line lines l function method fn def class in at of the and to file near around section \
    general overall global whole entire throughout n a na none unknown code input multiple various diff hunk";

impl Place {
    pub fn read(location: &str) -> Self {
        let location = location.to_lowercase().replace("\\_", "_").replace('\\', "/");
        let is_path = |letter: char| letter.is_ascii_alphanumeric() || "_./-".contains(letter);
        let file = location
            .split(|letter| !is_path(letter))
            .map(|word| word.trim_matches('.'))
            .find(|word| is_file(word));
        let rest = file.map_or(location.clone(), |file| location.replacen(file, " ", 1));
        let mut place =
            Self { file: file.map(|file| file.trim_start_matches('/').to_owned()), ..Self::default() };
        let words = rest.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        let numbers: Vec<u32> =
            words.clone().filter_map(|word| word.trim_start_matches('l').parse().ok()).collect();
        let is_section = ["section", "chapter", "paragraph", "step", "§", "节", "章", "段"]
            .iter()
            .any(|word| rest.contains(word));
        if is_section && !rest.contains("line") && !rest.contains('行') {
            place.parts.extend(
                numbers
                    .first()
                    .copied()
                    .or_else(|| chinese_ordinal(&rest))
                    .map(|number| format!("§{number}")),
            );
        } else if let Some(&first) = numbers.first() {
            let is_range = rest.contains(['-', '–', '~', '至', '到']) || rest.contains(" to ");
            place.lines =
                Some((first, numbers.get(1).filter(|_| is_range).map_or(first, |last| first.max(*last))));
        }
        let is_part = |word: &&str| {
            word.trim_start_matches('l').starts_with(|letter: char| !letter.is_ascii_digit())
                && !VAGUE.split(' ').any(|vague| vague == *word)
        };
        place.parts.extend(words.filter(is_part).map(str::to_owned));
        if place == Self::default() && !["全", "整", "无"].iter().any(|word| rest.contains(word)) {
            place.parts.extend(
                words::terms(&words::tokens(&rest.replace(|letter: char| letter.is_ascii(), ""))).into_keys(),
            );
        }
        place
    }
}

/// `db.py` is a file, and `user.save` is not.
fn is_file(word: &str) -> bool {
    const EXTENSIONS: &str = "java json yaml toml html scss swift scala svelte proto dart lock conf bash";
    word.rsplit_once('.').is_some_and(|(name, extension)| {
        let is_short =
            extension.len() <= 3 && extension.starts_with(|letter: char| letter.is_ascii_alphabetic());
        !name.is_empty()
            && (is_short || name.contains('/') || EXTENSIONS.split(' ').any(|known| known == extension))
    })
}

fn chinese_ordinal(text: &str) -> Option<u32> {
    let numeral = text.split_once('第')?.1.chars().next()?;
    (1..).zip("一二三四五六七八九十".chars()).find(|(_, known)| *known == numeral).map(|(number, _)| number)
}

#[cfg(test)]
mod tests {
    use super::Place;

    #[test]
    fn locations_are_read_in_their_usual_forms() {
        let places = [
            ("src/db.py:42", Some("src/db.py"), Some((42, 42)), vec![]),
            ("`db.py`, lines 40-45", Some("db.py"), Some((40, 45)), vec![]),
            ("db.py:42:7", Some("db.py"), Some((42, 42)), vec![]),
            ("db.py#L3-L9 in load()", Some("db.py"), Some((3, 9)), vec!["load"]),
            ("db.py 第45行", Some("db.py"), Some((45, 45)), vec![]),
            ("第二节", None, None, vec!["§2"]),
            ("N/A", None, None, vec![]),
        ];
        for (location, file, lines, parts) in places {
            let parts = parts.into_iter().map(String::from).collect();
            assert_eq!(
                Place::read(location),
                Place { file: file.map(String::from), lines, parts },
                "{location}"
            );
        }
    }
}
