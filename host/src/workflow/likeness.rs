//! Compares what role plugins extracted from prose. Terms are opaque here, so nothing depends on a language.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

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

    /// How much of the smaller is in the larger, from 0 to 1.
    pub fn containment(&self, other: &Self) -> f64 {
        share(self.shared(other), self.weight().min(other.weight()))
    }

    /// How much of both they have in common, from 0 to 1.
    pub fn similarity(&self, other: &Self) -> f64 {
        share(2 * self.shared(other), self.weight() + other.weight())
    }
}

pub fn share(part: u32, whole: u32) -> f64 {
    f64::from(part) / f64::from(whole.max(1))
}

/// Each has something that the other lacks, as "France" and "Germany" do.
pub fn diverge(one: &BTreeSet<String>, other: &BTreeSet<String>) -> bool {
    !one.is_subset(other) && !other.is_subset(one)
}

/// What a review finding is about, and where.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    place: Place,
    kinds: BTreeSet<String>,
    terms: Terms,
    names: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Place {
    file: Option<String>,
    lines: Option<(u32, u32)>,
    parts: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Nearness {
    Same,
    Near,
    Unknown,
    Apart,
}

/// Models count lines loosely.
const LINE_SLACK: u32 = 3;
/// In a diff, one counts the lines of the diff and another those of the file.
const DIFF_SLACK: u32 = 20;

impl Place {
    fn nearness(&self, other: &Self) -> Nearness {
        let ends_with = |path: &str, end: &str| std::path::Path::new(path).ends_with(end);
        if let (Some(one), Some(other)) = (&self.file, &other.file) {
            // A diff puts `a/` or `b/` in front.
            let bare = |path| {
                ["a/", "b/", "./"].iter().find_map(|side| str::strip_prefix(path, side)).unwrap_or(path)
            };
            if !ends_with(one, bare(other)) && !ends_with(other, bare(one)) {
                return Nearness::Apart;
            }
        }
        let same_part = !self.parts.is_disjoint(&other.parts);
        let lines = self.lines.zip(other.lines);
        match lines.map(|((from, to), (start, end))| from.max(start).saturating_sub(to.min(end))) {
            Some(..=LINE_SLACK) => Nearness::Same,
            _ if same_part => Nearness::Same,
            Some(..=DIFF_SLACK) => Nearness::Near,
            Some(_) => Nearness::Apart,
            _ if self.parts.is_empty() || other.parts.is_empty() => Nearness::Unknown,
            _ => Nearness::Apart,
        }
    }
}

impl Fingerprint {
    /// Whether two reviewers of one input mean the same issue.
    pub fn matches(&self, other: &Self) -> bool {
        let likeness = self.terms.similarity(&other.terms);
        let overlap = self.terms.containment(&other.terms);
        let same_kind = !self.kinds.is_disjoint(&other.kinds);
        match self.place.nearness(&other.place) {
            Nearness::Apart => false,
            Nearness::Same if self.differs_in_kind(other) => likeness >= 0.7,
            Nearness::Same => {
                same_kind || likeness >= 0.45 || (overlap >= 0.35 && self.shared_weight(other) >= 2 * WORD)
            }
            Nearness::Near => likeness >= 0.8,
            Nearness::Unknown => likeness >= if same_kind { 0.25 } else { 0.65 },
        }
    }

    /// Whether a chair's word that they are the same issue can be believed.
    pub fn could_match(&self, other: &Self) -> bool {
        match self.place.nearness(&other.place) {
            Nearness::Apart => false,
            Nearness::Same => !self.differs_in_kind(other),
            Nearness::Near | Nearness::Unknown => {
                !self.differs_in_kind(other) && self.shared_weight(other) >= WORD
            }
        }
    }

    /// Whether a fault in one draft is the one found in an earlier draft.
    pub fn repeats(&self, earlier: &Self) -> bool {
        !diverge(&self.names, &earlier.names) && self.terms.similarity(&earlier.terms) >= 0.78
    }

    pub fn shared_weight(&self, other: &Self) -> u32 {
        self.terms.shared(&other.terms)
    }

    fn differs_in_kind(&self, other: &Self) -> bool {
        !self.kinds.is_empty() && !other.kinds.is_empty() && self.kinds.is_disjoint(&other.kinds)
    }
}
