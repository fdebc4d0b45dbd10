//! Finds the disputes and key findings that the last step drops.

use super::claims::{Claim, Figure, Stance};
use super::disputes::Dispute;
use super::index::{Index, Spread};
use super::{Cited, ENTRIES, Entry, Witness};
use crate::workflow::likeness::{Terms, WORD, share};

/// Past this many in one answer, findings are not singled out.
const KEY_FINDINGS: usize = 30;

/// `earlier` holds the steps that `last` is built on.
pub fn find(last: &Witness, earlier: &[&Witness], disputes: &[Dispute]) -> Vec<Entry> {
    let ending = Ending::new(last);
    let mut gaps = Vec::new();
    let mut dropped: Vec<&Terms> = Vec::new();
    for witness in earlier {
        let disputes: Vec<_> =
            disputes.iter().filter(|it| it.claim.step == witness.id && it.reviewer != last.id).collect();
        let answer = Spread::new(witness.said());
        let traceable = disputes.iter().filter(|dispute| !dispute.is_guess || witness.is_short());
        gaps.extend(
            traceable.filter(|dispute| !ending.heeds(dispute, &answer)).map(|dispute| ending.entry(dispute)),
        );
        for cited in witness.cited().filter(|cited| cited.claim.key).take(KEY_FINDINGS) {
            let finding = cited.claim;
            let in_dispute = disputes.iter().any(|dispute| std::ptr::eq(dispute.claim.claim, finding));
            let is_verdict = witness.reviewing && finding.stance != Stance::States;
            let is_new = !dropped.iter().take(ENTRIES).any(|other| other.similarity(&finding.terms) >= 0.7);
            if is_new && !in_dispute && !is_verdict && !ending.keeps(finding, witness.said()) {
                dropped.push(&finding.terms);
                let detail = format!("{} leaves out a key finding of {}", last.id, cited.step);
                gaps.push(Entry::new(detail, [cited.quote()]).naming(&last.id));
            }
        }
    }
    gaps
}

struct Ending<'a> {
    witness: &'a Witness,
    claims: &'a [Claim],
    index: Index<'a>,
}

impl<'a> Ending<'a> {
    fn new(witness: &'a Witness) -> Self {
        Self {
            witness,
            claims: witness.said(),
            index: Index::new(witness.said().iter().map(|claim| &claim.terms)),
        }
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

        let mut corrections =
            objection.figures().filter(|new| !claim.figures.iter().any(|old| old.agrees(new)));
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
        let taken = share(self.holds(&news), news.weight());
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
            || (taken >= needed && self.holds(&news) >= WORD)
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
