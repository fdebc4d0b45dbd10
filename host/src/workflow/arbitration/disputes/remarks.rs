//! Cuts a review into remarks: a verdict or a statement, with the sentences that explain it.

use std::collections::BTreeSet;

use crate::workflow::arbitration::claims::{Claim, Figure, Scope, Stance};
use crate::workflow::arbitration::joined;
use crate::workflow::likeness::{Terms, WORD};

/// The most sentences in one remark.
const SENTENCES: usize = 3;

#[derive(Clone)]
pub struct Remark<'a> {
    pub claims: &'a [Claim],
    pub stance: Stance,
    pub terms: Terms,
    /// How its list item opens, if it is not the opening itself: the label says what it is about.
    pub label: Option<&'a Claim>,
    /// It comes straight after an approval, in the same passage.
    pub follows_approval: bool,
    /// It is one of the few items of a checklist that have no verdict.
    pub is_odd_one_out: bool,
}

pub struct Review<'a> {
    pub remarks: Vec<Remark<'a>>,
    /// It says that all is well.
    pub clears: bool,
    /// It approves of "the rest", so it has made an exception of something.
    pub excepts: bool,
    pub approves: bool,
    /// Most items of its list or table approve, so the verdicts are there and other text only sums up.
    pub is_checklist: bool,
}

impl<'a> Review<'a> {
    pub fn new(claims: &'a [Claim]) -> Self {
        let passages = claims.chunk_by(|one, next| one.passage.is_some() && one.passage == next.passage);
        let items =
            |keep: fn(&[Claim]) -> bool| passages.clone().filter(|item| item[0].listed && keep(item)).count();
        let is_checklist = items(approves) * 2 >= items(|_| true).max(2);
        let are_few_plain = items(|item| stance(item) == Stance::States) * 3 <= items(|_| true);
        let remarks = passages.flat_map(|passage| {
            cut(passage, is_checklist && are_few_plain && passage[0].listed && !approves(passage))
        });
        let has = |scope| claims.iter().any(|claim| claim.stance == Stance::Approves && claim.scope == scope);
        let lists_a_fault = claims.iter().any(|claim| claim.stance == Stance::Objects && claim.listed);
        Self {
            remarks: remarks.collect(),
            clears: has(Scope::Whole) && !has(Scope::Rest) && !lists_a_fault,
            excepts: has(Scope::Rest),
            approves: approves(claims),
            is_checklist,
        }
    }
}

fn cut(passage: &[Claim], is_odd_one_out: bool) -> Vec<Remark<'_>> {
    let (mut remarks, mut start) = (Vec::new(), 0);
    for end in 1..=passage.len() {
        let claims = &passage[start..end];
        if passage.get(end).is_none_or(|next| !continues(claims, next)) {
            remarks.push(Remark {
                claims,
                stance: stance(claims),
                terms: claims.iter().map(|claim| &claim.terms).collect(),
                label: passage.first().filter(|first| first.listed && start > 0),
                follows_approval: approves(&passage[start.saturating_sub(1)..start]),
                is_odd_one_out: is_odd_one_out && start == 0,
            });
            start = end;
        }
    }
    remarks
}

fn approves(claims: &[Claim]) -> bool {
    claims.iter().any(|claim| claim.stance == Stance::Approves)
}

fn stance(claims: &[Claim]) -> Stance {
    claims.iter().map(|claim| claim.stance).find(|stance| *stance != Stance::States).unwrap_or_default()
}

fn continues(remark: &[Claim], next: &Claim) -> bool {
    let is_bare = |claim: &Claim| claim.terms.0.is_empty();
    remark.len() < SENTENCES
        && match (stance(remark), next.stance) {
            (Stance::Objects | Stance::Doubts, Stance::States | Stance::Doubts) => true,
            (Stance::States, Stance::States | Stance::Objects) => true,
            // "Two things are wrong. The fee is overstated."
            (Stance::Objects, Stance::Objects) => remark.iter().all(is_bare) || is_bare(next),
            (Stance::Approves, Stance::States) => next.listed && !next.turns,
            (Stance::States, Stance::Approves) => next.listed,
            _ => false,
        }
}

impl<'a> Remark<'a> {
    pub fn text(&self) -> String {
        joined(self.claims)
    }

    pub fn is_listed(&self) -> bool {
        self.claims[0].listed
    }

    /// It is plainly about the answer, and not about some belief at large.
    pub fn is_addressed(&self) -> bool {
        self.claims.iter().any(|claim| claim.cites || claim.turns || claim.listed || claim.terms.0.is_empty())
    }

    pub fn turns(&self) -> bool {
        self.claims.iter().any(|claim| claim.turns)
    }

    pub fn figures(&self) -> impl Iterator<Item = &'a Figure> + use<'a> {
        self.claims.iter().flat_map(|claim| &claim.figures)
    }

    pub fn denied(&self) -> BTreeSet<&'a String> {
        self.claims.iter().flat_map(|claim| &claim.denied).collect()
    }

    pub fn repeats_a_figure_of(&self, claim: &Claim) -> bool {
        self.figures().any(|new| new.is_among(&claim.figures))
    }

    pub fn corrects_a_figure_of(&self, claim: &Claim) -> bool {
        self.figures().any(|new| new.differs_from(&claim.figures))
    }

    /// One says no to a term that the other affirms, and they say no to nothing in common.
    pub fn reverses(&self, claim: &Claim) -> bool {
        let denied = self.denied();
        let denials =
            |term: &str| u8::from(denied.contains(&term.to_owned())) + u8::from(claim.denied.contains(term));
        let shared = claim.terms.filtered(|term| self.terms.has(term));
        shared.weight_where(|term| denials(term) == 1) >= WORD
            && shared.weight_where(|term| denials(term) == 2) == 0
    }
}
