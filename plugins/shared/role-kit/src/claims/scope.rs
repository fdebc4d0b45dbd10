//! Tells "I found no errors" from "the date is right" and from "the rest is right".

use serde::Serialize;

use super::stance::{self, Stance};
use crate::words::{Sense, Token, has};

/// The term of the cues that stand for the answer under review, or its writer.
const AUTHOR: &str = "=author";

/// How much an approval takes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Part,
    Whole,
    /// All but an exception: "the other two points are right".
    Rest,
}

/// `is_first` if nothing was said that a bare "Correct." could mean.
pub fn of(tokens: &[Token], is_first: bool) -> Scope {
    let mut scope = if stance::finds_none(tokens) { Scope::Whole } else { Scope::Part };
    let (mut is_labelled, mut end) = (false, 0);
    for clause in tokens.split(|token| token.sense.ends_clause()) {
        end += clause.len();
        if let Some((at, Stance::Approves)) = stance::cue(clause) {
            if has(&tokens[..end], Sense::Rest) {
                return Scope::Rest;
            } else if !is_labelled && names_nothing(clause, at, is_first) {
                scope = Scope::Whole;
            }
        }
        is_labelled |= names(clause) && tokens.get(end).is_some_and(|token| token.sense == Sense::Colon);
        end += 1;
    }
    scope
}

fn names_nothing(clause: &[Token], verdict: usize, is_first: bool) -> bool {
    let (subject, rest) = clause.split_at(verdict);
    let is_general = |words: &[Token]| has(words, Sense::Whole) || has(words, Sense::Mention);
    let is_of_the_author =
        subject.iter().find(|token| token.sense != Sense::Filler).is_some_and(|first| first.term == AUTHOR);
    match subject.iter().position(|token| token.sense.is_content()) {
        _ if is_of_the_author && subject.len() <= 8 => true,
        // "均与文档一致" takes in everything, and "both dates hold" does not.
        Some(named) => has(&subject[..named], Sense::Whole) && subject[named - 1].sense != Sense::Whole,
        None if has(subject, Sense::Negator) => !names(rest),
        None => {
            is_first
                || is_general(subject)
                || (!names(rest)
                    && (is_general(rest)
                        || ["nothing", "as", "just", "exactly", "safe", "well", "可"]
                            .contains(&rest[0].spelling.as_str())))
        }
    }
}

fn names(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| token.sense.is_content())
}
