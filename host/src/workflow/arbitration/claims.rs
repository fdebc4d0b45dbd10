//! The claims that a role plugin extracts from an answer.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::workflow::likeness::Terms;

#[derive(Debug, Deserialize)]
pub struct Claims {
    #[serde(default)]
    pub language: String,
    /// The whole answer was read.
    #[serde(default = "yes")]
    pub complete: bool,
    pub claims: Vec<Claim>,
}

fn yes() -> bool {
    true
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Claim {
    pub quote: String,
    pub terms: Terms,
    /// The terms that name what it is about, and say nothing of it.
    pub topic: BTreeSet<String>,
    /// The terms that are proper names.
    pub names: BTreeSet<String>,
    pub stance: Stance,
    /// How much an approval takes in.
    pub scope: Scope,
    /// The terms that it says no to.
    pub denied: BTreeSet<String>,
    /// The answer itself marks it as important.
    pub key: bool,
    /// It speaks of the answer under review, or of something said in it.
    pub cites: bool,
    /// It is set against what went before, as by "but".
    pub turns: bool,
    /// It suggests that something else was expected, as by "actually".
    pub contrasts: bool,
    pub figures: Vec<Figure>,
    /// What may be figures, or may only name something. Only a model can tell.
    pub numbers: Vec<Figure>,
    /// Claims in one paragraph, list item or table row have the same number here.
    pub passage: Option<u32>,
    /// Its passage is one of a list or table.
    pub listed: bool,
    /// It heads or rounds off other text, and claims nothing.
    pub heading: bool,
    /// Its number in a list.
    pub item: Option<u32>,
    pub refers_to_item: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stance {
    Objects,
    Approves,
    Doubts,
    /// An aside.
    Adds,
    #[default]
    #[serde(other)]
    States,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Whole,
    /// All but an exception.
    Rest,
    #[default]
    #[serde(other)]
    Part,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Figure {
    pub text: String,
    /// For a table's cell, its row and column.
    pub label: String,
    pub unit: String,
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// For a rate, the seconds that it is for.
    pub period: Option<f64>,
    /// The words beside it.
    pub subject: Terms,
    /// The nearest words of the subject.
    pub attribute: Terms,
    /// The words further off.
    pub context: Terms,
    /// What it is a number or an amount of.
    pub counted: Terms,
    /// For a word of the subject, the word that says which kind.
    pub modifiers: BTreeMap<String, String>,
    pub names: BTreeSet<String>,
    /// Each is `facet:value`. Where the facet starts with `!`, having no value is a value too.
    pub qualifiers: BTreeSet<String>,
}

impl Figure {
    pub fn agrees(&self, other: &Self) -> bool {
        let scale = self.scale_from(other);
        let reaches = |high: Option<f64>, low: Option<f64>, scale: f64| {
            high.zip(low).is_none_or(|(high, low)| high * scale >= low)
        };
        self.unit == other.unit
            && reaches(other.high, self.low, scale)
            && reaches(self.high, other.low, 1.0 / scale)
    }

    pub fn is_among(&self, others: &[Self]) -> bool {
        others.iter().any(|other| other.agrees(self))
    }

    /// Some of `others` are in its unit, and none of them agrees with it.
    pub fn differs_from(&self, others: &[Self]) -> bool {
        others.iter().any(|other| other.unit == self.unit) && !self.is_among(others)
    }

    /// How many times the smaller the larger is.
    pub fn ratio(&self, other: &Self) -> f64 {
        let ratio =
            self.high.zip(other.high).map_or(1.0, |(own, others)| own / (others * self.scale_from(other)));
        ratio.max(1.0 / ratio)
    }

    /// Turns a sum for the other's period into one for its own, if both say what they are for.
    fn scale_from(&self, other: &Self) -> f64 {
        self.period.zip(other.period).map_or(1.0, |(own, others)| own / others)
    }

    /// It agrees, and not by chance: some word beside it is beside the other too.
    pub fn echoes(&self, other: &Self) -> bool {
        let shares_a_word = |one: &Self, other: &Self| one.subject.0.keys().any(|term| other.mentions(term));
        self.agrees(other) && (shares_a_word(self, other) || shares_a_word(other, self))
    }

    pub fn mentions(&self, term: &str) -> bool {
        self.subject.has(term) || self.context.has(term)
    }
}
