//! Finds the claim that each remark of a review is about.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::remarks::{Remark, Review};
use crate::workflow::arbitration::claims::{Claim, Stance};
use crate::workflow::arbitration::index::{Index, Spread};
use crate::workflow::arbitration::{Cited, Witness, best, total};
use crate::workflow::likeness::WORD;

/// The closeness of one telling word, less a little.
pub const POINTED: f64 = 0.9;

/// All that was claimed. A claim is known by its place here.
pub struct Record<'a> {
    claims: Vec<Cited<'a>>,
    index: Index<'a>,
    spreads: HashMap<&'a str, &'a Spread>,
}

impl<'a> Record<'a> {
    pub fn new(witnesses: &'a [Witness]) -> Self {
        let claims: Vec<Cited> =
            witnesses.iter().flat_map(Witness::cited).filter(|cited| !cited.claim.heading).collect();
        Self {
            index: Index::new(claims.iter().map(|cited| &cited.claim.terms)),
            spreads: witnesses.iter().map(|witness| (&*witness.id, &witness.spread)).collect(),
            claims,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Aim<'a> {
    place: usize,
    pub at: Cited<'a>,
    /// How closely the remark points there. A word that no other claim has counts 1.
    pub closeness: f64,
    /// No other claim comes near it.
    pub is_clear: bool,
}

/// A claim that a remark may be about.
#[derive(Clone, Copy)]
pub struct Rival<'a> {
    pub aim: Aim<'a>,
    /// The review goes through the claims in order, and has come to about here.
    pub is_in_turn: bool,
    pub is_approved: bool,
}

/// One review, set against the steps that do not build on it.
pub struct Aims<'a, 'b> {
    record: &'b Record<'a>,
    review: &'b Review<'a>,
    later: HashSet<&'a str>,
    /// The claims of the steps that the reviewer was given.
    read: Vec<usize>,
    /// For each remark that approves, the claim that it is about.
    approved: Vec<Option<usize>>,
    /// The approvals go through the claims in their order.
    is_orderly: bool,
}

impl<'a, 'b> Aims<'a, 'b> {
    pub fn new(
        record: &'b Record<'a>,
        review: &'b Review<'a>,
        reviewer: &Witness,
        later: HashSet<&'a str>,
    ) -> Self {
        let inputs: HashSet<&str> = reviewer.depends_on.iter().map(String::as_str).collect();
        let read =
            (0..record.claims.len()).filter(|place| inputs.contains(record.claims[*place].step)).collect();
        let aims = Self { record, review, later, read, approved: Vec::new(), is_orderly: false };
        let approved = review.remarks.iter().map(|remark| {
            let near = if remark.stance == Stance::Approves { aims.by_words(remark) } else { Vec::new() };
            best(near.into_iter().filter(|aim| aim.closeness >= POINTED), |aim| aim.closeness)
                .map(|aim| aim.place)
        });
        let approved: Vec<Option<usize>> = approved.collect();
        let order: Vec<&usize> = approved.iter().flatten().collect();
        let is_orderly = order.windows(2).filter(|pair| pair[0] > pair[1]).count() * 4 <= order.len();
        Self { approved, is_orderly, ..aims }
    }

    /// The places between those of the approvals before and after the remark at `which`, if the review keeps to their order.
    fn turn_of(&self, which: usize) -> Range<usize> {
        let before = self.approved[..which].iter().flatten().next_back();
        let after = self.approved[which..].iter().flatten().next();
        if !self.is_orderly || !self.review.remarks[which].is_listed() || before.or(after).is_none() {
            return 0..0;
        }
        before.map_or(0, |place| place + 1)..after.copied().unwrap_or(usize::MAX)
    }

    /// The claims that the remark at `which` is most likely about. None if that is settled: it names one, or there is no other.
    pub fn rivals(&self, which: usize, likeliest: Aim, count: usize) -> Vec<Rival<'a>> {
        let (remark, turn) = (&self.review.remarks[which], self.turn_of(which));
        let names_one = remark.claims.iter().any(|said| said.refers_to_item.is_some());
        if names_one || self.read.len() < 2 || !self.was_read(likeliest.place) {
            return Vec::new();
        }
        let rivals = self.read.iter().map(|&place| {
            let Cited { step, claim } = self.record.claims[place];
            let aim = self.aim(place, closeness(remark, claim, self.record.spreads[step]));
            Rival { aim, is_in_turn: turn.contains(&place), is_approved: self.is_approved(place) }
        });
        let rank = |rival: &Rival| {
            rival.aim.closeness
                + total([
                    (rival.aim.place == likeliest.place, 9.0),
                    (rival.is_in_turn, 1.0),
                    (rival.is_approved, -0.6),
                ])
        };
        let mut rivals: Vec<Rival> = rivals.collect();
        rivals.sort_by(|one, other| rank(other).total_cmp(&rank(one)));
        rivals.truncate(count);
        rivals
    }

