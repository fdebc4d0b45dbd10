//! The figures in a sentence, each with the words that say what it measures.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::Serialize;

use super::measured::is_rejected;
use super::tokens_of;
use crate::text::{clip, is_han};
use crate::words::{self, DAY, Quantity, Sense, Terms, Token};

const PER_SENTENCE: usize = 12;
const LABEL_CHARS: usize = 100;
const PERIODS: [(&str, f64); 7] = [
    ("=second", 1.0),
    ("=minute", 60.0),
    ("=hour", 3600.0),
    ("=day", DAY),
    ("=week", 7.0 * DAY),
    ("=month", 365.25 / 12.0 * DAY),
    ("=year", 365.25 * DAY),
];

#[derive(Debug, Serialize)]
pub struct Figure {
    pub text: String,
    /// For a table's cell, its row and column.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
    pub unit: &'static str,
    /// The values that would agree with it.
    pub low: f64,
    pub high: f64,
    /// For a rate, the seconds that it is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub period: Option<f64>,
    /// The words beside it.
    pub subject: Terms,
    /// The nearest of them on each side, which most often name what is measured.
    pub attribute: Terms,
    /// The words further off, and those of its heading.
    pub context: Terms,
    /// What it is a number or an amount of.
    #[serde(skip_serializing_if = "Terms::is_empty")]
    pub counted: Terms,
    /// For a word of the subject, the word before it that says which kind: `thermal` for `power`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub modifiers: BTreeMap<String, String>,
    /// Whose figure it is.
    pub names: BTreeSet<String>,
    /// Which figure it is, each as `facet:value`: a year, a version, "maximum".
    pub qualifiers: BTreeSet<String>,
}

/// Whether the token at some place is to be read as a figure.
pub type Pick = fn(&[Token], usize) -> bool;

/// `cell` names a table's cell, and `known` holds the names that a pronoun may stand for.
pub fn of(
    tokens: &[Token],
    pick: Pick,
    cell: &str,
    heading: &[Token],
    known: &BTreeSet<String>,
) -> Vec<Figure> {
    let measured: Vec<usize> = (0..tokens.len()).filter(|at| pick(tokens, *at)).take(PER_SENTENCE).collect();
    if measured.is_empty() {
        return Vec::new();
    }
    let label = &tokens_of(cell)[..];
    let spans: Vec<Range<usize>> = (0..measured.len()).map(|which| span(tokens, &measured, which)).collect();
    let general = general(tokens, &measured, &spans);
    let words_in = |span: Range<usize>| span.filter(|at| !measured.contains(at)).map(|at| &tokens[at]);
    let asserted = measured.iter().zip(&spans).filter(|(at, _)| !is_rejected(tokens, **at));
    let figures = asserted.filter_map(|(&at, span)| {
        let quantity = tokens[at].quantity.as_ref()?;
        let near: Vec<&Token> = label.iter().chain(words_in(span.clone())).collect();
        let mut subject = words::terms(near.iter().copied().filter(|token| token.sense != Sense::Number));
        subject.extend(words::terms(&classifier(quantity)));
        let names = [names(near.iter().copied()), names(words_in(0..at)), known.clone()];
        let (low, high) = bounds(tokens, at, quantity);
        Some(Figure {
            text: quantity.text.clone(),
            label: clip(cell, LABEL_CHARS),
            unit: quantity.unit,
            low,
            high,
            period: period(&near).filter(|_| quantity.unit != "%"),
            subject,
            attribute: attribute(
                if label.is_empty() { &tokens[span.start..at] } else { label },
                &tokens[at + 1..span.end],
            ),
            context: words::terms(general.iter().copied().chain(heading).chain(label).chain(&tokens[..at])),
            counted: counted(quantity, &tokens[at + 1..]),
            modifiers: modifiers(&near),
            names: names.into_iter().find(|names| !names.is_empty()).unwrap_or_default(),
            qualifiers: qualifiers([near, general.clone(), heading.iter().collect()], quantity),
        })
    });
    figures.collect()
}

/// What holds for every figure of a sentence: its only year, most of what it opens with, and the clauses with no figure.
fn general<'a>(tokens: &'a [Token], measured: &[usize], spans: &[Range<usize>]) -> Vec<&'a Token> {
    let is_year = |token: &Token| token.quantity.as_ref().is_some_and(|it| it.unit == Quantity::YEAR);
    let has_one_year = tokens.iter().filter(|token| is_year(token)).count() == 1;
    let general = tokens.iter().enumerate().filter(|(at, token)| {
        let is_of_one = ["=dimension:", "=extreme:", "=flow:", "=link:", "=port:", "=margin:"]
            .iter()
            .any(|facet| token.term.starts_with(facet));
        let opens = measured.first().is_some_and(|first| at < first) && !is_of_one;
        opens || (has_one_year && is_year(token)) || !spans.iter().any(|span| span.contains(at))
    });
    general.map(|(_, token)| token).collect()
}

/// The 层 of 58层.
fn classifier(quantity: &Quantity) -> Option<Token> {
    let last = quantity.text.chars().last().filter(|last| is_han(*last) && !"个万亿".contains(*last))?;
    quantity.unit.is_empty().then(|| Token::new(last, Sense::Word))
}

