//! Arbitration and issue matching, on what the built-in roles extract. With `--nocapture`, the scores are printed.

use std::collections::BTreeMap;

use serde_json::{Value, from_value, json};

use super::*;
use crate::workflow::likeness::Fingerprint;

fn witness(id: &str, depends_on: &[&str], answer: &str) -> Witness {
    Witness {
        id: id.into(),
        depends_on: depends_on.iter().map(|step| step.to_string()).collect(),
        trust: Trust::Full,
        reviewing: id == "review",
        claims: Some(from_value(json!(role_kit::claims::extract(answer))).unwrap()),
    }
}

fn reviewed(first: &str, review: &str) -> Arbitration {
    weigh(&[witness("first", &[], first), witness("review", &["first"], review)], Vec::new())
}

fn side_by_side(first: &str, second: &str) -> Arbitration {
    weigh(&[witness("first", &[], first), witness("second", &[], second)], Vec::new())
}

fn summed_up(first: &str, review: &str, last: &str) -> Arbitration {
    let steps = [
        witness("first", &[], first),
        witness("review", &["first"], review),
        witness("last", &["review"], last),
    ];
    weigh(&steps, Vec::new())
}

fn is_found(case: &Value) -> bool {
    let text = |key: &str| case[key].as_str().unwrap_or_default();
    let finding = |key: &str| -> Fingerprint {
        let [location, detail] = ["location", "detail"].map(|part| case[key][part].as_str().unwrap());
        from_value(json!(role_kit::issue::fingerprint(location, detail))).unwrap()
    };
    match text("kind") {
        "dispute" => !reviewed(text("first"), text("review")).disputes.is_empty(),
        "conflict" => !side_by_side(text("first"), text("second")).conflicts.is_empty(),
        "gap" => !summed_up(text("first"), text("review"), text("last")).gaps.is_empty(),
        _ => finding("first").matches(&finding("second")),
    }
}

#[derive(Debug, Default)]
struct Score {
    found: u32,
    false_alarms: u32,
    missed: u32,
    rightly_quiet: u32,
}

/// `precision` and `recall` are the least percentages that will do.
fn assert_scores(cases: &str, precision: u32, recall: u32) {
    let mut scores = BTreeMap::<String, Score>::new();
    for line in cases.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let outcome = (case["expected"] == true, is_found(&case));
        if outcome.0 != outcome.1 {
            println!("wrong: {}", case["id"]);
        }
        for group in [case["kind"].as_str().unwrap(), "all"] {
            let score = scores.entry(group.into()).or_default();
            *match outcome {
                (true, true) => &mut score.found,
                (false, true) => &mut score.false_alarms,
                (true, false) => &mut score.missed,
                (false, false) => &mut score.rightly_quiet,
            } += 1;
        }
    }
    scores.iter().for_each(|(group, score)| println!("{group}: {score:?}"));
    let Score { found, false_alarms, missed, .. } = scores["all"];
    assert!(found * 100 >= (found + false_alarms) * precision, "precision is under {precision}%");
    assert!(found * 100 >= (found + missed) * recall, "recall is under {recall}%");
}

#[test]
fn labelled_cases_for_tuning() {
    assert_scores(include_str!("../../../../tests/labelled/tuning.jsonl"), 90, 80);
}

#[test]
fn labelled_cases_held_out() {
    assert_scores(include_str!("../../../../tests/labelled/held-out.jsonl"), 90, 80);
}

/// These were written once the word lists were fixed. Their recall is far lower, and the floor only keeps it from falling.
#[test]
fn labelled_cases_written_later() {
    assert_scores(include_str!("../../../../tests/labelled/later.jsonl"), 90, 55);
}

#[test]
fn a_dispute_quotes_the_claim_that_it_is_aimed_at() {
    let found = reviewed("1. Owls hunt at night.\n2. Bats are blind.", "The second point is wrong.");
    let quotes: Vec<_> = found.disputes[0].quotes.iter().map(|quote| (&*quote.step, &*quote.text)).collect();
    assert_eq!(quotes, [("first", "Bats are blind."), ("review", "The second point is wrong.")]);
    assert!(found.strategy.contains("disputed claims of first"), "{}", found.strategy);
}

#[test]
fn two_against_one_is_still_a_conflict() {
    let [short, long] = ["The tunnel is 1.5 km long.", "The tunnel is 4 km long."];
    let found =
        weigh(&[witness("a", &[], short), witness("b", &[], short), witness("c", &[], long)], Vec::new());
    assert_eq!(found.conflicts.len(), 1);
    assert_eq!(found.conflicts[0].detail, "a gives 1.5 km, and c gives 4 km");
}

#[test]
fn gaps_are_not_guessed_across_languages() {
    let found = summed_up("Warning: the valve leaks under pressure.", "", "阀门在高压下会泄漏。");
    assert!(found.gaps.is_empty());
    assert!(found.limits[0].contains("different languages"));
}
