//! Finds steps that give different figures for the same thing.

mod measure;
mod questions;

use std::collections::{BTreeMap, HashSet};

use self::measure::Given;
use super::claims::Stance;
use super::{Entry, Witness, best};
use crate::workflow::meaning::Judge;

/// Keeps a huge plan from taking time in the square of its size.
const COMPARISONS: usize = 200_000;

/// Two steps' figures for what may be one thing.
#[derive(Clone, Copy)]
struct Conflict<'a>([Given<'a>; 2]);

impl Conflict<'_> {
    fn entry(self) -> Entry {
        let [first, second] = self.0.map(|given| format!("{} gives {}", given.cited.step, given.figure.text));
        Entry::new(format!("{first}, and {second}"), self.0.map(|given| given.cited.quote()))
    }
}

/// `limits` is told if there were too many figures to compare.
pub fn find(witnesses: &[Witness], judge: Option<&dyn Judge>, limits: &mut Vec<String>) -> Vec<Entry> {
    let steps = witnesses.iter().map(given);
    entries(match judge {
        Some(judge) => questions::judged(compare(steps, limits, Rivals::questions), judge),
        None => compare(steps.map(|figures| figures.filter(|it| it.is_sure)), limits, Rivals::by_words),
    })
}

/// Gathers what `each` makes of every two steps' figures in one unit.
fn compare<'a, T>(
    steps: impl Iterator<Item = impl Iterator<Item = Given<'a>>>,
    limits: &mut Vec<String>,
    each: impl Fn(&Rivals<'a>) -> Vec<T>,
) -> Vec<T> {
    let (mut found, mut compared) = (Vec::new(), 0);
    for accounts in by_unit(steps).into_values() {
        let pairs = accounts
            .iter()
            .enumerate()
            .flat_map(|(later, other)| accounts[..later].iter().map(move |one| (one, other)));
        for (one, other) in pairs {
            compared += one.len() * other.len();
            if compared > COMPARISONS {
                limits.push("there are too many figures to compare them all".into());
                return found;
            }
            found.extend(each(&Rivals::new(one, other)));
        }
    }
    found
}

/// Two values are reported once, however many steps give them.
fn entries(conflicts: Vec<Conflict>) -> Vec<Entry> {
    let mut reported = HashSet::new();
    let distinct = conflicts.into_iter().filter(|Conflict(pair)| {
        let mut values = pair.map(|given| given.figure.low.map(f64::to_bits));
        values.sort_unstable();
        reported.insert((&pair[0].figure.unit, values))
    });
    distinct.map(Conflict::entry).collect()
}

fn given(witness: &Witness) -> impl Iterator<Item = Given<'_>> {
    // A reviewer's approvals and asides add to what was said, and do not rival it.
    let adds = |stance| witness.reviewing && matches!(stance, Stance::Approves | Stance::Adds);
    witness.cited().filter(move |cited| !adds(cited.claim.stance)).flat_map(move |cited| {
        let lists = [(&cited.claim.figures, true), (&cited.claim.numbers, false)].into_iter();
        lists.flat_map(move |(list, is_sure)| {
            list.iter().map(move |figure| Given { figure, cited, witness, is_sure })
        })
    })
}

/// For each unit, the figures of each step that has any.
fn by_unit<'a>(
    steps: impl Iterator<Item = impl Iterator<Item = Given<'a>>>,
) -> BTreeMap<&'a str, Vec<Vec<Given<'a>>>> {
    let mut units = BTreeMap::<_, Vec<_>>::new();
    for figures in steps {
        let mut own = BTreeMap::<&str, Vec<_>>::new();
        figures.for_each(|given| own.entry(&given.figure.unit).or_default().push(given));
        own.into_iter().for_each(|(unit, figures)| units.entry(unit).or_default().push(figures));
    }
    units
}

/// The figures in one unit that only one of two steps gives.
struct Rivals<'a> {
    own: Vec<Given<'a>>,
    others: Vec<Given<'a>>,
    are_short: bool,
}

impl<'a> Rivals<'a> {
    fn new(one: &[Given<'a>], other: &[Given<'a>]) -> Self {
        let are_short = one[0].witness.is_short() && other[0].witness.is_short();
        Self { own: unconfirmed(one, other), others: unconfirmed(other, one), are_short }
    }

    fn pairs(&self) -> impl Iterator<Item = [Given<'a>; 2]> {
        self.own.iter().flat_map(|one| self.others.iter().map(|other| [*one, *other]))
    }

    fn choices(&self) -> usize {
        self.own.len() * self.others.len()
    }

    fn by_words(&self) -> Vec<Conflict<'a>> {
        // The more there are to choose from, the likelier a chance resemblance.
        let needed = match self.choices() {
            1 if self.are_short => 0.2,
            3.. if self.are_short => 1.5,
            _ => 1.0,
        };
        let fitting = self.pairs().filter(|[one, other]| {
            one.is_sure
                && other.is_sure
                && (self.are_short || one.is_worded_like(*other, self.choices() <= 4))
                && !one.is_told_from(*other)
        });
        let fitting = fitting.map(|[one, other]| (one.likeness(other), Conflict([one, other])));
        mutual(&fitting.filter(|(likeness, _)| *likeness >= needed).collect::<Vec<_>>())
    }
}

/// Of ranked pairs from the same two steps, those in which each figure is the other's closest counterpart.
fn mutual<'a>(ranked: &[(f64, Conflict<'a>)]) -> Vec<Conflict<'a>> {
    let closest = |side: usize, to: Given| {
        let with = ranked.iter().filter(|(_, pair)| pair.0[side].is(to));
        best(with, |(rank, _)| *rank).map(|(_, pair)| *pair)
    };
    let mutual = ranked.chunk_by(|(_, one), (_, next)| one.0[0].is(next.0[0])).filter_map(|pairs| {
        let (_, Conflict([one, rival])) = *best(pairs, |(rank, _)| *rank)?;
        closest(1, rival)?.0[0].figure.agrees(one.figure).then_some(Conflict([one, rival]))
    });
    mutual.collect()
}

fn unconfirmed<'a>(figures: &[Given<'a>], others: &[Given]) -> Vec<Given<'a>> {
    let confirms = |one: &Given, other: &Given| {
        if one.witness.is_short() { other.figure.agrees(one.figure) } else { other.figure.echoes(one.figure) }
    };
    figures.iter().copied().filter(|one| !others.iter().any(|other| confirms(one, other))).collect()
}
