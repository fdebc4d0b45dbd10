//! What the model is asked about two figures: whether they measure one thing.

use super::measure::Given;
use super::{Conflict, Rivals};
use crate::workflow::arbitration::joined;
use crate::workflow::likeness::WORD;
use crate::workflow::meaning::{Judge, Matter, Question, Text};

/// Up to this many pairs of short answers' figures are all asked about. Of more, each figure's closest is.
const FEW: usize = 12;

/// Of the pairs that the model takes for one thing, each figure's likeliest.
pub(super) fn judged<'a>(asked: Vec<(Question, Conflict<'a>)>, judge: &dyn Judge) -> Vec<Conflict<'a>> {
    let confirmed: Vec<(f32, Conflict)> = judge.confirm(asked).collect();
    let beats = |(score, Conflict(pair)): &(f32, Conflict), (own, Conflict(own_pair)): &(f32, Conflict)| {
        let shares = |side: usize| {
            pair[side].is(own_pair[side]) && pair[1 - side].cited.step == own_pair[1 - side].cited.step
        };
        score > own && (shares(0) || shares(1))
    };
    confirmed
        .iter()
        .filter(|own| !confirmed.iter().any(|other| beats(other, own)))
        .map(|(_, found)| *found)
        .collect()
}

impl<'a> Rivals<'a> {
    pub(super) fn questions(&self) -> Vec<(Question, Conflict<'a>)> {
        let by_words = self.by_words();
        let ranked: Vec<f64> = self.pairs().map(|[one, other]| one.likeness(other)).collect();
        let places = |at: usize| [at / self.others.len(), self.own.len() + at % self.others.len()];
        let mut closest = vec![f64::MIN; self.own.len() + self.others.len()];
        for (at, likeness) in ranked.iter().enumerate() {
            places(at).into_iter().for_each(|place| closest[place] = closest[place].max(*likeness));
        }
        let asked = self.pairs().enumerate().filter_map(|(at, [one, other])| {
            let by_words = by_words.iter().any(|Conflict(pair)| pair[0].is(one) && pair[1].is(other));
            let is_closest = places(at).map(|place| ranked[at] >= closest[place]);
            // A figure that shares no word with any is as close to all.
            let is_near = is_closest.contains(&true) && (ranked[at] > 0.0 || self.choices() <= FEW);
            let is_likely = match self.are_short {
                true => is_near || self.choices() <= FEW,
                false => is_near && !one.is_derived() && !other.is_derived(),
            };
            (by_words || is_likely).then(|| {
                let question =
                    Question::new(Matter::Conflict, by_words).flags([by_words, is_closest == [true; 2]]);
                (self.are_they_one(question, one, other), Conflict([one, other]))
            })
        });
        asked.collect()
    }

    fn are_they_one(&self, question: Question, one: Given, other: Given) -> Question {
        let (figure, rival, ratio) = (one.figure, other.figure, one.figure.ratio(other.figure));
        question
            .pair(in_its_setting(one), in_its_setting(other))
            .flags([self.are_short, self.choices() == 1, one.is_derived() || other.is_derived()])
            .flags([!one.is_sure || !other.is_sure, one.witness.language() != other.witness.language()])
            .flags([one.is_worded_like(other, false), one.is_told_from(other)])
            .flags(one.differences(other))
            .flags([
                figure.attribute.shared(&rival.attribute) >= WORD,
                figure.period.is_some() != rival.period.is_some(),
            ])
            .flags([ratio < 1.06, ratio > 2.2, ratio > 4.5])
            .flags([one.cited.claim.figures.iter().any(|it| it.is_among(&other.cited.claim.figures))])
            .amounts([one.likeness(other).clamp(0.0, 4.0) / 2.0])
            .amounts([
                figure.subject.similarity(&rival.subject) * 2.0,
                figure.subject.containment(&rival.subject),
            ])
    }
}

/// A figure in its sentence or cell, after its heading and the sentence before.
fn in_its_setting(Given { figure, cited, witness, .. }: Given) -> Text {
    let earlier = witness.said().split(|claim| std::ptr::eq(claim, cited.claim)).next().unwrap_or_default();
    let heading = earlier.iter().rfind(|claim| claim.heading);
    let quote = cited.claim.quote.as_str();
    let (setting, own) = if figure.label.is_empty() {
        (joined(heading.into_iter().chain(earlier.last())), quote)
    } else {
        let cell = quote.split(" | ").skip(1).find(|cell| cell.contains(&figure.text));
        (format!("{} {}:", joined(heading), figure.label), cell.unwrap_or(&figure.text))
    };
    let mut ways = own.match_indices(&figure.text).map(|(at, text)| (&own[..at], &own[at + text.len()..]));
    // Not the 5% of 15%.
    let is_digit = |letter: char| letter.is_ascii_digit();
    let whole = ways.find(|(before, after)| {
        !before.trim_end_matches(['.', ',']).ends_with(is_digit) && !after.starts_with(is_digit)
    });
    let (before, after) = whole.unwrap_or((own, ""));
    let focus = if figure.text.is_empty() { "?" } else { &figure.text };
    Text { before: format!("{setting} {before}"), focus: focus.into(), after: after.into() }
}
