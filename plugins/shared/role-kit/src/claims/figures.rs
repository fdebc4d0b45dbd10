//! The figures in a sentence, each with the words that say what it measures.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::words::{self, Quantity, Sense, Terms, Token};

const PER_SENTENCE: usize = 12;

#[derive(Debug, Serialize)]
pub struct Figure {
    pub text: String,
    pub unit: &'static str,
    /// The values that would agree with it. An open end is absent.
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub subject: Terms,
    /// Whose figure it is.
    pub names: BTreeSet<String>,
    /// Which figure it is: a year, a version, "maximum".
    pub qualifiers: BTreeSet<String>,
}

/// `context` holds the names that a pronoun may stand for.
pub fn of(tokens: &[Token], context: &BTreeSet<String>, heading: &[Token]) -> Vec<Figure> {
    let clauses: Vec<&[Token]> = tokens.split(|token| token.sense == Sense::Break).collect();
    let mut figures = Vec::new();
    // What the sentence has said since its last figure: "Under load, the latency is 2 s".
    let mut lead: Vec<&Token> = Vec::new();
    let mut names = context.clone();
    for (index, clause) in clauses.iter().enumerate() {
        let measured: Vec<usize> = (0..clause.len()).filter(|at| is_figure(clause, *at)).collect();
        lead.extend(
            clause.iter().enumerate().filter(|(at, _)| !measured.contains(at)).map(|(_, token)| token),
        );
        let own_names = terms_in(lead.iter().copied(), |token| token.sense == Sense::Name);
        if !own_names.is_empty() {
            names = own_names;
        }
        if measured.is_empty() {
            continue;
        }
        // "Founded in 2001, the company…"
        if words::weight(&words::terms(lead.iter().copied())) < 4 {
            let next =
                clauses.get(index + 1).filter(|next| next.iter().all(|token| token.quantity.is_none()));
            lead.extend(next.into_iter().copied().flatten());
        }
        let asserted = measured.iter().filter(|at| !is_rejected(clause, **at));
        figures.extend(asserted.filter_map(|at| figure(clause, *at, &lead, &names)));
        lead.retain(|token| is_qualifier(token) && token.quantity.is_some());
    }
    figures.truncate(PER_SENTENCE);
    // "Price: $10" is the price of whatever the heading names.
    for figure in
        figures.iter_mut().filter(|figure| figure.names.is_empty() && words::weight(&figure.subject) <= 4)
    {
        figure.names = words::terms(heading).into_keys().collect();
    }
    figures
}

pub fn names(tokens: &[Token]) -> BTreeSet<String> {
    terms_in(tokens, |token| token.sense == Sense::Name)
}

fn terms_in<'a>(tokens: impl IntoIterator<Item = &'a Token>, keep: fn(&Token) -> bool) -> BTreeSet<String> {
    tokens.into_iter().filter(|token| keep(token)).map(|token| token.term.clone()).collect()
}

/// A number that is no figure, such as a version or the year of a result, says which thing is meant.
fn is_qualifier(token: &Token) -> bool {
    matches!(token.sense, Sense::Qualifier | Sense::Number)
}

fn is_figure(clause: &[Token], at: usize) -> bool {
    let Some(quantity) = &clause[at].quantity else { return false };
    let before = at.checked_sub(1).map(|before| &clause[before]);
    match quantity.unit {
        "date" => false,
        Quantity::YEAR => {
            let is_measure = |token: &Token| {
                token
                    .quantity
                    .as_ref()
                    .is_some_and(|other| ![Quantity::YEAR, "date", ""].contains(&other.unit))
            };
            clause.iter().any(|token| token.sense == Sense::Event) && !clause.iter().any(is_measure)
        }
        // "Python 3.12", "port 8080" and "第3" are labels.
        "" if quantity.text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') => {
            let counts = clause.get(at + 1).is_some_and(|next| next.sense == Sense::Word);
            let is_label = |before: &Token| match before.sense {
                Sense::Name => true,
                Sense::Word => !counts || quantity.text.contains('.') || before.term == "第",
                _ => false,
            };
            before.map_or(counts, |before| !is_label(before))
        }
        _ => true,
    }
}

/// "1889, not 1899" and "up from 3%" do not assert their last figure.
fn is_rejected(clause: &[Token], at: usize) -> bool {
    clause[..at].iter().any(|token| token.sense == Sense::Negator)
        || (at > 0 && clause[at - 1].term == "from")
}

fn figure(clause: &[Token], at: usize, lead: &[&Token], names: &BTreeSet<String>) -> Option<Figure> {
    let quantity = clause[at].quantity.as_ref()?;
    let before = at.checked_sub(1).map(|before| &clause[before]);
    let says = |sense, word| before.is_some_and(|before| before.sense == sense || before.term == word);
    let is_rough = says(Sense::About, "about") && quantity.unit != Quantity::YEAR;
    let slack = if is_rough { quantity.high * 0.1 } else { quantity.rounding };
    let subject = words::terms(lead.iter().copied().filter(|token| !is_qualifier(token)));
    (!subject.is_empty()).then(|| Figure {
        text: quantity.text.clone(),
        unit: quantity.unit,
        low: (!says(Sense::AtMost, "under")).then_some(quantity.low - slack),
        high: (!says(Sense::AtLeast, "over")).then_some(quantity.high + slack),
        subject,
        names: names.clone(),
        qualifiers: terms_in(lead.iter().copied(), is_qualifier),
    })
}
