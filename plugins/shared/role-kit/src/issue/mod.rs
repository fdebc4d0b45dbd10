//! What a review finding is about and where, in a form that the host can compare without knowing the language.

mod other_places;
mod place;

use std::collections::BTreeSet;
use std::ops::Range;

use serde::Serialize;

use self::place::Place;
use crate::text::head;
use crate::words::{self, Phrases, Sense, Terms, Token};

const READ_BYTES: usize = 1200;

#[derive(Debug, Serialize)]
pub struct Fingerprint {
    pub place: Place,
    /// Where the location lists several.
    pub other_places: Vec<Place>,
    /// The words that the place's names are made of.
    pub place_terms: Terms,
    /// The well-known kinds of defect that it describes.
    pub kinds: BTreeSet<&'static str>,
    /// The kinds that it only hints at.
    pub hints: BTreeSet<&'static str>,
    pub terms: Terms,
    /// The terms without those that name code or the place, which two findings on one line share whatever they say.
    pub prose: Terms,
    /// The names and numbers among the terms.
    pub names: BTreeSet<String>,
}

/// A line of `defects.txt`. A text fits it if it has a phrase from each of `groups`.
struct Rule {
    kind: &'static str,
    only_hints: bool,
    groups: Range<u16>,
}

static RULES: &[Rule] = &include!(concat!(env!("OUT_DIR"), "/defect_rules.rs"));
static STEMS: Phrases<u16> = Phrases(&include!(concat!(env!("OUT_DIR"), "/defect_stems.rs")));
static SPELLINGS: Phrases<u16> = Phrases(&include!(concat!(env!("OUT_DIR"), "/defect_spellings.rs")));

pub fn fingerprint(location: &str, detail: &str) -> Fingerprint {
    let detail = head(detail, READ_BYTES);
    let atoms = words::atoms(detail);
    let groups: BTreeSet<u16> = (0..atoms.len())
        .flat_map(|at| {
            [
                STEMS.at_start(&atoms[at..], |atom| &atom.term),
                SPELLINGS.at_start(&atoms[at..], |atom| &atom.spelling),
            ]
        })
        .flatten()
        .map(|(_, group)| group)
        .collect();
    let fitting = |only_hints| {
        let rules = RULES.iter().filter(|rule| rule.only_hints == only_hints);
        rules
            .filter(|rule| rule.groups.clone().all(|group| groups.contains(&group)))
            .map(|rule| rule.kind)
            .collect()
    };
    let tokens = without_line_numbers(words::tokens(detail));
    let names =
        tokens.iter().filter(|token| matches!(token.sense, Sense::Name | Sense::Number | Sense::Qualifier));
    let location = head(location, 300);
    let code: Vec<&str> = detail.split('`').skip(1).step_by(2).collect();
    let of_place = words::terms(&words::tokens(&format!("{location} {}", code.join(" "))));
    let mut prose = words::terms(tokens.iter().filter(|token| token.sense != Sense::Name));
    prose.retain(|term, _| !of_place.contains_key(term));
    let place = Place::read(location, detail);
    Fingerprint {
        names: names.map(|token| token.term.clone()).collect(),
        other_places: other_places::after(&place, location, detail),
        place,
        place_terms: words::terms(&words::tokens(&place::in_words(location))),
        kinds: fitting(false),
        hints: fitting(true),
        terms: words::terms(&tokens),
        prose,
    }
}

impl Fingerprint {
    /// A cure hints at its defect, but the same advice, such as to add a test, can go with any.
    pub fn with_suggestion(mut self, suggestion: &str) -> Self {
        self.hints.extend(fingerprint("", suggestion).kinds);
        self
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
