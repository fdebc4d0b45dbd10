//! Looks phrases up in `lexicon.txt`, the longest first.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{Token, atoms};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    Word,
    Name,
    Number,
    /// Says which one is meant: "maximum", "net", "p99".
    Qualifier,
    /// Something that has a date: "founded".
    Event,
    /// The reverse of its term: "decrease" has the term of "increase".
    Opposite,
    Filler,
    /// A form of "to be".
    Copula,
    /// Stands for something named earlier.
    Pronoun,
    /// Speaks of a claim: "statement", "说法".
    Mention,
    Break,
    Colon,
    Negator,
    Objection,
    /// An objection only when said of something: "is wrong", but not "the wrong password".
    Fault,
    Approval,
    Caveat,
    Emphasis,
    /// Emphasis only as a label: "Warning:".
    Label,
    About,
    AtLeast,
    AtMost,
}

impl Sense {
    pub fn is_content(self) -> bool {
        matches!(
            self,
            Self::Word | Self::Name | Self::Number | Self::Qualifier | Self::Event | Self::Opposite
        )
    }

    fn named(name: &str) -> Self {
        match name {
            "word" => Self::Word,
            "qualifier" => Self::Qualifier,
            "event" => Self::Event,
            "opposite" => Self::Opposite,
            "filler" => Self::Filler,
            "copula" => Self::Copula,
            "pronoun" => Self::Pronoun,
            "mention" => Self::Mention,
            "break" => Self::Break,
            "negator" => Self::Negator,
            "objection" => Self::Objection,
            "fault" => Self::Fault,
            "approval" => Self::Approval,
            "caveat" => Self::Caveat,
            "emphasis" => Self::Emphasis,
            "label" => Self::Label,
            "about" => Self::About,
            "at-least" => Self::AtLeast,
            "at-most" => Self::AtMost,
            _ => panic!("lexicon.txt names an unknown sense: {name}"),
        }
    }
}

/// Phrases by their terms. The start of a longer phrase is listed too, with no meaning.
static PHRASES: LazyLock<HashMap<String, Option<(Sense, &str)>>> = LazyLock::new(|| {
    let mut phrases = HashMap::new();
    let lines = include_str!("lexicon.txt").lines().filter(|line| !line.starts_with('#'));
    for (head, list) in lines.filter_map(|line| line.split_once(" = ")) {
        let (sense, term) = head.split_once(' ').unwrap_or((head, ""));
        for phrase in list.split(", ").flat_map(spelt_out) {
            let mut key = String::new();
            for atom in atoms(&phrase) {
                key.extend([&atom.term, " "]);
                phrases.entry(key.clone()).or_insert(None);
            }
            let meaning = Some((Sense::named(sense), term));
            let before = phrases.insert(key, meaning).flatten();
            debug_assert!(before.is_none() || before == meaning, "{phrase} has the stem of another phrase");
        }
    }
    phrases
});

fn spelt_out(pattern: &str) -> Vec<String> {
    pattern.split(' ').fold(vec![String::new()], |starts, choices| {
        starts
            .iter()
            .flat_map(|start| choices.split('/').map(move |word| format!("{start} {word}")))
            .collect()
    })
}

pub fn apply(atoms: Vec<Token>) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(atoms.len());
    let mut rest = atoms.as_slice();
    while let Some(first) = rest.first() {
        let (length, token) = match longest_phrase(rest) {
            Some((length, sense, "")) => (length, Token::new(&first.term, sense)),
            Some((length, sense, term)) => (length, Token::new(format!("={term}"), sense)),
            None => (1, first.clone()),
        };
        tokens.push(token);
        rest = &rest[length..];
    }
    tokens
}

fn longest_phrase(atoms: &[Token]) -> Option<(usize, Sense, &'static str)> {
    let mut key = String::new();
    let mut longest = None;
    for (index, atom) in atoms.iter().enumerate() {
        key.extend([&atom.term, " "]);
        match PHRASES.get(&key) {
            Some(Some((sense, term))) => longest = Some((index + 1, *sense, *term)),
            Some(None) => {}
            None => break,
        }
    }
    longest
}