/// The stores of "300 stores", and the flour of "200 g of flour".
fn counted(quantity: &Quantity, after: &[Token]) -> Terms {
    let nouns = match (quantity.unit, after) {
        ("", nouns) => nouns,
        ("kg" | "l", [of, nouns @ ..]) if of.term == "of" => nouns,
        _ => &[],
    };
    words::terms(nouns.iter().take_while(|token| token.is_word()).take(3))
}

pub fn names<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> BTreeSet<String> {
    tokens.into_iter().filter(|token| token.sense == Sense::Name).map(|token| token.term.clone()).collect()
}

/// The words that go with one figure: its clause, and the clauses before it that have no figure.
fn span(tokens: &[Token], measured: &[usize], which: usize) -> Range<usize> {
    let breaks = |at: &usize| matches!(tokens[*at].sense, Sense::Break | Sense::Turn);
    let at = measured[which];
    let before = which.checked_sub(1).map(|before| measured[before]);
    let start = before.map_or(0, |before| (before..at).find(breaks).unwrap_or(before) + 1);
    let limit = measured.get(which + 1).copied().unwrap_or(tokens.len());
    let end = (at..limit).find(breaks).unwrap_or(limit);
    // "At 730 metres, the tower…"
    let says_little = words::weight(&words::terms(&tokens[start..end])) < 6 && limit == tokens.len();
    start..if says_little { (end + 1..limit).find(breaks).unwrap_or(limit) } else { end }
}

/// For each facet, the values in the nearest of `scopes` that has any.
fn qualifiers(scopes: [Vec<&Token>; 3], figure: &Quantity) -> BTreeSet<String> {
    let named = |token: &&Token| match (token.sense, &token.quantity) {
        (_, Some(Quantity { unit: Quantity::YEAR, .. })) if figure.unit == Quantity::YEAR => None,
        (_, Some(Quantity { unit: Quantity::YEAR, .. })) => Some(format!("year:{}", token.term)),
        (_, Some(Quantity { unit: "" | "date", .. })) => Some(format!("label:{}", token.term)),
        (_, Some(quantity)) => Some(format!("{}:{}", quantity.unit, token.term)),
        (Sense::Qualifier, _) => {
            Some(token.term.strip_prefix('=').map_or(format!("label:{}", token.term), String::from))
        }
        _ => None,
    };
    let facet = |qualifier: &str| qualifier.split(':').next().unwrap_or_default().to_owned();
    let mut all = BTreeSet::<String>::new();
    for scope in scopes {
        let settled: BTreeSet<String> = all.iter().map(|known| facet(known)).collect();
        all.extend(scope.iter().filter_map(named).filter(|new| !settled.contains(&facet(new))));
    }
    all
}

/// Two words from each side.
fn attribute(before: &[Token], after: &[Token]) -> Terms {
    fn nearest<'a>(tokens: impl Iterator<Item = &'a Token>) -> Terms {
        let mut terms = Terms::new();
        for token in tokens.filter(|token| token.is_word()) {
            if words::weight(&terms) >= 4 {
                break;
            }
            terms.extend(words::terms([token]));
        }
        terms
    }
    let mut terms = nearest(before.iter().rev());
    terms.extend(nearest(after.iter().take_while(|token| !token.sense.ends_clause())));
    terms
}

fn modifiers(near: &[&Token]) -> BTreeMap<String, String> {
    let words: Vec<_> =
        near.iter().filter(|token| !["的", "中", "时", ","].contains(&token.term.as_str())).collect();
    let is_noun = |token: &Token| {
        token.sense == Sense::Word && !token.is_character() && !token.spelling.ends_with("ed")
    };
    let is_verb = |token: &Token| token.spelling.ends_with("ed") || token.spelling.ends_with('s');
    let pairs = words.windows(2).map(|pair| (pair[1], pair[0]));
    let pairs = pairs.filter(|(head, before)| {
        is_noun(head) && before.is_word() && !is_verb(before) && before.term != head.term
    });
    pairs.map(|(head, before)| (head.term.clone(), before.term.clone())).collect()
}

fn period(near: &[&Token]) -> Option<f64> {
    let named = near.iter().find(|token| token.sense == Sense::Period)?;
    PERIODS.iter().find(|(term, _)| *term == named.term).map(|(_, seconds)| *seconds)
}

fn bounds(tokens: &[Token], at: usize, quantity: &Quantity) -> (f64, f64) {
    let before = at.checked_sub(1).map(|before| &tokens[before]);
    let says = |sense, word| before.is_some_and(|before| before.sense == sense || before.term == word);
    let is_rough =
        says(Sense::About, "about") || tokens.get(at + 1).is_some_and(|after| after.sense == Sense::About);
    let slack = if is_rough && quantity.unit != Quantity::YEAR {
        quantity.rounding.max(quantity.high * 0.05)
    } else {
        quantity.rounding
    };
    // "Over 1,000" is how one rounds 1,140, and not 9,000.
    let (least, most) = (quantity.low - slack, quantity.high + slack);
    let least = if says(Sense::AtMost, "under") { least / 2.0 } else { least };
    let most = if says(Sense::AtLeast, "over") { most * 1.6 } else { most };
    (least, most)
}
