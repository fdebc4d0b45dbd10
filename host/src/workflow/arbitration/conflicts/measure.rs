//! Decides whether two figures measure the same thing.

use std::collections::BTreeSet;

use crate::workflow::arbitration::claims::Figure;
use crate::workflow::arbitration::{Cited, Witness, total};
use crate::workflow::likeness::{WORD, diverge};

/// A figure, and where it was given.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub figure: &'a Figure,
    pub cited: Cited<'a>,
    pub witness: &'a Witness,
    /// It is one of the claim's `figures`, and not of its `numbers`.
    pub is_sure: bool,
}

impl Given<'_> {
    pub fn is(self, other: Self) -> bool {
        std::ptr::eq(self.figure, other.figure)
    }

    /// How surely the two measure one thing, if nothing tells them apart. A telling word beside both counts 1.
    pub fn likeness(self, other: Self) -> f64 {
        let (figure, rival) = (self.figure, other.figure);
        let worth = |terms, keep: &dyn Fn(&str) -> bool| {
            f64::midpoint(self.witness.spread.worth(terms, keep), other.witness.spread.worth(terms, keep))
        };
        let beside = worth(&figure.subject, &|term| rival.subject.has(term));
        let further = worth(&figure.subject, &|term| !rival.subject.has(term) && rival.context.has(term))
            + worth(&figure.context, &|term| !figure.subject.has(term) && rival.mentions(term));
        let elsewhere =
            worth(&figure.subject, &|term| !rival.mentions(term) && other.witness.spread.has(term))
                + worth(&rival.subject, &|term| !figure.mentions(term) && self.witness.spread.has(term));
        // Two accounts of one thing are seldom ten times apart.
        beside
            + (further / 2.0).min(1.0)
            + (elsewhere / 4.0).min(0.5)
            + total([(figure.ratio(rival) > 12.0, -1.5)])
    }

    /// A review or a synthesis has seen the other figure, so one of its own is more likely worked out from that.
    pub fn is_derived(self) -> bool {
        self.witness.reviewing || self.witness.depends_on.len() > 1
    }

    /// What long answers need besides. `are_few` if each has little else in this unit to be mistaken for it.
    pub fn is_worded_like(self, other: Self, are_few: bool) -> bool {
        let (figure, rival) = (self.figure, other.figure);
        let (similarity, containment) =
            (figure.subject.similarity(&rival.subject), figure.subject.containment(&rival.subject));
        if self.is_derived() || other.is_derived() {
            return similarity >= 0.8;
        }
        let is_alike = (similarity >= 0.55 && containment >= 0.6) || (similarity > 0.5 && containment >= 1.0);
        figure.ratio(rival) < 4.5
            && (is_alike || (are_few && figure.attribute.shared(&rival.attribute) >= WORD))
    }

    pub fn is_told_from(self, other: Self) -> bool {
        self.differences(other).contains(&true)
    }

    /// The ways in which the two may be told apart.
    pub fn differences(self, other: Self) -> [bool; 7] {
        let both = |is: fn(Self, Self) -> bool| is(self, other) && is(other, self);
        [
            differ_in_a_facet(&self.figure.qualifiers, &other.figure.qualifiers),
            self.is_for_a_variant(other) || other.is_for_a_variant(self),
            both(Self::has_own_name),
            both(Self::counts_another_thing),
            self.is_of_another_kind(other),
            self.is_complement_of(other),
            self.differs_twice_from(other),
        ]
    }

    /// "The Pro costs $900", where the other answer speaks of no Pro.
    fn is_for_a_variant(self, other: Self) -> bool {
        self.figure
            .qualifiers
            .iter()
            .any(|own| own.starts_with('!') && !other.witness.spread.has(&format!("={own}")))
    }

    fn has_own_name(self, other: Self) -> bool {
        self.figure.names.iter().any(|name| !other.figure.mentions(name))
    }

    /// In short answers, "32,000 spectators" and "41,000 fans" are more likely one thing than two.
    fn counts_another_thing(self, other: Self) -> bool {
        let counted = &self.figure.counted.0;
        let is_close = self.figure.unit.is_empty() && self.figure.ratio(other.figure) < 2.0;
        let is_excused = is_close && self.witness.is_short() && other.witness.is_short();
        !(counted.is_empty() || is_excused || counted.keys().any(|term| other.figure.mentions(term)))
    }

    /// "Thermal power" and "electrical power", where neither answer ever speaks of the other kind.
    fn is_of_another_kind(self, other: Self) -> bool {
        let (figure, rival) = (self.figure, other.figure);
        let mut modified = figure
            .modifiers
            .iter()
            .filter(|(head, _)| figure.attribute.has(head) || rival.attribute.has(head));
        self.witness.language() == other.witness.language()
            && modified.any(|(head, own)| {
                rival
                    .modifiers
                    .get(head)
                    .is_some_and(|theirs| !other.witness.spread.has(own) && !self.witness.spread.has(theirs))
            })
    }

    /// "60% have none" and "40% have one".
    fn is_complement_of(self, other: Self) -> bool {
        let sum = |end: fn(&Figure) -> Option<f64>| Some(end(self.figure)? + end(other.figure)?);
        self.figure.unit == "%"
            && (sum(|figure| figure.low)..=sum(|figure| figure.high)).contains(&Some(100.0))
            && self.cited.claim.denied.is_empty() != other.cited.claim.denied.is_empty()
    }

    /// Sentences that disagree on two figures are more likely to be about two things than to be twice in conflict.
    fn differs_twice_from(self, other: Self) -> bool {
        let mut others = self.cited.claim.figures.iter().filter(|figure| figure.unit != self.figure.unit);
        others.any(|figure| figure.differs_from(&other.cited.claim.figures))
    }
}

fn differ_in_a_facet(one: &BTreeSet<String>, other: &BTreeSet<String>) -> bool {
    fn facet(qualifier: &str) -> &str {
        qualifier.split_once(':').map_or("", |(facet, _)| facet)
    }
    one.difference(other).any(|odd| {
        let values =
            |all: &BTreeSet<String>| all.iter().filter(|it| facet(it) == facet(odd)).cloned().collect();
        diverge(&values(one), &values(other))
    })
}
