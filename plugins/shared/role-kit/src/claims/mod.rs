//! Extracts the claims of an answer, in a form that the host can compare without knowing the language.

mod figures;
mod sentences;
mod stance;

use std::collections::BTreeSet;

use serde::Serialize;

use self::figures::Figure;
use self::sentences::Sentence;
pub use self::sentences::split as split_sentences;
use self::stance::Stance;
use crate::text::{clip, head, is_chinese};
use crate::words::{self, Sense, Terms, Token};

/// Bounds that keep a huge answer within a plugin's CPU limit.
const READ_BYTES: usize = 96 << 10;
const SENTENCE_BYTES: usize = 1500;
const CLAIMS: usize = 800;
const QUOTE_CHARS: usize = 300;
/// An objection with no more words than this is about the sentence next to it.
const BARE_WEIGHT: usize = 2;

#[derive(Debug, Serialize)]
pub struct Claims {
    pub language: &'static str,
    /// False if the answer was too long to read to its end.
    pub complete: bool,
    pub claims: Vec<Claim>,
}

#[derive(Debug, Serialize)]
pub struct Claim {
    pub quote: String,
    pub terms: Terms,
    pub stance: Stance,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub denied: BTreeSet<String>,
    /// The answer itself marks it as important.
    pub key: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<Figure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refers_to_item: Option<u32>,
}

pub fn extract(answer: &str) -> Claims {
    let sentences = sentences::of(head(answer, READ_BYTES));
    let mut claims: Vec<Claim> = Vec::new();
    let mut names = BTreeSet::new();
    let mut line = 0;
    for sentence in sentences.iter().take(CLAIMS) {
        let tokens = words::tokens(head(&sentence.text, SENTENCE_BYTES));
        let heading = words::tokens(&sentence.heading);
        if tokens.first().is_none_or(|first| first.sense != Sense::Pronoun) {
            names.clear();
        }
        let claim = claim(sentence, &tokens, &heading, &names);
        names.extend(figures::names(&tokens));
        match claims.last_mut() {
            Some(last) if is_judged_by(last, &claim) => {
                (last.quote, last.stance) = (format!("{} {}", last.quote, claim.quote), claim.stance);
            }
            Some(last) if line > 0 && line == sentence.line && is_explained_by(last, &claim) => {
                last.quote = format!("{} {}", last.quote, claim.quote);
                last.terms.extend(claim.terms);
                last.denied.extend(claim.denied);
                last.figures.extend(claim.figures);
            }
            _ => claims.push(claim),
        }
        line = sentence.line;
    }
    let complete = answer.len() <= READ_BYTES && sentences.len() <= CLAIMS;
    Claims { language: if is_chinese(answer) { "zh" } else { "en" }, complete, claims }
}

/// Whether a line of a review could be a fault, and is not a heading or only praise.
pub fn may_be_fault(line: &str) -> bool {
    let tokens = words::tokens(head(line, SENTENCE_BYTES));
    let is_praise = stance::of(line, &tokens) == Stance::Approves
        && !line.contains([',', '，', ';'])
        && stance::denied(&tokens).is_empty();
    !is_praise && !line.trim_end_matches('*').ends_with([':', '：'])
}

fn claim(sentence: &Sentence, tokens: &[Token], heading: &[Token], names: &BTreeSet<String>) -> Claim {
    let stance = stance::of(&sentence.text, tokens);
    let terms = words::terms(tokens);
    let is_title = sentence.text.ends_with([':', '：']) || words::weight(&terms) < 4;
    let figures = if sentence.is_quoted {
        Vec::new()
    } else if sentence.cells.is_empty() {
        figures::of(tokens, names, heading)
    } else {
        let cells = sentence.cells.iter().map(|cell| words::tokens(head(cell, SENTENCE_BYTES)));
        cells.flat_map(|cell| figures::of(&cell, names, heading)).collect()
    };
    Claim {
        quote: clip(&sentence.text, QUOTE_CHARS),
        stance,
        denied: stance::denied(tokens),
        key: !is_title && (stance::is_stressed(tokens) || stance::is_stressed(heading)),
        terms,
        figures,
        item: sentence.item,
        refers_to_item: stance::item_referred_to(&sentence.text).filter(|_| stance == Stance::Objects),
    }
}

/// Whether `verdict` is a bare "This is wrong." or "Verdict: correct.", and belongs with `claim`.
fn is_judged_by(claim: &Claim, verdict: &Claim) -> bool {
    matches!(verdict.stance, Stance::Objects | Stance::Approves)
        && verdict.refers_to_item.is_none()
        && words::weight(&verdict.terms) <= BARE_WEIGHT
        && claim.stance == Stance::States
        && (verdict.item.is_none() || claim.item.is_none() || verdict.item == claim.item)
}

/// "That mixes up two things. Only the shim was removed."
fn is_explained_by(objection: &Claim, next: &Claim) -> bool {
    objection.stance == Stance::Objects
        && next.stance == Stance::States
        && words::weight(&objection.terms) <= 3 * BARE_WEIGHT
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stances(answer: &str) -> Vec<Stance> {
        extract(answer).claims.iter().map(|claim| claim.stance).collect()
    }

    #[test]
    fn finding_no_errors_is_no_objection() {
        for answer in [
            "I found no errors.",
            "Nothing in it is incorrect.",
            "未发现错误。",
            "A wrong key returns false.",
        ] {
            assert!(!stances(answer).contains(&Stance::Objects), "{answer}");
        }
    }

    #[test]
    fn an_objection_to_a_negative_claim_is_an_objection() {
        assert_eq!(stances("The claim that it does not scale is wrong."), [Stance::Objects]);
    }

    #[test]
    fn a_bare_verdict_joins_the_sentence_that_it_judges() {
        let claims = extract("> Bats are blind.\n\nThis is false.").claims;
        assert_eq!(
            (claims[0].quote.as_str(), claims[0].stance),
            ("Bats are blind. This is false.", Stance::Objects)
        );
    }

    #[test]
    fn a_verdict_that_opens_a_list_item_judges_that_item() {
        let answer = "1. Owls hunt at night.\n2. **Wrong.** Bats can see well.";
        assert_eq!(stances(answer), [Stance::States, Stance::Objects]);
    }

    #[test]
    fn code_citations_and_versions_give_no_figures() {
        let claims = extract("Python 3.12 is out [3](https://a.example/7).\n```\nsize = 5 km\n```").claims;
        assert_eq!(claims.len(), 1);
        assert!(claims[0].figures.is_empty());
    }

    #[test]
    fn a_huge_answer_is_read_in_part_and_says_so() {
        let claims = extract(&"The span is 5 km. ".repeat(400_000));
        assert_eq!((claims.complete, claims.claims.len()), (false, CLAIMS));
    }
}
