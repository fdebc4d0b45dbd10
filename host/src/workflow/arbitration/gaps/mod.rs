//! Finds the disputes and key findings that the last step drops.

mod questions;

use super::claims::{Claim, Figure, Stance};
use super::disputes::Dispute;
use super::index::{Index, Spread};
use super::{Cited, ENTRIES, Entry, Witness};
use crate::workflow::likeness::{Terms, WORD, share};
use crate::workflow::meaning::Judge;

/// Past this many in one answer, findings are not singled out.
const KEY_FINDINGS: usize = 30;

/// Something that the last step should keep.
#[derive(Clone, Copy)]
enum Point<'a> {
    Dispute(&'a Dispute<'a>),
    Finding(Cited<'a>),
}

/// `earlier` holds the steps that `last` is built on.
pub fn find(
    last: &Witness,
    earlier: &[&Witness],
    disputes: &[Dispute],
    judge: Option<&dyn Judge>,
) -> Vec<Entry> {
    let ending = Ending::new(last);
    let points = points(last, earlier, disputes);
    match judge {
        Some(judge) => {
            let asked = points.map(|(point, from)| (ending.question(point, from), point));
            ending.entries(judge.confirm(asked.collect()).map(|(_, point)| point))
        }
        None => {
            ending.entries(points.filter(|(point, from)| ending.drops(*point, from)).map(|(point, _)| point))
        }
    }
}

/// Each with the step that it is from.
fn points<'a>(
    last: &'a Witness,
    earlier: &'a [&Witness],
    disputes: &'a [Dispute],
) -> impl Iterator<Item = (Point<'a>, &'a Witness)> {
    earlier.iter().flat_map(move |witness| {
        let disputes =
            disputes.iter().filter(move |it| it.claim.step == witness.id && it.reviewer != last.id);
        let disputed: Vec<&Claim> = disputes.clone().map(|dispute| dispute.claim.claim).collect();
        // In a long answer, the claim that an objection was guessed to be about is seldom the one.
        let disputes = disputes.filter(|dispute| !dispute.is_guess || witness.is_short());
        let findings =
            witness.cited().filter(|cited| cited.claim.key).take(KEY_FINDINGS).filter(move |cited| {
                let is_verdict = witness.reviewing && cited.claim.stance != Stance::States;
                !is_verdict && !disputed.iter().any(|claim| std::ptr::eq(*claim, cited.claim))
            });
        disputes.map(Point::Dispute).chain(findings.map(Point::Finding)).map(|point| (point, *witness))
    })
}

struct Ending<'a> {
    witness: &'a Witness,
    claims: &'a [Claim],
    index: Index<'a>,
}

impl<'a> Ending<'a> {
    fn new(witness: &'a Witness) -> Self {
        let claims = witness.said();
        Self { witness, claims, index: Index::new(claims.iter().map(|claim| &claim.terms)) }
    }

    fn drops(&self, point: Point, from: &Witness) -> bool {
        match point {
            Point::Dispute(dispute) => !self.heeds(dispute, &from.spread),
            Point::Finding(finding) => !self.keeps(finding.claim, from.said()),
        }
    }

