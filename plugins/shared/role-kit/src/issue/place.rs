//! Reads a location such as `src/db.py:42-45`, `parse()`, `Section 3` or `第45行`.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::text::is_han;

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Place {
    pub file: Option<String>,
    pub lines: Option<(u32, u32)>,
    /// Functions, sections and the like.
    pub parts: BTreeSet<String>,
    /// The file without its folder and extension, the class, and the names of code in the finding, all as bare letters.
    pub units: BTreeSet<String>,
}

const VAGUE: &str = "line lines l function method fn def class in at of the and to file near around section \
    general overall global whole entire throughout n a na none unknown code input multiple various diff hunk \
    doc document design plan proposal rfc step job block loop table paragraph chapter inside within for on \
    cell para p page top end start";
const VAGUE_CHINESE: &str =
    "设计文档 文档 方案 计划 报告 部分 一节 章节 函数 方法 接口 全文 整体 全局 整个 附近 的 节 章";
const SECTIONS: [&str; 12] =
    ["section", "chapter", "paragraph", "step", "phase", "§", "节", "章", "段", "部分", "步骤", "阶段"];

impl Place {
    pub fn read(written: &str, detail: &str) -> Self {
        let written = without_arity(&written.replace("\\_", "_").replace('\\', "/"));
        let location = written.to_lowercase();
        let mut paths = written.split(|letter| !is_path(letter)).map(|word| word.trim_end_matches('.'));
        let file = paths.find(|word| is_file(word) && !written.contains(&format!("{word}(")));
        let file = file.map(str::to_lowercase);
        let file = file.as_deref();
        let rest = file.map_or(location.clone(), |file| location.replacen(file, " ", 1));
        let words = rest.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_.".contains(letter));
        let words = words.map(|word| word.trim_matches('.'));
        let numbers: Vec<&str> = words.clone().filter_map(number).collect();

        let mut place = Self {
            file: file.map(|file| file.trim_start_matches('/').to_owned()),
            units: units(file, &written, detail),
            ..Self::default()
        };
        if names_a_section(&rest, &numbers, file.is_some()) {
            let number = numbers
                .first()
                .map(|number| number.to_string())
                .or_else(|| Some(chinese_ordinal(&rest)?.to_string()));
            place.parts.extend(number.map(|number| format!("§{number}")));
        } else {
            place.lines = lines(&rest, &numbers);
        }
        let is_name = |word: &&str| {
            !word.is_empty()
                && number(word).is_none()
                && !VAGUE.split_whitespace().any(|vague| vague == *word)
        };
        place.parts.extend(words.flat_map(|word| word.split('.')).filter(is_name).map(bare));
        if file.is_none() && place.lines.is_none() {
            place.parts.extend(chinese_titles(&rest));
        }
        place
    }
}

