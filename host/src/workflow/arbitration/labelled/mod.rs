//! Scores arbitration and issue matching on `tests/labelled`. With `--nocapture`, the scores are printed.
//!
//! The floors keep the scores from falling. Do not read the held-out files, or tune to them.

mod case;
mod fit;
mod plain;
mod strangers;
mod twins;

use std::collections::BTreeMap;

use self::case::{Case, Verdict};
use crate::workflow::meaning::bulk::Bulk;
use crate::workflow::meaning::{Judge, shipped_probes};

#[derive(Clone, Copy, Default)]
struct Score {
    found: u32,
    false_alarms: u32,
    missed: u32,
}

#[derive(Default)]
struct Scores(BTreeMap<String, Score>);

impl Scores {
    fn of(cases: &[Case], judge: Option<&dyn Judge>) -> Self {
        cases.iter().flat_map(|case| case.verdicts(judge)).collect()
    }

    fn print(&self, title: &str) {
        println!("\n{title}");
        for (group, Score { found, false_alarms, missed }) in &self.0 {
            let (reported, real) = (found + false_alarms, found + missed);
            println!("  {group}: precision {found} of {reported}, recall {found} of {real}");
        }
    }

    /// `precision` and `recall` are the least percentages that will do.
    fn assert_reach(&self, precision: u32, recall: u32) {
        self.assert_group_reaches("all", precision, recall);
    }

    fn assert_group_reaches(&self, group: &str, precision: u32, recall: u32) {
        let Score { found, false_alarms, missed } = self.0[group];
        assert!(
            found > 0 && found * 100 >= (found + false_alarms) * precision,
            "{group}: precision is under {precision}%"
        );
        assert!(found * 100 >= (found + missed) * recall, "{group}: recall is under {recall}%");
    }
}

impl FromIterator<Verdict> for Scores {
    fn from_iter<All: IntoIterator<Item = Verdict>>(verdicts: All) -> Self {
        let mut scores = Self::default();
        for Verdict { kind, is_expected, is_found } in verdicts {
            for group in [kind, "all".into()] {
                let score = scores.0.entry(group).or_default();
                score.found += u32::from(is_expected && is_found);
                score.false_alarms += u32::from(!is_expected && is_found);
                score.missed += u32::from(is_expected && !is_found);
            }
        }
        scores
    }
}

fn by_words(file: &str) -> Scores {
    let scores = Scores::of(&Case::read(file), None);
    scores.print(&format!("{file}, by words"));
    scores
}

fn by_meaning(file: &str, every: usize) -> Scores {
    let cases = Vec::from_iter(Case::read(file).into_iter().step_by(every));
    let scores = model().settle(|judge| Scores::of(&cases, Some(judge)));
    scores.print(&format!("{file}, by meaning"));
    scores
}

/// Asserts that at most `per_thousand` pairs of unrelated texts give a match or a conflict.
fn keep_strangers_apart(file: &str, every: usize, mut bulk: Option<Bulk>, per_thousand: usize) {
    let pairs = Vec::from_iter(strangers::among(&Case::read(file)).into_iter().step_by(every));
    let (scores, method) = match &mut bulk {
        Some(bulk) => (bulk.settle(|judge| Scores::of(&pairs, Some(judge))), "meaning"),
        None => (Scores::of(&pairs, None), "words"),
    };
    let matched = scores.0["all"].false_alarms as usize;
    println!("\n{file}, by {method}: {matched} of {} unrelated pairs are taken for one thing", pairs.len());
    assert!(matched * 1000 <= pairs.len() * per_thousand);
}

fn model() -> Bulk {
    Bulk::new(shipped_probes().unwrap())
}

#[test]
fn cases_for_tuning() {
    by_words("cases-tuning").assert_reach(82, 70);
}

#[test]
fn cases_held_out() {
    by_words("cases-held-out").assert_reach(75, 59);
    keep_strangers_apart("cases-held-out", 1, None, 15);
}

#[test]
fn plans_for_tuning() {
    by_words("plans-tuning").assert_reach(74, 65);
}

#[test]
fn plans_held_out() {
    by_words("plans-held-out").assert_reach(68, 55);
}

#[test]
fn panels_held_out() {
    by_words("panels-held-out").assert_reach(79, 29);
}

/// Shows, in under a minute, that the probes still fit the questions.
#[test]
#[ignore = "needs the model; ./x test runs it"]
fn a_sample_by_meaning() {
    by_meaning("cases-tuning", 37).assert_reach(90, 80);
    by_meaning("plans-tuning", 37).assert_reach(80, 80);
    keep_strangers_apart("cases-tuning", 11, Some(model()), 15);
}

#[test]
#[ignore = "takes minutes; ./x labelled runs it"]
fn cases_held_out_by_meaning() {
    let scores = by_meaning("cases-held-out", 1);
    for group in scores.0.keys() {
        scores.assert_group_reaches(group, 90, 80);
    }
    keep_strangers_apart("cases-held-out", 1, Some(model()), 15);
}

#[test]
#[ignore = "takes minutes; ./x labelled runs it"]
fn plans_held_out_by_meaning() {
    by_meaning("plans-held-out", 1).assert_reach(86, 68);
}

#[test]
#[ignore = "takes minutes; ./x labelled runs it"]
fn panels_held_out_by_meaning() {
    by_meaning("panels-held-out", 1).assert_reach(87, 62);
}
