//! Finds where a reviewing step contradicts another step.

mod aim;
mod questions;
mod remarks;

use std::collections::HashSet;

use self::aim::{Aim, Aims, POINTED, Record};
use self::remarks::{Remark, Review};
use super::claims::Stance;
use super::{Cited, Entry, Graph, Quote, Witness, best, total};
use crate::workflow::likeness::WORD;
use crate::workflow::meaning::Judge;

/// The signs of disagreement that make a dispute of a remark with no verdict.
const ENOUGH: f64 = 2.5;

pub struct Dispute<'a> {
    pub claim: Cited<'a>,
    pub reviewer: &'a str,
    pub objection: Remark<'a>,
    /// The objection shares so few words with the claim that it may be about another.
    pub is_guess: bool,
}

impl Dispute<'_> {
    pub fn entry(&self) -> Entry {
        let doubt = if self.is_guess { ", though perhaps on another point than the one quoted" } else { "" };
        Entry::new(format!("{} contradicts {}{doubt}", self.reviewer, self.claim.step), self.quotes())
    }

    pub fn quotes(&self) -> [Quote; 2] {
        [self.claim.quote(), Quote { step: self.reviewer.into(), text: self.objection.text() }]
    }
}

pub fn find<'a>(witnesses: &'a [Witness], judge: Option<&dyn Judge>) -> Vec<Dispute<'a>> {
    let record = Record::new(witnesses);
    let dependants = Graph::to_dependants(witnesses);
    let short: HashSet<&str> =
        witnesses.iter().filter(|witness| witness.is_short()).map(|witness| &*witness.id).collect();
    let mut disputes = Vec::new();
    for reviewer in witnesses.iter().filter(|witness| witness.reviewing) {
        let review = Review::new(reviewer.said());
        // A later step that repeats a disputed claim is a gap.
        let aims = Aims::new(&record, &review, reviewer, dependants.reach(&reviewer.id));
        let case = Case { reviewer, review: &review, aims, short: &short };
        let found = match judge {
            Some(judge) => case.judged(judge),
            None => case.objections().into_iter().map(|(remark, aim)| case.dispute(remark, aim)).collect(),
        };
        let mut disputed = HashSet::new();
        disputes
            .extend(found.into_iter().filter(|it| disputed.insert((it.claim.step, &it.claim.claim.quote))));
    }
    disputes
}

/// The claim says no to something, and the objection, which does not speak of the answer, may be to that same thing.
fn may_join_in(remark: &Remark, aim: Aim) -> bool {
    let (denied, repeated) = (&aim.at.claim.denied, remark.denied());
    !denied.is_empty() && !denied.iter().any(|term| repeated.contains(term)) && !remark.is_addressed()
}

struct Case<'a, 'b> {
    reviewer: &'a Witness,
    review: &'b Review<'a>,
    aims: Aims<'a, 'b>,
    /// The steps whose answers are short.
    short: &'b HashSet<&'a str>,
}

