//! Finds steps that give different figures for the same thing.

use std::collections::{BTreeMap, HashSet};

use super::claims::Stance;
use super::index::Spread;
use super::measure::Given;
use super::{Entry, Witness, best};

/// Keeps a huge plan from taking time in the square of its size.
const COMPARISONS: usize = 200_000;

/// `limits` is told if there were too many figures to compare.
pub fn find(witnesses: &[Witness], limits: &mut Vec<String>) -> Vec<Entry> {
    let answers: Vec<Spread> = witnesses.iter().map(|witness| Spread::new(witness.said())).collect();
    let (mut conflicts, mut reported, mut compared) = (Vec::new(), HashSet::new(), 0);
    for (unit, accounts) in by_unit(witnesses, &answers) {
        let pairs = accounts
            .iter()
            .enumerate()
            .flat_map(|(later, other)| accounts[..later].iter().map(move |one| (one, other)));
        for (one, other) in pairs {
            compared += one.len() * other.len();
            if compared > COMPARISONS {
                limits.push("there are too many figures to compare them all".into());
                return conflicts;
            }
            for pair in between(one, other) {
                let mut values = pair.map(|given| given.figure.low.map(f64::to_bits));
                values.sort_unstable();
                if reported.insert((unit, values)) {
                    let [first, second] =
                        pair.map(|given| format!("{} gives {}", given.cited.step, given.figure.text));
                    conflicts.push(Entry::new(
                        format!("{first}, and {second}"),
                        pair.map(|given| given.cited.quote()),
                    ));
                }
            }
        }
    }
    conflicts
}

/// For each unit, the figures of each step that has any.
fn by_unit<'a>(
    witnesses: &'a [Witness],
    answers: &'a [Spread<'a>],
) -> BTreeMap<&'a str, Vec<Vec<Given<'a>>>> {
    let mut units = BTreeMap::<_, Vec<_>>::new();
    for (witness, answer) in witnesses.iter().zip(answers) {
        let mut own = BTreeMap::<&str, Vec<_>>::new();
        // A reviewer's approvals and asides add to what was said, and do not rival it.
        let adds = |stance| witness.reviewing && matches!(stance, Stance::Approves | Stance::Adds);
        for cited in witness.cited().filter(|cited| !adds(cited.claim.stance)) {
            for figure in &cited.claim.figures {
                own.entry(&figure.unit).or_default().push(Given { figure, cited, witness, answer });
            }
        }
        own.into_iter().for_each(|(unit, figures)| units.entry(unit).or_default().push(figures));
    }
    units
}

/// The figures that only one of two steps gives, where each is the other's closest counterpart.
fn between<'a>(one: &[Given<'a>], other: &[Given<'a>]) -> Vec<[Given<'a>; 2]> {
    let (own, others) = (unconfirmed(one, other), unconfirmed(other, one));
    let are_short = one[0].witness.is_short() && other[0].witness.is_short();
    // The more there are to choose from, the likelier a chance resemblance.
    let choices = own.len() * others.len();
    let needed = match choices {
        1 if are_short => 0.2,
        3.. if are_short => 1.5,
        _ => 1.0,
    };
    let fitting = own.iter().flat_map(|one| others.iter().map(|other| [*one, *other]));
    let fitting = fitting.filter(|[one, other]| are_short || one.is_worded_like(*other, choices <= 4));
    let fitting = fitting.filter_map(|[one, other]| {
        Some((one.likeness(other).filter(|likeness| *likeness >= needed)?, [one, other]))
    });
    let fitting: Vec<(f64, [Given; 2])> = fitting.collect();
    let closest = |side: usize, to: Given| {
        let with = fitting.iter().filter(|(_, pair)| std::ptr::eq(pair[side].figure, to.figure));
        best(with, |(likeness, _)| *likeness).map(|(_, pair)| *pair)
    };
    let mutual = own.iter().filter_map(|one| {
        closest(0, *one)
            .filter(|[_, rival]| closest(1, *rival).is_some_and(|[back, _]| back.figure.agrees(one.figure)))
    });
    mutual.collect()
}

fn unconfirmed<'a>(figures: &[Given<'a>], others: &[Given]) -> Vec<Given<'a>> {
    let confirms = |one: &Given, other: &Given| {
        if one.witness.is_short() { other.figure.agrees(one.figure) } else { other.figure.echoes(one.figure) }
    };
    figures.iter().copied().filter(|one| !others.iter().any(|other| confirms(one, other))).collect()
}
