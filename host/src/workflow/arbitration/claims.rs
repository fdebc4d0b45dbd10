//! The claims that a role plugin extracts from an answer, and an index for finding those that share terms.

use std::collections::{BTreeMap, BTreeSet, HashMap};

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
    pub stance: Stance,
    /// The terms that it says no to.
    pub denied: BTreeSet<String>,
    /// The answer itself marks it as important.
    pub key: bool,
    pub figures: Vec<Figure>,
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
    #[default]
    #[serde(other)]
    States,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Figure {
    pub text: String,
    pub unit: String,
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub subject: Terms,
    pub names: BTreeSet<String>,
    pub qualifiers: BTreeSet<String>,
}

impl Claim {
    /// One says no to what the other says, and neither says no to anything else that they share.
    pub fn reverses(&self, other: &Self) -> bool {
        let denies = |one: &Self, other: &Self| {
            let denied = one.terms.weight_where(|term| one.denied.contains(term));
            let affirmed = one.terms.weight_where(|term| one.denied.contains(term) && other.terms.has(term));
            denied > 0 && affirmed * 2 > denied && !other.denied.iter().any(|term| one.terms.has(term))
        };
        denies(self, other) || denies(other, self)
    }
}

/// Finds the entries that share terms with a query, without comparing it with each.
pub struct Index<'a>(HashMap<&'a str, Vec<usize>>);

impl<'a> Index<'a> {
    /// A term in more entries than this says little, and would make a huge plan quadratic.
    const ENTRIES_PER_TERM: usize = 300;

    pub fn new(entries: impl IntoIterator<Item = &'a Terms>) -> Self {
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        for (entry, terms) in entries.into_iter().enumerate() {
            terms.0.keys().for_each(|term| index.entry(term.as_str()).or_default().push(entry));
        }
        Self(index)
    }

    /// The entries that share at least `least` weight with `terms`, in order.
    pub fn near(&self, terms: &Terms, least: u32) -> Vec<usize> {
        let mut shared = BTreeMap::<usize, u32>::new();
        for (term, weight) in &terms.0 {
            for entry in self.0.get(term.as_str()).into_iter().flatten().take(Self::ENTRIES_PER_TERM) {
                *shared.entry(*entry).or_default() += u32::from(*weight);
            }
        }
        shared.into_iter().filter(|(_, weight)| *weight >= least).map(|(entry, _)| entry).collect()
    }
}
