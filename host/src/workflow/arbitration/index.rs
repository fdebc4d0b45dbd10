//! Looks claims up by their terms.

use std::collections::{BTreeMap, HashMap};

use super::claims::Claim;
use crate::workflow::likeness::{Terms, WORD};

/// How many of an answer's claims hold each term. One that runs through the whole answer says little about any claim.
pub struct Spread(HashMap<String, u32>);

impl Spread {
    pub fn new<'a>(claims: impl IntoIterator<Item = &'a Claim>) -> Self {
        let mut spread = HashMap::new();
        for term in claims.into_iter().flat_map(|claim| claim.terms.0.keys()) {
            *spread.entry(term.clone()).or_default() += 1;
        }
        Self(spread)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, term: &str) -> bool {
        self.0.contains_key(term)
    }

    pub fn count(&self, term: &str) -> u32 {
        self.0.get(term).copied().unwrap_or(0)
    }

    /// The worth of those of `terms` that pass `keep`, where a word that only one claim has is worth 1.
    pub fn worth(&self, terms: &Terms, keep: impl Fn(&str) -> bool) -> f64 {
        let worth =
            |(term, weight): (&String, &u8)| f64::from(*weight) / f64::from(WORD * self.count(term).max(1));
        terms.0.iter().filter(|(term, _)| keep(term)).map(worth).sum()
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
