//! Finds the disputes and key findings that the last step drops.

use super::claims::{Claim, Index, Stance};
use super::disputes::Dispute;
use super::{Cited, Entry, Witness, conflicts};
use crate::workflow::likeness::{Terms, WORD, share};

/// `earlier` holds the steps that `last` is built on.
pub fn find(last: &Witness, earlier: &[&Witness], disputes: &[Dispute]) -> Vec<Entry> {
    let Some(ending) = &last.claims else { return Vec::new() };
    let ending =
        Ending { claims: &ending.claims, index: Index::new(ending.claims.iter().map(|claim| &claim.terms)) };
    let is_earlier = |step: &str| earlier.iter().any(|witness| witness.id == step);
    let mut gaps = Vec::new();
    for dispute in
        disputes.iter().filter(|dispute| is_earlier(dispute.claim.step) && dispute.objection.step != last.id)
    {
        if !ending.heeds(dispute) {
            let repeat = ending.repeat_of(dispute.claim.claim).map(|claim| Cited { step: &last.id, claim });
            let what = if repeat.is_some() {
                "repeats a claim that is disputed by"
            } else {
                "leaves out the dispute from"
            };
            let detail = format!("{} {what} {}", last.id, dispute.objection.step);
            gaps.push(
                Entry::new(detail, [dispute.claim, dispute.objection].into_iter().chain(repeat))
                    .naming(&last.id),
            );
        }
    }
    let in_dispute = |claim| {
        disputes.iter().any(|it| [it.claim, it.objection].iter().any(|side| std::ptr::eq(side.claim, claim)))
    };
    let mut dropped: Vec<&Terms> = Vec::new();
    for cited in earlier.iter().flat_map(|witness| witness.cited()).filter(|cited| cited.claim.key) {
        let terms = &cited.claim.terms;
        let is_new = !dropped.iter().take(super::ENTRIES).any(|other| other.similarity(terms) >= 0.7);
        if is_new && !in_dispute(cited.claim) && ending.passages_on(terms, 0.4).next().is_none() {
            dropped.push(terms);
            let detail = format!("{} leaves out a key finding of {}", last.id, cited.step);
            gaps.push(Entry::new(detail, [cited]).naming(&last.id));
        }
    }
    gaps
}

struct Ending<'a> {
    claims: &'a [Claim],
    index: Index<'a>,
}

impl<'a> Ending<'a> {
    /// Each sentence, with the next, that holds at least the share `least` of `terms`.
    fn passages_on(&self, terms: &Terms, least: f64) -> impl Iterator<Item = &'a [Claim]> {
        let claims = self.claims;
        let passages =
            self.index.near(terms, 1).into_iter().map(move |at| &claims[at..claims.len().min(at + 2)]);
        passages.filter(move |passage| {
            let held = terms.weight_where(|term| passage.iter().any(|claim| claim.terms.has(term)));
            share(held, terms.weight()) >= least
        })
    }

    fn repeat_of(&self, claim: &Claim) -> Option<&'a Claim> {
        let near = self.index.near(&claim.terms, WORD).into_iter().map(|at| &self.claims[at]);
        near.filter(|said| share(said.terms.shared(&claim.terms), claim.terms.weight()) >= 0.6)
            .max_by_key(|said| said.terms.shared(&claim.terms))
    }

    /// It mentions the doubt, reverses the claim, or takes up the correction.
    fn heeds(&self, dispute: &Dispute) -> bool {
        let (claim, objection) = (dispute.claim.claim, dispute.objection.claim);
        let mut correction = objection.terms.clone();
        correction.0.retain(|term, _| !claim.terms.has(term));
        let is_corrected = |said: &Claim| {
            let differs = |figure| !claim.figures.iter().any(|old| conflicts::agree(figure, old));
            let mut new = objection.figures.iter().filter(|figure| differs(figure));
            new.any(|new| said.figures.iter().any(|figure| conflicts::agree(figure, new)))
        };
        let heeds = |said: &Claim| {
            matches!(said.stance, Stance::Objects | Stance::Doubts)
                || said.reverses(claim)
                || is_corrected(said)
        };
        let takes_correction =
            correction.weight() >= WORD && self.passages_on(&correction, 0.6).next().is_some();
        takes_correction || self.passages_on(&claim.terms, 0.3).flatten().any(heeds)
    }
}
