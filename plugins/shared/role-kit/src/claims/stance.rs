//! What a sentence does with its subject: objects to it, approves it, denies part of it, or stresses it.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::words::{Sense, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stance {
    States,
    Objects,
    Approves,
    /// Says that the matter is in doubt.
    Doubts,
}

pub fn of(text: &str, tokens: &[Token]) -> Stance {
    // The stemmer cannot tell this label from "correct".
    let corrects = ["correction:", "error:"].iter().any(|label| text.to_lowercase().starts_with(label));
    // "Nothing about A and B is wrong" is one clause.
    let clauses =
        tokens.split(|token| matches!(token.sense, Sense::Break | Sense::Colon) && token.term != "and");
    let stances: Vec<Stance> = clauses.filter_map(of_clause).collect();
    let strongest =
        [Stance::Objects, Stance::Doubts, Stance::Approves].into_iter().find(|one| stances.contains(one));
    if corrects { Stance::Objects } else { strongest.unwrap_or(Stance::States) }
}

fn of_clause(clause: &[Token]) -> Option<Stance> {
    let cue = |wanted: &dyn Fn(usize) -> bool| (0..clause.len()).find(|at| wanted(*at));
    let is = |at: usize, sense| clause[at].sense == sense;
    let objection = cue(&|at| is(at, Sense::Objection) || (is(at, Sense::Fault) && is_predicate(clause, at)));
    if let Some(at) = objection {
        return Some(if is_negated(clause, at) { Stance::Approves } else { Stance::Objects });
    }
    if let Some(at) = cue(&|at| is(at, Sense::Caveat)) {
        return Some(if is_negated(clause, at) { Stance::Approves } else { Stance::Doubts });
    }
    cue(&|at| is(at, Sense::Approval) && is_predicate(clause, at)).map(|at| {
        let before = clause[..at].iter().rfind(|token| !matches!(token.sense, Sense::Filler | Sense::Copula));
        if before.is_some_and(|token| token.sense == Sense::Negator) {
            Stance::Objects
        } else {
            Stance::Approves
        }
    })
}

/// "It is wrong" and "the wrong figure" judge a claim; "a wrong password" and "returns false" do not.
fn is_predicate(clause: &[Token], at: usize) -> bool {
    let telling = |token: &&Token| !matches!(token.sense, Sense::Filler | Sense::Negator);
    let before = clause[..at].iter().rfind(telling).map(|token| token.sense);
    let after = clause.get(at + 1).map(|token| token.sense);
    let follows_copula = clause[at.saturating_sub(2)..at].iter().any(|token| token.sense == Sense::Copula);
    let ends = !after.is_some_and(Sense::is_content);
    after == Some(Sense::Mention) || (ends && (follows_copula || !before.is_some_and(Sense::is_content)))
}

/// "Nothing here is wrong" is negated. "The claim that it does not scale is wrong" is not.
fn is_negated(clause: &[Token], at: usize) -> bool {
    let Some(negator) = clause[..at].iter().rposition(|token| token.sense == Sense::Negator) else {
        return false;
    };
    let opens_clause =
        !clause[..negator].iter().any(|token| token.sense.is_content() || token.sense == Sense::Mention);
    opens_clause || !clause[negator..at].iter().any(|token| token.sense.is_content())
}

/// The terms that the sentence says no to: those just after a negator, and opposites.
pub fn denied(tokens: &[Token]) -> BTreeSet<String> {
    let mut denied = BTreeSet::new();
    for clause in tokens.split(|token| matches!(token.sense, Sense::Break | Sense::Colon)) {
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
    let is_label = matches!(tokens, [first, rest @ ..]
        if first.sense == Sense::Label && rest.first().is_none_or(|next| matches!(next.sense, Sense::Colon | Sense::Break)));
    is_label || tokens.iter().any(|token| token.sense == Sense::Emphasis)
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
    if !["point", "claim", "item", "bullet", "第"].iter().any(|word| text.contains(word)) {
        return None;
    }
    (1..).zip(ORDINALS).find_map(|(number, (english, chinese))| {
        let in_english = ["point", "claim", "item", "bullet"].iter().any(|noun| {
            text.contains(&format!("{english} {noun}")) || text.contains(&format!("{noun} {number} "))
        });
        let in_chinese = ['条', '点', '项'].iter().any(|noun| {
            text.contains(&format!("第{chinese}{noun}")) || text.contains(&format!("第{number}{noun}"))
        });
        (in_english || in_chinese).then_some(number)
    })
}
