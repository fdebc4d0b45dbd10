//! Finds steps that give different figures for the same thing.

use std::collections::HashSet;

use super::claims::{Figure, Index, Stance};
use super::{Cited, Entry, Witness};
use crate::workflow::likeness::{WORD, diverge};

pub fn find(witnesses: &[Witness]) -> Vec<Entry> {
    let figures: Vec<(Cited, &Figure)> = witnesses
        .iter()
        .flat_map(Witness::cited)
        .flat_map(|cited| cited.claim.figures.iter().map(move |figure| (cited, figure)))
        .collect();
    let index = Index::new(figures.iter().map(|(_, figure)| &figure.subject));
    let mut reported = HashSet::new();
    let mut conflicts = Vec::new();
    for (at, &(cited, figure)) in figures.iter().enumerate() {
        let alike = index
            .near(&figure.subject, WORD)
            .into_iter()
            .filter(|other| same_thing(figure, figures[*other].1));
        let alike: Vec<_> = alike.map(|other| (other, figures[other].0, figures[other].1)).collect();
        // A step that gives both figures is telling two things apart, or reporting the conflict itself.
        let also_gives = |step: &str, value: &Figure| {
            let mut own = alike
                .iter()
                .filter(|(_, cited, _)| cited.step == step && cited.claim.stance != Stance::Objects);
            own.any(|(_, _, figure)| agree(figure, value))
        };
        let rival = alike.iter().find(|(other, rival, value)| {
            let differs = *other > at && rival.step != cited.step && !agree(figure, value);
            differs && !also_gives(rival.step, figure) && !also_gives(cited.step, value)
        });
        if let Some((_, rival, value)) = rival
            && reported.insert((figure.low.map(f64::to_bits), value.low.map(f64::to_bits), &figure.unit))
        {
            let detail =
                format!("{} gives {}, and {} gives {}", cited.step, figure.text, rival.step, value.text);
            conflicts.push(Entry::new(detail, [cited, *rival]));
        }
    }
    conflicts
}

fn same_thing(one: &Figure, other: &Figure) -> bool {
    let shared = one.subject.shared(&other.subject);
    // One word, such as "price", names a thing only if neither says more.
    let is_specific = shared >= 2 * WORD || one.subject == other.subject;
    one.unit == other.unit
        && one.qualifiers == other.qualifiers
        && !diverge(&one.names, &other.names)
        && is_specific
        && one.subject.containment(&other.subject) >= 0.9
}

pub fn agree(one: &Figure, other: &Figure) -> bool {
    let reaches =
        |one: &Figure, other: &Figure| one.high.zip(other.low).is_none_or(|(high, low)| high >= low);
    one.unit == other.unit && reaches(one, other) && reaches(other, one)
}
