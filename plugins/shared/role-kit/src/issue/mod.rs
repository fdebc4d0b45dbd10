//! What a review finding is about and where, in a form that the host can compare without knowing the language.

mod place;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde::Serialize;

use self::place::Place;
use crate::text::head;
use crate::words::{self, Sense, Terms, Token};

const READ_BYTES: usize = 1200;

#[derive(Debug, Serialize)]
pub struct Fingerprint {
    pub place: Place,
    /// The well-known kinds of defect that it describes.
    pub kinds: BTreeSet<&'static str>,
    pub terms: Terms,
    /// The names and numbers among the terms.
    pub names: BTreeSet<String>,
}

/// A kind of defect, and groups of phrases: a text is of that kind if it has a phrase from every group.
type Rule = (&'static str, Vec<Vec<String>>);

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let lines = include_str!("defects.txt").lines().filter(|line| !line.starts_with('#'));
    let groups = |rule: &str| rule.split(" + ").map(|group| group.split(", ").map(stems).collect()).collect();
    lines.filter_map(|line| line.split_once(" = ")).map(|(kind, rule)| (kind, groups(rule))).collect()
});

fn stems(text: &str) -> String {
    words::atoms(text).iter().fold(" ".to_owned(), |stems, atom| stems + &atom.term + " ")
}

pub fn fingerprint(location: &str, detail: &str) -> Fingerprint {
    let detail = head(detail, READ_BYTES);
    let text = stems(detail);
    let fits =
        |groups: &[Vec<String>]| groups.iter().all(|group| group.iter().any(|phrase| text.contains(phrase)));
    let tokens = without_line_numbers(words::tokens(detail));
    let names =
        tokens.iter().filter(|token| matches!(token.sense, Sense::Name | Sense::Number | Sense::Qualifier));
    Fingerprint {
        names: names.map(|token| token.term.clone()).collect(),
        place: Place::read(head(location, 300)),
        kinds: RULES.iter().filter(|(_, groups)| fits(groups)).map(|(kind, _)| *kind).collect(),
        terms: words::terms(&tokens),
    }
}

/// Lines move from draft to draft, and say nothing of what is wrong.
fn without_line_numbers(mut tokens: Vec<Token>) -> Vec<Token> {
    let citation = |tokens: &[Token]| {
        tokens.windows(2).position(|pair| match pair {
            [word, number] if word.term == "lin" => number.sense == Sense::Number,
            [number, word] => number.sense == Sense::Number && word.term == "行",
            _ => false,
        })
    };
    while let Some(at) = citation(&tokens) {
        tokens.drain(at..at + 2);
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::fingerprint;

    #[test]
    fn one_defect_has_one_kind_in_both_languages() {
        for detail in ["The SQL is built by concatenation.", "存在 SQL 注入。"] {
            assert_eq!(Vec::from_iter(fingerprint("", detail).kinds), ["sql-injection"], "{detail}");
        }
    }
}
