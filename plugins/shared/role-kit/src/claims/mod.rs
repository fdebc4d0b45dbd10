//! Extracts the claims of an answer, in a form that the host can compare without knowing the language.

mod claim;
mod figures;
mod measured;
mod scope;
mod sentences;
mod stance;

use std::collections::BTreeSet;

use serde::Serialize;

use self::claim::{Claim, Setting};
use self::scope::Scope;
pub use self::sentences::split as split_sentences;
use self::stance::Stance;
use crate::text::{head, is_chinese};
use crate::words::{self, Sense, Token, has};

/// Bounds that keep a huge answer within a plugin's CPU limit.
const READ_BYTES: usize = 96 << 10;
const SENTENCE_BYTES: usize = 1500;
const CLAIMS: usize = 800;

#[derive(Debug, Serialize)]
pub struct Claims {
    pub language: &'static str,
    /// False if the answer was too long to read to its end.
    pub complete: bool,
    pub claims: Vec<Claim>,
}

pub fn extract(answer: &str) -> Claims {
    let sentences = sentences::of(head(answer, READ_BYTES));
    let mut thread = Thread::default();
    let mut names = BTreeSet::new();
    let mut heading = ("", Vec::new());
    for sentence in sentences.iter().take(CLAIMS) {
        let tokens = tokens_of(&sentence.text);
        if heading.0 != sentence.heading {
            heading = (&sentence.heading, tokens_of(&sentence.heading));
        }
        if tokens.first().is_none_or(|first| first.sense != Sense::Pronoun) {
            names.clear();
        }
        for (at, part) in parts(&tokens).into_iter().enumerate() {
            let is_first = thread.claims.iter().all(|claim| claim.heading);
            let claim = Claim::new(part, &Setting { sentence, heading: &heading.1, names: &names, is_first });
            thread.add(claim, part, at > 0);
        }
        names.extend(figures::names(&tokens));
    }
    let complete = answer.len() <= READ_BYTES && sentences.len() <= CLAIMS;
    Claims { language: if is_chinese(answer) { "zh" } else { "en" }, complete, claims: thread.claims }
}

/// Whether a line of a review could be a fault, and is not a heading or only praise.
pub fn may_be_fault(line: &str) -> bool {
    let tokens = tokens_of(line);
    let is_praise = stance::of(&tokens) == Stance::Approves
        && !line.contains([',', '，', ';'])
        && !has(&tokens, Sense::Turn)
        && stance::denied(&tokens).is_empty();
    !is_praise && !line.trim_end_matches('*').ends_with([':', '：'])
}

fn tokens_of(sentence: &str) -> Vec<Token> {
    words::tokens(head(sentence, SENTENCE_BYTES))
}

/// "The date is right, but the fee is $9" makes two claims, and so does "关键有两点：一是…；二是…".
fn parts(tokens: &[Token]) -> Vec<&[Token]> {
    let is_joint = |at: &usize| tokens[*at].sense == Sense::Turn || tokens[*at].term == ";";
    let joint = (1..tokens.len()).filter(is_joint).take(4).find(|at| {
        let (before, after) = tokens.split_at(*at);
        let says_more = after.iter().any(|token| !token.sense.ends_clause());
        match (stance::of(before), stance::of(after)) {
            (Stance::Approves, Stance::States) => says_more && after[0].sense == Sense::Turn,
            (Stance::Approves, Stance::Approves) => false,
            (Stance::Approves, _) | (Stance::Objects, Stance::Approves) => true,
            (Stance::States, Stance::States) => {
                stance::is_stressed(before) && opens_with_ordinal(&after[1..])
            }
            _ => false,
        }
    });
    joint.map_or(vec![tokens], |at| vec![&tokens[..at], &tokens[at..]])
}

fn opens_with_ordinal(tokens: &[Token]) -> bool {
    tokens.first().is_some_and(|first| first.term.starts_with("=order:") || first.term == "二")
}

