//! Weighs the answers of a plan against each other. It takes no vote, and asks no site.

mod claims;
mod conflicts;
mod disputes;
mod gaps;
mod hearing;
mod index;
#[cfg(test)]
mod labelled;
mod strategy;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use self::claims::{Claim, Claims};
pub use self::hearing::arbitrate;
use self::index::Spread;
use crate::model::Trust;
use crate::workflow::meaning::{Judge, Method};

/// The most entries in one list.
const ENTRIES: usize = 25;

/// A plan's `result`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Arbitration {
    pub strategy: String,
    pub trust: IndexMap<String, Trust>,
    pub disputes: Vec<Entry>,
    pub conflicts: Vec<Entry>,
    pub gaps: Vec<Entry>,
    /// What could not be compared, or was left off a list.
    pub limits: Vec<String>,
    /// None if there were no two answers to compare.
    pub compared_by: Option<Method>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub detail: String,
    pub steps: Vec<String>,
    pub quotes: Vec<Quote>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Quote {
    pub step: String,
    pub text: String,
}

impl Entry {
    fn new(detail: String, quotes: impl IntoIterator<Item = Quote>) -> Self {
        let quotes: Vec<Quote> = quotes.into_iter().collect();
        let steps: IndexSet<String> = quotes.iter().map(|quote| quote.step.clone()).collect();
        Self { detail, steps: steps.into_iter().collect(), quotes }
    }

    /// Names a step that has no words to quote.
    fn naming(mut self, step: &str) -> Self {
        if !self.steps.iter().any(|named| named == step) {
            self.steps.push(step.into());
        }
        self
    }
}

/// One step, as arbitration sees it.
struct Witness {
    id: String,
    depends_on: Vec<String>,
    trust: Trust,
    reviewing: bool,
    claims: Option<Claims>,
    spread: Spread,
}

#[derive(Clone, Copy)]
struct Cited<'a> {
    step: &'a str,
    claim: &'a Claim,
}

impl Cited<'_> {
    fn quote(self) -> Quote {
        Quote { step: self.step.into(), text: self.claim.quote.clone() }
    }
}

impl Witness {
    fn new(id: &str, depends_on: Vec<String>, trust: Trust, reviewing: bool, claims: Option<Claims>) -> Self {
        let spread = Spread::new(claims.iter().flat_map(|read| &read.claims));
        Self { id: id.into(), depends_on, trust, reviewing, claims, spread }
    }

    fn said(&self) -> &[Claim] {
        self.claims.as_ref().map_or(&[], |read| &read.claims)
    }

    fn language(&self) -> Option<&str> {
        self.claims.as_ref().map(|read| read.language.as_str())
    }

    /// In a few sentences, a little likeness tells much. In more, it is as likely to be chance.
    fn is_short(&self) -> bool {
        self.said().len() <= 7
    }

    fn cited(&self) -> impl Iterator<Item = Cited<'_>> {
        self.said().iter().map(|claim| Cited { step: &self.id, claim })
    }
}

/// Sentences as one text. The two sides of a "but" quote the same sentence.
fn joined<'a>(claims: impl IntoIterator<Item = &'a Claim>) -> String {
    let mut quotes: Vec<&str> = claims.into_iter().map(|claim| claim.quote.as_str()).collect();
    quotes.dedup();
    quotes.join(" ")
}

/// Adds up the weights of the signs that show.
fn total<const N: usize>(signs: [(bool, f64); N]) -> f64 {
    signs.iter().filter(|(shows, _)| *shows).map(|(_, weight)| weight).sum()
}

/// Of equals, the first.
fn best<T>(among: impl IntoIterator<Item = T>, rank: impl Fn(&T) -> f64) -> Option<T> {
    let ranked = among.into_iter().map(|one| (rank(&one), one));
    ranked.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, one)| one)
}

fn weigh(witnesses: &[Witness], judge: Option<&dyn Judge>, mut limits: Vec<String>) -> Arbitration {
    let disputes = disputes::find(witnesses, judge);
    let gaps = last_step(witnesses)
        .map(|last| gaps::find(last, &comparable(witnesses, last, &mut limits), &disputes, judge));
    let mut found = Arbitration {
        trust: witnesses.iter().map(|witness| (witness.id.clone(), witness.trust)).collect(),
        disputes: disputes.iter().map(disputes::Dispute::entry).collect(),
        conflicts: conflicts::find(witnesses, judge, &mut limits),
        gaps: gaps.unwrap_or_default(),
        ..Arbitration::default()
    };
    found.strategy = strategy::advise(&found, witnesses);
    for (name, list) in
        [("disputes", &mut found.disputes), ("conflicts", &mut found.conflicts), ("gaps", &mut found.gaps)]
    {
        if list.len() > ENTRIES {
            limits.push(format!("{} more {name} are not listed", list.len() - ENTRIES));
            list.truncate(ENTRIES);
        }
    }
    Arbitration { limits, ..found }
}

/// The last step that builds on others, and on which none builds. A review is not meant to keep everything.
fn last_step(witnesses: &[Witness]) -> Option<&Witness> {
    let used: HashSet<&String> = witnesses.iter().flat_map(|witness| &witness.depends_on).collect();
    witnesses
        .iter()
        .rfind(|witness| !witness.reviewing && !witness.depends_on.is_empty() && !used.contains(&witness.id))
}

/// The steps that `last` is built on, and whose words can be looked for in it.
fn comparable<'a>(witnesses: &'a [Witness], last: &'a Witness, limits: &mut Vec<String>) -> Vec<&'a Witness> {
    let Some(ending) = last.claims.as_ref().filter(|ending| ending.complete) else { return Vec::new() };
    let earlier = Graph::to_inputs(witnesses).reach(&last.id);
    let (same, foreign): (Vec<_>, Vec<_>) = witnesses
        .iter()
        .filter(|witness| witness.id != last.id && earlier.contains(witness.id.as_str()))
        .partition(|witness| witness.language().is_none_or(|language| language == ending.language));
    limits.extend(foreign.iter().map(|other| {
        format!("{} and {} are in different languages, so gaps were not sought", other.id, last.id)
    }));
    same
}

/// Each step's links to others.
struct Graph<'a>(HashMap<&'a str, Vec<&'a str>>);

impl<'a> Graph<'a> {
    fn to_inputs(witnesses: &'a [Witness]) -> Self {
        Self(
            witnesses
                .iter()
                .map(|step| (&*step.id, step.depends_on.iter().map(String::as_str).collect()))
                .collect(),
        )
    }

    fn to_dependants(witnesses: &'a [Witness]) -> Self {
        let mut links = HashMap::<_, Vec<_>>::new();
        for step in witnesses {
            step.depends_on.iter().for_each(|input| links.entry(input.as_str()).or_default().push(&*step.id));
        }
        Self(links)
    }

    /// `start`, and every step that a chain of links leads to.
    fn reach(&self, start: &'a str) -> HashSet<&'a str> {
        let (mut reached, mut open) = (HashSet::from([start]), vec![start]);
        while let Some(from) = open.pop() {
            open.extend(self.0.get(from).into_iter().flatten().filter(|to| reached.insert(to)));
        }
        reached
    }
}
