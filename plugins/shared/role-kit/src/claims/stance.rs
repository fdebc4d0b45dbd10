//! What a sentence does with its subject: objects to it, approves it, denies part of it, or stresses it.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::words::{Sense, Token, has};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stance {
    States,
    Objects,
    Approves,
    /// Says that the matter is in doubt.
    Doubts,
    /// Is an aside: on style, on method, or on what else could be said.
    Adds,
}

pub fn of(tokens: &[Token]) -> Stance {
    if finds_none(tokens) || is_marked_right(tokens) {
        return Stance::Approves;
    }
    if matches!(tokens, [label, colon, ..] if label.sense == Sense::Flaw && colon.sense == Sense::Colon) {
        return Stance::Objects;
    }
    let stances: Vec<Stance> = clauses(tokens).filter_map(|clause| Some(cue(clause)?.1)).collect();
    let is_hearsay = has(tokens, Sense::Hearsay) || tokens.first().is_some_and(|first| first.term == "some");
    match [Stance::Objects, Stance::Approves, Stance::Doubts].into_iter().find(|one| stances.contains(one)) {
        Some(Stance::Objects) if is_hearsay && stances.contains(&Stance::Approves) => Stance::Approves,
        Some(Stance::Objects) if backs_the_answer(tokens) => Stance::Approves,
        Some(Stance::Objects) | None if is_hearsay => Stance::Adds,
        Some(stance) => stance,
        None if is_aside(tokens) => Stance::Adds,
        None => Stance::States,
    }
}

/// "I checked the manual" is an aside, unless it goes on "and there is no such option".
fn is_aside(tokens: &[Token]) -> bool {
    let opening =
        tokens.split(|token| token.sense.ends_clause()).find(|clause| !clause.is_empty()).unwrap_or_default();
    let reports_a_lack = has(tokens, Sense::Negator) && tokens.len() > opening.len() + 4;
    has(opening, Sense::Addition)
        || (has(opening, Sense::Method) && !reports_a_lack)
        || (has(tokens, Sense::Addition) && !has(tokens, Sense::Contrast))
}

/// "ECC is optional | Confirmed | That it is needed is a myth."
fn is_marked_right(tokens: &[Token]) -> bool {
    let mut cells = tokens.split(|token| token.sense == Sense::Colon);
    let is_approval =
        |cell: &[Token]| matches!(cell, [only] if matches!(only.sense, Sense::Approval | Sense::Praise));
    cells.any(is_approval) && !has(tokens, Sense::Turn)
}

/// "Errors found: none."
pub fn finds_none(tokens: &[Token]) -> bool {
    let Some(colon) = tokens.iter().position(|token| token.sense == Sense::Colon) else { return false };
    let (label, verdict) = tokens.split_at(colon);
    let mut verdict =
        verdict.iter().filter(|token| !token.sense.ends_clause() && token.sense != Sense::Filler);
    label.iter().any(|token| matches!(token.sense, Sense::Objection | Sense::Fault | Sense::Flaw))
        && verdict.next().is_some_and(|token| token.sense == Sense::Negator || token.term == "0")
        && verdict.all(|token| token.term == "处")
}

/// "The old saying is false, and the answer is right to say so."
fn backs_the_answer(tokens: &[Token]) -> bool {
    let is_general = |clause: &[Token]| {
        let names_nothing = |at: usize| !clause[..at].iter().any(|token| token.sense.is_content());
        matches!(cue(clause), Some((at, Stance::Approves)) if has(clause, Sense::Mention) && names_nothing(at))
    };
    !has(tokens, Sense::Turn) && tokens.split(|token| token.sense.ends_clause()).any(is_general)
}

/// "Nothing about A and B is wrong" is one clause.
fn clauses(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.split(|token| token.sense.ends_clause() && token.term != "and")
}

/// Where a clause gives its verdict, and which.
pub fn cue(clause: &[Token]) -> Option<(usize, Stance)> {
    let find = |senses: &[Sense]| clause.iter().position(|token| senses.contains(&token.sense));
    let unless_negated = |at, stance| (at, if is_negated(clause, at) { Stance::Approves } else { stance });
    if let Some(at) = find(&[Sense::Objection, Sense::Fault]) {
        return Some(unless_negated(at, Stance::Objects));
    }
    if let Some(at) = find(&[Sense::Flaw]).filter(|at| is_negated(clause, *at)) {
        return Some((at, Stance::Approves));
    }
    if let Some(at) = find(&[Sense::Approval, Sense::Praise]) {
        let before = clause[..at]
            .iter()
            .rfind(|token| !matches!(token.sense, Sense::Filler | Sense::Copula | Sense::Whole));
        let is_denied = before.is_some_and(|token| token.sense == Sense::Negator);
        return Some((at, if is_denied { Stance::Objects } else { Stance::Approves }));
    }
    find(&[Sense::Caveat]).map(|at| unless_negated(at, Stance::Doubts))
}

/// "Nothing here is wrong" is negated. "The claim that it does not scale is wrong" is not.
fn is_negated(clause: &[Token], at: usize) -> bool {
    let Some(negator) = clause[..at].iter().rposition(|token| token.sense == Sense::Negator) else {
        return false;
    };
    let (before, between) = (&clause[..negator], &clause[negator..at]);
    let opens_clause = !before.iter().any(|token| token.sense.is_content() || token.sense == Sense::Mention)
        || before.iter().rev().take(2).any(|token| token.term == "and");
    // In 不支持的说法是错的, the 不 is part of the claim.
    let is_within_claim =
        !clause[negator].term.is_ascii() && (has(between, Sense::Mention) || has(between, Sense::Copula));
    !between.iter().any(|token| token.sense.is_content()) || (opens_clause && !is_within_claim)
}

/// The terms that the sentence says no to: those just after a negator, and opposites.
pub fn denied(tokens: &[Token]) -> BTreeSet<String> {
    let mut denied = BTreeSet::new();
    for clause in tokens.split(|token| token.sense.ends_clause()) {
        let mut reach: u8 = 0;
        for token in clause {
            if token.sense == Sense::Negator {
                reach = 4;
            } else if token.sense.is_content() {
                if (reach > 0) != (token.sense == Sense::Opposite) {
                    denied.insert(token.term.clone());
                }
                reach = reach.saturating_sub(if token.is_character() { 1 } else { 2 });
            }
        }
    }
    denied
}

pub fn is_stressed(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| matches!(token.sense, Sense::Emphasis | Sense::Label))
}

/// The list item that "the second point", "claim 2" or "第二条" means.
pub fn item_referred_to(text: &str) -> Option<u32> {
    const ORDINALS: [(&str, char); 6] = [
        ("first", '一'),
        ("second", '二'),
        ("third", '三'),
        ("fourth", '四'),
        ("fifth", '五'),
        ("sixth", '六'),
    ];
    let text = text.to_lowercase();
    if !["point", "claim", "item", "bullet", "sentence", "第"].iter().any(|word| text.contains(word)) {
        return None;
    }
    (1..).zip(ORDINALS).find_map(|(number, (english, chinese))| {
        let in_english = ["point", "claim", "item", "bullet", "sentence"].iter().any(|noun| {
            text.contains(&format!("{english} {noun}")) || text.contains(&format!("{noun} {number} "))
        });
        let in_chinese = ['条', '点', '项', '句'].iter().any(|noun| {
            text.contains(&format!("第{chinese}{noun}")) || text.contains(&format!("第{number}{noun}"))
        });
        (in_english || in_chinese).then_some(number)
    })
}