/// A location as plain words, without those that any location may have: `src/RateLimiter.java:8` is "rate limiter".
pub fn in_words(location: &str) -> String {
    const COMMON: &str =
        "src lib app api pkg internal main utils service services test tests java tsx cpp sql yml yaml";
    let mut spaced = String::new();
    for letter in without_vague_chinese(location).replace(['第', '行'], " ").chars() {
        let is_hump = letter.is_uppercase() && spaced.ends_with(char::is_lowercase);
        if is_hump || spaced.ends_with(is_han) != is_han(letter) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    let is_common = |word: &str| VAGUE.split_whitespace().chain(COMMON.split(' ')).any(|it| it == word);
    let lower = spaced.to_lowercase();
    Vec::from_iter(lower.split(' ').filter(|word| word.len() > 2 && !is_common(word))).join(" ")
}

fn without_vague_chinese(text: &str) -> String {
    VAGUE_CHINESE.split(' ').fold(text.to_owned(), |rest, vague| rest.replace(vague, " "))
}

/// In Elixir's `Cart.add/2`, the 2 is neither a line nor a file.
fn without_arity(location: &str) -> String {
    let mut kept = location.to_owned();
    for (at, _) in location.rmatch_indices('/') {
        let follows_a_name =
            location[..at].ends_with(|it: char| it.is_ascii_alphabetic() || "?!".contains(it));
        let after_digit = location[at + 1..].strip_prefix(|letter: char| letter.is_ascii_digit());
        if follows_a_name && after_digit.is_some_and(|rest| !rest.starts_with(is_path)) {
            kept.replace_range(at..at + 2, "");
        }
    }
    kept
}

fn is_path(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_./-".contains(letter)
}

/// The digits of `42`, `L42` or `4.2`.
fn number(word: &str) -> Option<&str> {
    Some(word.trim_start_matches('l'))
        .filter(|digits| digits.starts_with(|letter: char| letter.is_ascii_digit()))
}

fn names_a_section(rest: &str, numbers: &[&str], follows_file: bool) -> bool {
    let has_lines = rest.contains("line")
        || rest.contains('行')
        || (follows_file && rest.trim_start().starts_with([':', '#']));
    !has_lines
        && (SECTIONS.iter().any(|word| rest.contains(word))
            || numbers.iter().any(|number| number.contains('.')))
}

/// A number such as 0042 is a name, and no line.
fn lines(rest: &str, numbers: &[&str]) -> Option<(u32, u32)> {
    let first: u32 = numbers.first().filter(|first| !first.starts_with('0'))?.parse().ok()?;
    let is_range = rest.contains(['-', '–', '~', '至', '到']) || rest.contains(" to ");
    let last = numbers.get(1).filter(|_| is_range).and_then(|last| last.parse().ok());
    Some((first, first.max(last.unwrap_or(first))))
}

fn chinese_titles(rest: &str) -> Vec<String> {
    let telling = without_vague_chinese(rest);
    let titles = telling
        .split(|letter| !is_han(letter))
        .filter(|title| title.chars().count() > 1 && !title.starts_with('第'));
    titles.map(String::from).collect()
}

fn units(file: Option<&str>, location: &str, detail: &str) -> BTreeSet<String> {
    let name = file
        .and_then(|file| file.rsplit('/').next())
        .map(|name| name.rsplit_once('.').map_or(name, |(name, _)| name));
    let quoted = detail.split('`').skip(1).step_by(2).map(|code| code.trim_end_matches("()"));
    let quoted = quoted.filter(|code| code.len() > 2 && code.chars().all(char::is_alphanumeric));
    name.into_iter().chain(quoted).map(bare).chain(code_names(location)).chain(code_names(detail)).collect()
}

fn bare(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

/// The words in `camelCase` or `snake_case`.
fn code_names(text: &str) -> impl Iterator<Item = String> {
    let is_code = |word: &&str| {
        let humps = word
            .as_bytes()
            .windows(2)
            .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        humps || word.trim_matches('_').contains('_')
    };
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').filter(is_code).map(bare)
}

/// `db.py` and `Cart.kt` are files, and `user.save` and `Trainer.fit` are not.
fn is_file(written: &str) -> bool {
    const EXTENSIONS: &str = "java json yaml toml html scss swift scala svelte proto dart lock conf bash ipynb gradle properties \
        tfvars asm bas bat cfg clj cpp css csv cxx doc elm erb erl exs hpp htm ini ino jsp jsx kts lua mdx mjs nix pas pdf php \
        qml rmd rst sbt sol sql tex tsx txt vue xls xml yml zig";
    let may_be_a_class = written.starts_with(|letter: char| letter.is_ascii_uppercase());
    let word = written.to_lowercase();
    let has_no_extension = ["dockerfile", "makefile", "jenkinsfile"].iter().any(|name| word.ends_with(name));
    has_no_extension
        || word.rsplit_once('.').is_some_and(|(name, extension)| {
            let is_short = extension.len() <= if may_be_a_class { 2 } else { 3 }
                && extension.starts_with(|letter: char| letter.is_ascii_alphabetic())
                && !["get", "put", "set", "add", "run", "new", "pop"].contains(&extension);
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
    use super::{Place, in_words};

    #[test]
    fn a_location_in_words_keeps_only_what_tells_it_from_others() {
        assert_eq!(in_words("src/RateLimiter.java:8, in refill_bucket()"), "rate limiter refill bucket");
        assert_eq!(in_words("plan.md第3行，验收标准一节"), "验收标准");
    }

    #[test]
    fn locations_are_read_in_their_usual_forms() {
        let places = [
            ("src/db.py:42", Some("src/db.py"), Some((42, 42)), vec![]),
            ("`db.py`, lines 40-45", Some("db.py"), Some((40, 45)), vec![]),
            ("db.py:42:7", Some("db.py"), Some((42, 42)), vec![]),
            ("db.py#L3-L9 in load()", Some("db.py"), Some((3, 9)), vec!["load"]),
            ("db.py 第45行", Some("db.py"), Some((45, 45)), vec![]),
            ("第二节", None, None, vec!["§2"]),
            ("Section 4.2", None, None, vec!["§4.2"]),
            ("Cart.loadItems", None, None, vec!["cart", "loaditems"]),
            ("Trainer.fit", None, None, vec!["fit", "trainer"]),
            ("Cart.vue:7", Some("cart.vue"), Some((7, 7)), vec![]),
            ("Mall.Checkout.run/1", None, None, vec!["checkout", "mall", "run"]),
            ("lib/2/mall.ex:8, ship/2", Some("lib/2/mall.ex"), Some((8, 8)), vec!["ship"]),
            ("N/A", None, None, vec![]),
        ];
        for (location, file, lines, parts) in places {
            let parts = parts.into_iter().map(String::from).collect();
            let place = Place::read(location, "");
            assert_eq!((place.file.as_deref(), place.lines, place.parts), (file, lines, parts), "{location}");
        }
    }
}
