//! Gives atoms their meaning from the word lists, the longest phrase first.

use super::Sense::{self, *};
use super::{Phrases, Token};

/// A sense, and the term that the phrase counts as, if it has one.
type Meaning = (Sense, &'static str);

static STEMS: Phrases<Meaning> = Phrases(&include!(concat!(env!("OUT_DIR"), "/stems.rs")));
static SPELLINGS: Phrases<Meaning> = Phrases(&include!(concat!(env!("OUT_DIR"), "/spellings.rs")));

/// A word that no list has is known by this many letters, which joins "forfeited" to "forfeiture".
const TELLING_LETTERS: usize = 6;

pub fn apply(atoms: &[Token]) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(atoms.len());
    // What each verdict would mean as a plain word.
    let mut verdicts = Vec::new();
    let mut rest = atoms;
    while let Some(first) = rest.first() {
        let stemmed = STEMS.at_start(rest, |atom| &atom.term).pop();
        let spelt = SPELLINGS.at_start(rest, |atom| &atom.spelling).pop();
        let found = [stemmed, spelt].into_iter().flatten().max_by_key(|(length, _)| *length);
        let token = Token { spelling: first.spelling.clone(), ..read(first, found) };
        if matches!(token.sense, Fault | Praise | Label) {
            verdicts.push((tokens.len(), read(first, stemmed.filter(|(_, (sense, _))| sense.is_content()))));
        }
        tokens.push(token);
        rest = &rest[found.map_or(1, |(length, _)| length)..];
    }
    // From the end, because in "a wrong key" the first depends on what the second turns out to be.
    for (at, plain) in verdicts.into_iter().rev() {
        let is_cue =
            if tokens[at].sense == Label { is_label(&tokens, at) } else { is_predicate(&tokens, at) };
        if !is_cue {
            tokens[at] = plain;
        }
    }
    tokens
}

fn read(first: &Token, found: Option<(usize, Meaning)>) -> Token {
    match found {
        Some((_, (sense, ""))) => Token::new(&first.term, sense),
        Some((1, (Word, term))) if first.sense == Name => Token::new(format!("={term}"), Name),
        Some((_, (sense, term))) => Token::new(format!("={term}"), sense),
        None if matches!(first.sense, Word | Name) => {
            Token::new(first.term.chars().take(TELLING_LETTERS).collect::<String>(), first.sense)
        }
        None => first.clone(),
    }
}

/// "It is wrong" and "the wrong figure" judge a claim; "a wrong password" and "returns false" do not.
fn is_predicate(tokens: &[Token], at: usize) -> bool {
    let telling = |token: &&Token| !matches!(token.sense, Filler | Negator | Contrast);
    let before = tokens[..at].iter().rfind(telling).map(|token| token.sense);
    let after = tokens.get(at + 1).map(|token| token.sense);
    let clause = tokens[..at].rsplit(|token| token.sense.ends_clause()).next().unwrap_or_default();
    let follows_copula = clause.iter().rev().take(2).any(|token| token.sense == Copula);
    // Chinese has no copula before an adjective, and a verb such as "holds" needs none.
    let closes =
        after.is_none_or(Sense::ends_clause) && (!tokens[at].term.is_ascii() || tokens[at].sense == Praise);
    let closes = closes && clause.last().is_none_or(|before| !["the", "a"].contains(&before.term.as_str()));
    let ends = !after.is_some_and(Sense::is_content);
    after == Some(Mention) || closes || (ends && (follows_copula || !before.is_some_and(Sense::is_content)))
}

/// "Warning:" is a label, and "a warning light" is not.
fn is_label(tokens: &[Token], at: usize) -> bool {
    let is_alone = |beside: Option<&Token>| beside.is_none_or(|token| token.sense.ends_clause());
    is_alone(tokens.get(at + 1)) && !tokens[..at].iter().any(|token| token.sense.is_content())
}
