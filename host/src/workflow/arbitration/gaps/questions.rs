//! What the model is asked about the last step: whether it drops each dispute and key finding.

use super::{Ending, Point};
use crate::workflow::arbitration::claims::{Claim, Figure, Stance};
use crate::workflow::arbitration::disputes::Dispute;
use crate::workflow::arbitration::{Witness, joined};
use crate::workflow::likeness::{Terms, share};
use crate::workflow::meaning::{Matter, Question, Text};

/// How many sentences of the last step are read for one point.
const SENTENCES: usize = 4;

impl<'a> Ending<'a> {
    pub(super) fn question(&self, point: Point, from: &Witness) -> Question {
        let by_words = self.drops(point, from);
        let question = match point {
            Point::Dispute(dispute) => {
                self.after_dispute(Question::new(Matter::DroppedDispute, by_words), dispute, from)
            }
            Point::Finding(cited) => {
                self.after_finding(Question::new(Matter::DroppedFinding, by_words), cited.claim, from)
            }
        };
        question.flags([by_words, self.witness.is_short()])
    }

    fn after_dispute(&self, question: Question, dispute: &Dispute, from: &Witness) -> Question {
        let (claim, objection) = (dispute.claim.claim, &dispute.objection);
        let news = objection.terms.filtered(|term| !from.spread.has(term));
        let olds = claim.terms.filtered(|term| !objection.terms.has(term));
        let near = self.nearest(&Terms::from_iter([&claim.terms, &objection.terms]));
        let mut corrections = objection.figures().filter(|new| !new.is_among(&claim.figures));
        question
            .pair(joined(near.iter().copied()), objection.text())
            .pair(joined(near.iter().copied()), claim.quote.clone())
            .flags([dispute.is_guess, objection.corrects_a_figure_of(claim), self.repeat_of(claim).is_some()])
            .flags([corrections.any(|new| near.iter().any(|said| new.is_among(&said.figures)))])
            .flags([near.iter().any(|said| matches!(said.stance, Stance::Objects | Stance::Doubts))])
            .amounts([self.share_held(&news) * 2.0, self.share_held(&olds), self.share_given(&claim.figures)])
    }

    /// The sentence after a finding is read with it, since "The main risk is the dual write" says little alone.
    fn after_finding(&self, question: Question, finding: &Claim, from: &Witness) -> Question {
        let own = finding.terms.filtered(|term| from.spread.count(term) == 1);
        let next = from.said().iter().skip_while(|claim| !std::ptr::eq(*claim, finding)).nth(1);
        let next = next.filter(|next| !from.is_short() && next.passage == finding.passage && !next.key);
        let explained = Terms::from_iter([finding].into_iter().chain(next).map(|claim| &claim.terms));
        let text = Text { focus: format!("{} ", finding.quote), after: joined(next), ..Text::default() };
        question
            .pair(joined(self.nearest(&explained)), text)
            .flags([from.reviewing, finding.figures.is_empty(), finding.listed])
            .amounts([&finding.terms, &own, &explained].map(|terms| self.share_held(terms) * 2.0))
            .amounts([self.share_given(&finding.figures)])
    }

    fn share_held(&self, terms: &Terms) -> f64 {
        share(self.holds(terms), terms.weight())
    }

    fn share_given(&self, figures: &[Figure]) -> f64 {
        let given = figures.iter().filter(|figure| self.figures().any(|(_, given)| given.agrees(figure)));
        given.count() as f64 / figures.len().max(1) as f64
    }

    /// The sentences that share most with `terms`, in their order. All of a short answer.
    fn nearest(&self, terms: &Terms) -> Vec<&'a Claim> {
        let worth = |claim: &Claim| self.witness.spread.worth(terms, |term| claim.terms.has(term));
        let mut ranked: Vec<(f64, usize)> = self.claims.iter().map(worth).zip(0..).collect();
        ranked.retain(|(worth, at)| *worth > 0.0 || !self.claims[*at].heading);
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        ranked.truncate(if self.witness.is_short() { usize::MAX } else { SENTENCES });
        ranked.sort_by_key(|(_, at)| *at);
        ranked.into_iter().map(|(_, at)| &self.claims[at]).collect()
    }
}
