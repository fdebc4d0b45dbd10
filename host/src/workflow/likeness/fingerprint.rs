//! Decides whether two review findings are one issue.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::place::{Nearness, Place};
use super::{Terms, WORD, diverge};
use crate::workflow::meaning::{Matter, Question};

/// A plugin may give any number, and each is compared with each.
const OTHER_PLACES: usize = 7;

/// What a review finding is about, and where.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    place: Place,
    other_places: Vec<Place>,
    /// The words that the place's names are made of.
    place_terms: Terms,
    /// The kinds of defect that it describes, and those that it only hints at.
    kinds: BTreeSet<String>,
    hints: BTreeSet<String>,
    terms: Terms,
    /// The terms that name neither code nor the place.
    prose: Terms,
    names: BTreeSet<String>,
}

impl Fingerprint {
    /// Whether two reviewers of one input mean the same issue.
    pub fn matches(&self, other: &Self) -> bool {
        let needed = match self.nearness(other) {
            Nearness::Apart => return false,
            Nearness::Same | Nearness::Within => 1.0,
            Nearness::Unknown => 1.2,
            Nearness::Near => 2.0,
        };
        self.agreement(other) >= needed
    }

    /// What to ask the model about two findings, unless their words settle it: they are apart, unlinked or the same.
    pub fn question(&self, other: &Self, details: [&str; 2]) -> Option<Question> {
        let nearness = Some(self.nearness(other)).filter(|it| *it != Nearness::Apart)?;
        let similarities = [self.prose.similarity(&other.prose), self.terms.similarity(&other.terms)];
        let is_of_one_kind = !self.kinds.is_disjoint(&other.kinds);
        let is_echoed =
            nearness == Nearness::Unknown && (self.echoes_place_of(other) || other.echoes_place_of(self));
        let is_akin = is_of_one_kind || self.is_hinted(other);
        // In a short input, almost any two findings are near, and many have a word in common.
        let is_linked = nearness != Nearness::Near || is_akin || self.shared_weight(other) > WORD;
        if !is_linked || (similarities[1] >= 0.95 && self.matches(other)) {
            return None;
        }
        let flags = [
            nearness == Nearness::Same,
            nearness == Nearness::Within,
            nearness == Nearness::Near,
            self.places_beside(other).any(|(one, other)| one.gap(other) == Some(0)),
            is_echoed,
            is_of_one_kind,
            self.is_hinted(other),
            self.differs_in_kind(other),
        ];
        let amounts = similarities.map(|similarity| similarity * 3.0);
        // The model's tokens would not hold more. It is not shown the places: their names make any two findings look alike.
        let [first, second] = details.map(|detail| String::from_iter(detail.chars().take(1200)));
        let question = Question::new(Matter::SameIssue, self.matches(other));
        Some(question.pair(first, second).flags(flags).amounts(amounts))
    }

    fn places(&self) -> impl Iterator<Item = &Place> {
        [&self.place].into_iter().chain(self.other_places.iter().take(OTHER_PLACES))
    }

    fn places_beside<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a Place, &'a Place)> {
        self.places().flat_map(|one| other.places().map(move |other| (one, other)))
    }

    fn nearness(&self, other: &Self) -> Nearness {
        self.places_beside(other).map(|(one, other)| one.nearness(other)).fold(Nearness::Apart, Nearness::min)
    }

    /// As `rateTrip` does that of a finding in `trips.kt`.
    fn echoes_place_of(&self, other: &Self) -> bool {
        other.place_terms.weight_where(|term| self.place_terms.has(term) || self.terms.has(term)) >= WORD
    }

    fn is_hinted(&self, other: &Self) -> bool {
        !self.hints.is_disjoint(&other.kinds) || !other.hints.is_disjoint(&self.kinds)
    }

    /// How strongly the words say that the problem is the same, wherever it is.
    fn agreement(&self, other: &Self) -> f64 {
        let by_kind = match (self.is_hinted(other), self.differs_in_kind(other)) {
            _ if !self.kinds.is_disjoint(&other.kinds) => 1.5,
            _ if self.kinds.is_empty() && other.kinds.is_empty() => 0.3,
            (true, false) => 1.0,
            (true, true) => 0.3,
            (false, false) => -0.4,
            (false, true) => -2.0,
        };
        let has_prose = !self.prose.0.is_empty() && !other.prose.0.is_empty();
        let by_words =
            if has_prose { self.prose.similarity(&other.prose) } else { self.terms.similarity(&other.terms) };
        by_kind + 4.0 * by_words
    }

    /// Whether a chair's word that they are the same issue can be believed.
    pub fn could_match(&self, other: &Self) -> bool {
        match self.nearness(other) {
            Nearness::Apart => false,
            Nearness::Same => !self.differs_in_kind(other),
            Nearness::Within | Nearness::Near | Nearness::Unknown => {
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