    /// A finding that several steps make is reported once.
    fn entries<'b>(&self, dropped: impl IntoIterator<Item = Point<'b>>) -> Vec<Entry> {
        let mut reported: Vec<&Terms> = Vec::new();
        let entries = dropped.into_iter().filter_map(|point| match point {
            Point::Dispute(dispute) => Some(self.entry(dispute)),
            Point::Finding(cited) => {
                let terms = &cited.claim.terms;
                reported.iter().take(ENTRIES).all(|other| other.similarity(terms) < 0.7).then(|| {
                    reported.push(terms);
                    let detail = format!("{} leaves out a key finding of {}", self.witness.id, cited.step);
                    Entry::new(detail, [cited.quote()]).naming(&self.witness.id)
                })
            }
        });
        entries.collect()
    }

    fn entry(&self, dispute: &Dispute) -> Entry {
        let step = &self.witness.id;
        let repeat = self.repeat_of(dispute.claim.claim).map(|claim| Cited { step, claim }.quote());
        let what = if repeat.is_some() {
            "repeats a claim that is disputed by"
        } else {
            "leaves out the dispute from"
        };
        Entry::new(format!("{step} {what} {}", dispute.reviewer), dispute.quotes().into_iter().chain(repeat))
            .naming(step)
    }

    fn near(&self, terms: &Terms, least: u32) -> impl Iterator<Item = &'a Claim> + use<'a> {
        let claims = self.claims;
        self.index.near(terms, least).into_iter().map(move |at| &claims[at])
    }

    /// The most weight of `terms` that two sentences in a row hold.
    fn holds(&self, terms: &Terms) -> u32 {
        let passages =
            self.index.near(terms, 1).into_iter().map(|at| &self.claims[at..self.claims.len().min(at + 2)]);
        passages
            .map(|passage| terms.weight_where(|term| passage.iter().any(|said| said.terms.has(term))))
            .max()
            .unwrap_or(0)
    }

    fn figures(&self) -> impl Iterator<Item = (&'a Claim, &'a Figure)> + use<'a> {
        self.claims.iter().flat_map(|said| said.figures.iter().map(move |figure| (said, figure)))
    }

    fn repeat_of(&self, claim: &Claim) -> Option<&'a Claim> {
        let near = self.near(&claim.terms, WORD);
        let repeats = near.filter(|said| share(said.terms.shared(&claim.terms), claim.terms.weight()) >= 0.6);
        repeats.max_by_key(|said| said.terms.shared(&claim.terms))
    }

    /// Whether a key finding is there, in whatever words. What its `answer` says elsewhere too is no sign of that.
    fn keeps(&self, finding: &Claim, answer: &[Claim]) -> bool {
        // In an answer of several paragraphs, the rest of the finding's own explains it.
        let has_paragraphs = answer.iter().any(|claim| !claim.heading && claim.passage != finding.passage);
        let explains = |claim: &&Claim| {
            std::ptr::eq(*claim, finding) || (has_paragraphs && claim.passage == finding.passage)
        };
        let minor = Spread::new(answer.iter().filter(|claim| !claim.key && !explains(claim)));
        let is_topic = |term: &str| {
            finding.topic.contains(term) && self.claims.iter().take(2).any(|said| said.topic.contains(term))
        };
        let own = finding.terms.filtered(|term| !minor.has(term) && !is_topic(term));
        let held = share(self.holds(&own), own.weight());
        let given = finding
            .figures
            .iter()
            .filter(|figure| self.figures().any(|(_, given)| given.agrees(figure)))
            .count();
        if own.0.is_empty() || given * 2 > finding.figures.len() || held >= 0.38 {
            return true;
        }
        if self.witness.is_short() {
            // A summary that the rest of the answer does not account for must have come from the finding.
            let rest = Spread::new(answer.iter().filter(|claim| !explains(claim)));
            let weight = |keep: &dyn Fn(&str) -> bool| {
                self.claims.iter().map(|said| said.terms.weight_where(keep)).sum()
            };
            let accounted = share(weight(&|term| rest.has(term)), weight(&|_| true));
            return (!rest.is_empty() && accounted <= 0.2) || held > accounted.max(0.1);
        }
        let wider = Terms::from_iter(answer.iter().filter(explains).map(|claim| &claim.terms))
            .filtered(|term| !minor.has(term));
        let is_explained = wider.weight() > own.weight() && share(self.holds(&wider), wider.weight()) >= 0.2;
        if finding.figures.is_empty() {
            own.weight() < 2 * WORD || held >= 0.25 || is_explained
        } else {
            given > 0 && held >= 0.25
        }
    }

    /// Whether it mentions the doubt, reverses the claim, or takes up the correction. `answer` holds the claim.
    fn heeds(&self, dispute: &Dispute, answer: &Spread) -> bool {
        let (claim, objection, is_short) = (dispute.claim.claim, &dispute.objection, self.witness.is_short());
        let topic = Some(claim.terms.filtered(|term| objection.terms.has(term)))
            .filter(|topic| topic.weight() >= WORD);
        let topic = topic.as_ref().unwrap_or(&claim.terms);
        let on_topic = self.closest_on(topic, &Terms::from_iter([&claim.terms, &objection.terms]));

        let mut corrections = objection.figures().filter(|new| !new.is_among(&claim.figures));
        let takes_figure = corrections.any(|new| {
            let is_in_place = |said: &Claim, figure: &Figure| {
                is_short || figure.echoes(new) || said.terms.shared(topic) >= WORD
            };
            self.figures().any(|(said, figure)| figure.agrees(new) && is_in_place(said, figure))
        });
        let mut names = objection.claims.iter().flat_map(|said| &said.names).filter(|name| !answer.has(name));
        let takes_name = !is_short && names.any(|name| on_topic.iter().any(|said| said.terms.has(name)));
        if takes_figure
            || takes_name
            || on_topic.iter().any(|said| matches!(said.stance, Stance::Objects | Stance::Doubts))
        {
            return true;
        }
        if objection.corrects_a_figure_of(claim) {
            return false;
        }

        let news = objection.terms.filtered(|term| !answer.has(term));
        let held = self.holds(&news);
        let is_guarded =
            |said: &&Claim| said.turns || said.contrasts || said.denied.is_empty() != claim.denied.is_empty();
        let reverses = |said: &&Claim| {
            topic
                .0
                .keys()
                .any(|term| said.terms.has(term) && said.denied.contains(term) != claim.denied.contains(term))
        };
        let needed = if is_short && on_topic.iter().any(is_guarded) {
            0.2
        } else if is_short {
            0.3
        } else {
            0.25
        };
        // An objection that says nothing of its own is dropped only if the claim is repeated.
        let is_untraceable = !is_short && news.weight() <= WORD && self.repeat_of(claim).is_none();
        on_topic.iter().any(|said| reverses(said) && (is_guarded(said) || !is_short))
            || (share(held, news.weight()) >= needed && held >= WORD)
            || is_untraceable
    }

    /// Of the sentences on `topic`, those that hold nearly as much of `terms` as any.
    fn closest_on(&self, topic: &Terms, terms: &Terms) -> Vec<&'a Claim> {
        let mut near: Vec<&Claim> = self.near(topic, WORD.min(topic.weight())).collect();
        let most = near.iter().map(|said| said.terms.shared(terms)).max().unwrap_or(0);
        near.retain(|said| said.terms.shared(terms) * 3 >= most * 2);
        near
    }
}