    /// The likeliest aim of the remark at `which`.
    pub fn of(&self, which: usize) -> Option<Aim<'a>> {
        let (remark, turn) = (&self.review.remarks[which], self.turn_of(which));
        let is_in_turn = |place: &usize| turn.contains(place);
        let numbered = remark.claims.iter().find_map(|said| self.numbered(said.refers_to_item?));

        let mut aims = self.by_words(remark);
        if aims.iter().any(|aim| self.was_read(aim.place) && aim.closeness >= POINTED) {
            aims.retain(|aim| self.was_read(aim.place));
        }
        let in_turn = self.read.iter().filter(|place| remark.stance == Stance::Objects && is_in_turn(place));
        aims.extend(in_turn.chain(&numbered).map(|place| self.aim(*place, 0.0)));
        let rank = |aim: &Aim| {
            let hints = [
                (numbered == Some(aim.place), 2.0),
                (is_in_turn(&aim.place), 1.0),
                (self.is_approved(aim.place), -0.6),
            ];
            aim.closeness + total(hints)
        };
        let first = best(aims.iter().copied(), rank)?;
        let is_clear = rank(&first) >= 1.5
            && aims.iter().all(|aim| aim.place == first.place || rank(aim) + 0.5 <= rank(&first));
        Some(Aim { closeness: rank(&first).max(first.closeness), is_clear, ..first })
    }

    /// For a remark that shares no word with any claim: one that was not approved, if it is the only one or `any` will do.
    pub fn by_elimination(&self, any: bool) -> Option<Aim<'a>> {
        let mut left = self.read.iter().filter(|place| self.read.len() == 1 || !self.is_approved(**place));
        let aim = self.aim(*left.next()?, 0.0);
        let is_clear = left.next().is_none();
        (is_clear || any).then_some(Aim { is_clear, ..aim })
    }

    /// The claim that `aim` is at, with the next likeliest of its step, in their order.
    pub fn around(&self, remark: &Remark, aim: Aim, count: usize) -> Vec<&'a Claim> {
        let mut near = self.by_words(remark);
        near.sort_by(|one, other| other.closeness.total_cmp(&one.closeness));
        let places =
            [aim.place].into_iter().chain(near.iter().map(|aim| aim.place)).chain(self.read.iter().copied());
        let mut chosen = BTreeSet::new();
        for place in places.filter(|place| self.record.claims[*place].step == aim.at.step) {
            if chosen.insert(place) && chosen.len() == count {
                break;
            }
        }
        chosen.into_iter().map(|place| self.record.claims[place].claim).collect()
    }

    pub fn at_first(&self) -> Option<Aim<'a>> {
        Some(self.aim(*self.read.first()?, 0.0))
    }

    /// The remarks that approve of the claim that `aim` is at.
    pub fn approvals(&self, aim: Aim) -> impl Iterator<Item = &Remark<'a>> {
        let remarks = self.review.remarks.iter().zip(&self.approved);
        remarks.filter(move |(_, approved)| **approved == Some(aim.place)).map(|(remark, _)| remark)
    }

    /// The claims that share words with a remark. One that the reviewer was not given must share most.
    fn by_words(&self, remark: &Remark) -> Vec<Aim<'a>> {
        let aims = self.record.index.near(&remark.terms, 1).into_iter().filter_map(|place| {
            let Cited { step, claim } = self.record.claims[place];
            let closeness = closeness(remark, claim, self.record.spreads[step]);
            if self.was_read(place) {
                return Some(self.aim(place, closeness));
            }
            let is_plain = remark.terms.shared(&claim.terms) >= 2 * WORD
                && remark.terms.containment(&claim.terms) >= 0.6;
            (is_plain && !self.later.contains(step)).then(|| self.aim(place, closeness - 1.0))
        });
        aims.collect()
    }

    /// "The second point" is a list's second item or, with no list, the second sentence.
    fn numbered(&self, number: u32) -> Option<usize> {
        let item = self.read.iter().find(|place| self.record.claims[**place].claim.item == Some(number));
        item.or_else(|| self.read.get(usize::try_from(number).ok()?.checked_sub(1)?)).copied()
    }

    fn aim(&self, place: usize, closeness: f64) -> Aim<'a> {
        Aim { place, at: self.record.claims[place], closeness, is_clear: false }
    }

    fn was_read(&self, place: usize) -> bool {
        self.read.binary_search(&place).is_ok()
    }

    fn is_approved(&self, place: usize) -> bool {
        self.approved.contains(&Some(place))
    }
}

fn closeness(remark: &Remark, claim: &Claim, spread: &Spread) -> f64 {
    let worth = |terms| spread.worth(terms, |term| claim.terms.has(term));
    // A remark names its subject first, and then gives reasons that may be about anything.
    let opening = if remark.claims.len() > 1 { worth(&remark.claims[0].terms) / 2.0 } else { 0.0 };
    let by_words = worth(&remark.terms) + opening + remark.label.map_or(0.0, |label| worth(&label.terms));
    by_words + total([(by_words >= POINTED && remark.corrects_a_figure_of(claim), 0.5)])
}