impl<'a, 'b> Case<'a, 'b> {
    fn dispute(&self, remark: &Remark<'a>, aim: Aim<'a>) -> Dispute<'a> {
        let is_guess = !aim.is_clear && (aim.closeness == 0.0 || !self.short.contains(aim.at.step));
        Dispute { claim: aim.at, reviewer: &self.reviewer.id, objection: remark.clone(), is_guess }
    }

    fn objections(&self) -> Vec<(&'b Remark<'a>, Aim<'a>)> {
        let could_object = |remark: &Remark| {
            !matches!(remark.stance, Stance::Approves | Stance::Adds) && !remark.claims[0].heading
        };
        let open = self.review.remarks.iter().enumerate().filter(|(_, remark)| could_object(remark));
        let open: Vec<(&Remark, Option<Aim>)> =
            open.map(|(which, remark)| (remark, self.aims.of(which))).collect();
        let plain = open
            .iter()
            .filter_map(|&(remark, aim)| Some((remark, aim.filter(|aim| self.contradicts(remark, *aim))?)));
        let mut found: Vec<_> = plain.collect();
        if found.is_empty() && !self.review.clears {
            found.extend(self.implied(&open));
        }
        found
    }

    fn contradicts(&self, remark: &Remark, aim: Aim) -> bool {
        let Review { clears, is_checklist, .. } = *self.review;
        let shows = |signs: f64| aim.closeness >= POINTED && self.signs(remark, aim) >= signs;
        let quotes_it = aim.at.claim.terms.0.keys().all(|term| remark.terms.has(term));
        match remark.stance {
            // Both call the same thing wrong.
            _ if aim.at.claim.stance == Stance::Objects => false,
            _ if is_checklist && !remark.is_listed() && aim.closeness < 2.5 => false,
            Stance::Objects if remark.is_listed() && !remark.terms.0.is_empty() => true,
            Stance::Objects if clears => shows(if remark.is_addressed() { 1.0 } else { 3.5 }),
            Stance::Objects if may_join_in(remark, aim) => shows(ENOUGH),
            Stance::Objects if remark.turns() || remark.is_listed() || quotes_it => aim.closeness >= POINTED,
            Stance::Objects => aim.closeness >= 1.4,
            _ if clears => shows(ENOUGH + 2.0),
            _ => shows(ENOUGH),
        }
    }

    /// How much there is, besides a verdict, to show that a remark disagrees.
    fn signs(&self, remark: &Remark, aim: Aim) -> f64 {
        let claim = aim.at.claim;
        let (corrects, repeats) = (remark.corrects_a_figure_of(claim), remark.repeats_a_figure_of(claim));
        let reverses = remark.reverses(claim);
        let restates = remark.terms.similarity(&claim.terms) >= 0.7
            && remark.terms.weight_where(|term| !claim.terms.has(term)) < WORD;
        // A long sentence can be right in one part and wrong in another.
        let part = claim.terms.filtered(|term| remark.terms.has(term));
        let is_approved =
            self.aims.approvals(aim).any(|approval| part.shared(&approval.terms) * 3 >= part.weight());
        total([
            (corrects, if repeats { 1.0 } else { 2.0 }),
            (repeats && !corrects, -1.5),
            (reverses, 2.0),
            (restates && !reverses, -2.0),
            (remark.denied().is_empty() != claim.denied.is_empty(), 0.5),
            (remark.turns(), 1.0),
            (remark.claims.iter().any(|claim| claim.contrasts), 1.0),
            (remark.is_odd_one_out && !repeats, 2.0),
            (is_approved && !remark.turns(), if remark.follows_approval { -1.5 } else { -0.5 }),
            (aim.closeness >= 2.0, 0.5),
        ])
    }

    /// A reviewer who finds nothing wrong nearly always says so. Short of that, the likeliest remark is a dispute.
    fn implied(&self, open: &[(&'b Remark<'a>, Option<Aim<'a>>)]) -> Option<(&'b Remark<'a>, Aim<'a>)> {
        let weighed = open.iter().filter_map(|&(remark, aim)| {
            let aim = aim.or_else(|| self.aims.by_elimination(remark.stance == Stance::Objects))?;
            let (claim, signs) = (aim.at.claim, self.signs(remark, aim));
            let only_repeats = remark.repeats_a_figure_of(claim) && !remark.corrects_a_figure_of(claim);
            let expected = match remark.stance {
                Stance::Objects if may_join_in(remark, aim) => 0.5,
                Stance::Objects => 3.0,
                _ if signs < -0.5 || only_repeats => 1.0,
                _ if self.review.excepts => 2.0,
                _ if self.review.approves && aim.closeness >= POINTED => 1.8,
                _ if self.review.approves => 1.0,
                _ => 0.6,
            };
            let weight = signs + expected + aim.closeness.min(2.0) / 4.0;
            (claim.stance != Stance::Objects && weight >= 2.0).then_some((weight, remark, aim))
        });
        best(weighed, |(weight, ..)| *weight).map(|(_, remark, aim)| (remark, aim))
    }
}
