//! What the model is asked about a review: which remarks dispute something, and then which claim each is aimed at.

use super::aim::{Aim, Rival};
use super::remarks::{Remark, Review};
use super::{Case, Dispute, may_join_in};
use crate::workflow::arbitration::claims::Stance;
use crate::workflow::arbitration::{best, joined};
use crate::workflow::likeness::WORD;
use crate::workflow::meaning::{Judge, Matter, Question};

/// How many claims are tried as an objection's aim, where its words point clearly at one and where they do not.
const AIMS: [usize; 2] = [6, 24];

impl<'a> Case<'a, '_> {
    pub fn judged(&self, judge: &dyn Judge) -> Vec<Dispute<'a>> {
        let (remarks, by_words) = (&self.review.remarks, self.objections());
        let bare = Vec::from_iter(by_words.iter().filter(|(remark, aim)| is_bare_verdict(remark, *aim)));
        let is_open = |remark: &Remark| {
            !remark.claims[0].heading && !bare.iter().any(|(found, _)| std::ptr::eq(*found, remark))
        };
        let asked = remarks.iter().enumerate().filter(|(_, remark)| is_open(remark));
        let asked = asked.filter_map(|(which, remark)| {
            let aims = &self.aims;
            let aim = aims.of(which).or_else(|| aims.by_elimination(true)).or_else(|| aims.at_first())?;
            let by_words = by_words.iter().any(|(found, _)| std::ptr::eq(*found, remark));
            Some((self.does_it_dispute(remark, aim, by_words), (which, aim)))
        });
        let objections: Vec<(usize, Aim)> = judge.confirm(asked.collect()).map(|(_, found)| found).collect();

        let asked = objections.iter().flat_map(|&(which, likeliest)| {
            let rivals = self.aims.rivals(which, likeliest, AIMS[usize::from(!likeliest.is_clear)]);
            rivals
                .into_iter()
                .map(move |rival| (is_it_the_aim(&remarks[which], rival, likeliest), (which, rival.aim)))
        });
        let aims: Vec<_> = judge.weigh(asked.collect()).collect();
        let disputes = objections.iter().map(|&(which, likeliest)| {
            let own = aims.iter().filter(|(_, (remark, _))| *remark == which);
            match best(own, |(score, _)| f64::from(*score)) {
                Some(&(score, (_, aim))) => {
                    Dispute { is_guess: score < -1.0, ..self.dispute(&remarks[which], aim) }
                }
                None => self.dispute(&remarks[which], likeliest),
            }
        });
        bare.iter().map(|(remark, aim)| self.dispute(remark, *aim)).chain(disputes).collect()
    }

    fn does_it_dispute(&self, remark: &Remark, aim: Aim, by_words: bool) -> Question {
        let Review { clears, excepts, approves, is_checklist, .. } = *self.review;
        let (claim, is_short) = (aim.at.claim, self.short.contains(aim.at.step));
        Question::new(Matter::Dispute, by_words)
            .pair(joined(self.aims.around(remark, aim, if is_short { 3 } else { 2 })), remark.text())
            .flags(
                [Stance::Objects, Stance::Approves, Stance::Doubts, Stance::Adds]
                    .map(|it| remark.stance == it),
            )
            .flags([
                remark.stance == Stance::Objects && remark.is_listed(),
                is_checklist && !remark.is_listed(),
            ])
            .flags([remark.is_listed(), remark.is_addressed(), remark.turns(), remark.terms.0.is_empty()])
            .flags([remark.is_odd_one_out, remark.follows_approval, remark.label.is_some()])
            .flags([
                remark.corrects_a_figure_of(claim),
                remark.repeats_a_figure_of(claim),
                remark.reverses(claim),
            ])
            .flags([may_join_in(remark, aim), claim.stance == Stance::Objects, is_short, aim.is_clear])
            .flags([clears, excepts, approves, is_checklist])
            .amounts([aim.closeness.min(4.0) / 2.0, self.signs(remark, aim) / 2.0])
    }
}

/// "That claim is incorrect" says nothing of its own, which leaves the model nothing to compare.
fn is_bare_verdict(remark: &Remark, aim: Aim) -> bool {
    let names_an_item = remark.claims.iter().any(|said| said.refers_to_item.is_some());
    let own = remark.terms.weight_where(|term| !aim.at.claim.terms.has(term));
    let quotes_it = aim.at.claim.terms.0.keys().all(|term| remark.terms.has(term));
    remark.stance == Stance::Objects
        && own <= if names_an_item || quotes_it { 2 * WORD } else { WORD }
        && remark.figures().all(|figure| figure.is_among(&aim.at.claim.figures))
}

fn is_it_the_aim(remark: &Remark, rival: Rival, likeliest: Aim) -> Question {
    let claim = rival.aim.at.claim;
    let is_likeliest = std::ptr::eq(claim, likeliest.at.claim);
    Question::new(Matter::Aim, is_likeliest)
        .pair(claim.quote.clone(), remark.text())
        .flags([
            is_likeliest && likeliest.is_clear,
            rival.is_in_turn,
            rival.is_approved,
            claim.figures.is_empty(),
        ])
        .flags([
            remark.corrects_a_figure_of(claim),
            remark.repeats_a_figure_of(claim),
            remark.reverses(claim),
        ])
        .amounts([rival.aim.closeness.min(4.0)])
}
