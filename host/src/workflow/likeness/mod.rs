//! Compares what role plugins extracted from prose. Terms are opaque here, so nothing depends on a language.

mod fingerprint;
mod place;

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

pub use self::fingerprint::Fingerprint;

/// Terms and their weights. An ordinary word weighs [`WORD`].
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Terms(pub BTreeMap<String, u8>);

pub const WORD: u32 = 2;

impl Terms {
    pub fn has(&self, term: &str) -> bool {
        self.0.contains_key(term)
    }

    pub fn weight(&self) -> u32 {
        self.weight_where(|_| true)
    }

    pub fn weight_where(&self, keep: impl Fn(&str) -> bool) -> u32 {
        self.0.iter().filter(|(term, _)| keep(term)).map(|(_, weight)| u32::from(*weight)).sum()
    }

    pub fn shared(&self, other: &Self) -> u32 {
        self.weight_where(|term| other.has(term))
    }

    pub fn filtered(&self, keep: impl Fn(&str) -> bool) -> Self {
        Self(
            self.0
                .iter()
                .filter(|(term, _)| keep(term))
                .map(|(term, weight)| (term.clone(), *weight))
                .collect(),
        )
    }

    /// How much of the smaller is in the larger, from 0 to 1.
    pub fn containment(&self, other: &Self) -> f64 {
        share(self.shared(other), self.weight().min(other.weight()))
    }

    /// How much of both they have in common, from 0 to 1.
    pub fn similarity(&self, other: &Self) -> f64 {
        share(2 * self.shared(other), self.weight() + other.weight())
    }
}

impl<'a> FromIterator<&'a Terms> for Terms {
    fn from_iter<All: IntoIterator<Item = &'a Terms>>(all: All) -> Self {
        Self(all.into_iter().flat_map(|terms| terms.0.clone()).collect())
    }
}

pub fn share(part: u32, whole: u32) -> f64 {
    f64::from(part) / f64::from(whole.max(1))
}

/// Each has something that the other lacks, as "France" and "Germany" do.
pub fn diverge(one: &BTreeSet<String>, other: &BTreeSet<String>) -> bool {
    !one.is_subset(other) && !other.is_subset(one)
}