/// The claims so far. A sentence can take its sense from the one before, or give it one.
#[derive(Default)]
struct Thread {
    claims: Vec<Claim>,
    /// The passage that has announced several objections.
    objections: Option<usize>,
}

impl Thread {
    fn add(&mut self, mut claim: Claim, tokens: &[Token], is_later_part: bool) {
        let opens_with =
            |terms: &[&str]| tokens.first().is_some_and(|first| terms.contains(&first.term.as_str()));
        let is_next_in_turn = is_later_part || opens_with_ordinal(tokens);
        let Some(last) = self.claims.last_mut() else { return self.keep(claim, tokens) };
        // "Two things matter most. First, … Second, …"
        if last.key && last.passage == claim.passage && is_next_in_turn {
            (last.key, claim.key) = (is_later_part || !opens_with(&["=order:first"]), true);
        }
        // "Two problems. The fee is $9. And it shuts at six."
        let is_listing = last.is_bare() || is_next_in_turn || opens_with(&["and", "also", "其"]);
        if self.objections == Some(claim.passage) && claim.stance == Stance::States && is_listing {
            claim.stance = Stance::Objects;
        }
        if !is_later_part && (is_judged_by(last, &claim) || is_one_finding(last, &claim, tokens)) {
            last.absorb(claim);
        } else {
            self.keep(claim, tokens);
        }
    }

    fn keep(&mut self, claim: Claim, tokens: &[Token]) {
        if tokens.iter().any(|token| token.term == "=several") {
            self.objections = Some(claim.passage);
        }
        self.claims.push(claim);
    }
}

/// Whether `verdict` is a bare "This is wrong." or "Verdict: correct.", and belongs with `claim`.
fn is_judged_by(claim: &Claim, verdict: &Claim) -> bool {
    matches!(verdict.stance, Stance::Objects | Stance::Approves)
        && verdict.scope.is_none_or(|scope| scope == Scope::Part)
        && verdict.refers_to_item.is_none()
        && verdict.terms.is_empty()
        && !verdict.heading
        && claim.stance == Stance::States
        && (verdict.item.is_none() || claim.item.is_none() || verdict.item == claim.item)
}

/// "One thing stands out. It renews by itself." and "It renews by itself. That is the main risk."
fn is_one_finding(claim: &Claim, next: &Claim, tokens: &[Token]) -> bool {
    let points_back = matches!(tokens, [first, second, ..]
        if (first.sense == Sense::Pronoun || first.term == "that") && second.sense == Sense::Copula);
    claim.passage == next.passage && ((claim.key && claim.is_bare()) || (next.key && points_back))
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
        assert_eq!(stances(answer), [Stance::States, Stance::Objects, Stance::States]);
    }

    #[test]
    fn code_citations_and_versions_give_no_figures() {
        let claims = extract("Python 3.12 is out [3](https://a.example/7).\n```\nsize = 5 km\n```").claims;
        assert_eq!(claims.len(), 1);
        assert!(claims[0].figures.is_empty());
    }

    #[test]
    fn a_year_may_be_a_figure_and_a_version_may_not() {
        let claims = extract("Sales peaked in 2019 on port 8080 with Python 3.12.").claims;
        assert_eq!(Vec::from_iter(claims[0].numbers.iter().map(|number| &number.text)), ["2019"]);
    }

    #[test]
    fn a_figure_in_a_table_is_labelled_with_its_row_and_column() {
        let claims = extract("| Road | Toll |\n|---|---|\n| Tunnel | $4 |").claims;
        assert_eq!(claims[0].figures[0].label, "Tunnel toll");
    }

    #[test]
    fn a_huge_answer_is_read_in_part_and_says_so() {
        let claims = extract(&"The span is 5 km. ".repeat(400_000));
        assert_eq!((claims.complete, claims.claims.len()), (false, CLAIMS));
    }
}
