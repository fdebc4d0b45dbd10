//! Finds where a reviewing step contradicts another step.

use std::collections::HashSet;

use super::claims::{Claim, Index, Stance};
use super::{Cited, Entry, Graph, Witness};
use crate::workflow::likeness::WORD;

#[derive(Clone, Copy)]
pub struct Dispute<'a> {
    pub claim: Cited<'a>,
    pub objection: Cited<'a>,
}

impl Dispute<'_> {
    pub fn entry(&self) -> Entry {
        Entry::new(
            format!("{} contradicts {}", self.objection.step, self.claim.step),
            [self.claim, self.objection],
        )
    }
}

pub fn find(witnesses: &[Witness]) -> Vec<Dispute<'_>> {
    let claims: Vec<Cited> = witnesses.iter().flat_map(Witness::cited).collect();
    let index = Index::new(claims.iter().map(|cited| &cited.claim.terms));
    let dependants = Graph::to_dependants(witnesses);
    let mut disputed = HashSet::new();
    let mut disputes = Vec::new();
    for reviewer in witnesses.iter().filter(|witness| witness.reviewing) {
        // A later step that repeats a disputed claim is a gap.
        let later = dependants.reach(&reviewer.id);
        let was_read = |cited: &Cited| reviewer.depends_on.iter().any(|step| step == cited.step);
        for objection in reviewer.cited() {
            let near = index.near(&objection.claim.terms, WORD).into_iter().map(|at| claims[at]);
            let near: Vec<Cited> = near.filter(|cited| !later.contains(cited.step)).collect();
            let scored = near.iter().filter_map(|cited| {
                let strength = strength(objection.claim, cited.claim, was_read(cited))?;
                (!restates(objection.claim, cited.step, &near, strength)).then_some((
                    was_read(cited),
                    strength,
                    *cited,
                ))
            });
            let best = scored.rev().max_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)));
            let by_number = || {
                let item = objection.claim.refers_to_item?;
                claims.iter().copied().find(|cited| was_read(cited) && cited.claim.item == Some(item))
            };
            if let Some(claim) = best.map(|(.., cited)| cited).or_else(by_number)
                && !is_in_agreement(objection.claim, claim.claim)
                && disputed.insert((&reviewer.id, claim.step, &claim.claim.quote))
            {
                disputes.push(Dispute { claim, objection });
            }
        }
    }
    disputes
}

/// Whether `said` is closer to something else in `step`, and so only repeats that.
fn restates(said: &Claim, step: &str, near: &[Cited], strength: f64) -> bool {
    said.stance != Stance::Objects
        && near.iter().any(|other| other.step == step && said.terms.similarity(&other.claim.terms) > strength)
}

/// Both call the same thing wrong.
fn is_in_agreement(objection: &Claim, claim: &Claim) -> bool {
    objection.stance == Stance::Objects && claim.stance == Stance::Objects
}

/// How surely `objection` is aimed at `claim`, if it contradicts it.
fn strength(objection: &Claim, claim: &Claim, was_read: bool) -> Option<f64> {
    let shared = objection.terms.shared(&claim.terms);
    let containment = objection.terms.containment(&claim.terms);
    let is_pointed = shared >= 2 * WORD || containment >= 0.5;
    let contradicts = match objection.stance {
        Stance::Objects if was_read => is_pointed && containment >= 0.3,
        Stance::Objects => shared >= 2 * WORD && containment >= 0.6,
        Stance::Approves => false,
        Stance::States | Stance::Doubts => {
            let is_close =
                (shared >= 2 * WORD && containment >= 0.7) || (shared >= 3 * WORD && containment >= 0.5);
            claim.stance != Stance::Objects && is_close && objection.reverses(claim)
        }
    };
    contradicts.then(|| objection.terms.similarity(&claim.terms))
}
