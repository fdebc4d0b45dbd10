//! Scores arbitration and issue matching on `tests/labelled`. With `--nocapture`, the scores are printed.
//!
//! The floors keep the scores from falling. Do not read the held-out files, or tune to them.

use std::collections::BTreeMap;

use serde_json::{Value, from_value, json};

use super::tests::{reviewed, side_by_side, summed_up, witness};
use super::{Entry, weigh};
use crate::workflow::likeness::Fingerprint;

#[derive(Clone, Copy, Default)]
struct Score {
    found: u32,
    false_alarms: u32,
    missed: u32,
}

#[derive(Default)]
struct Scores(BTreeMap<String, Score>);

impl Scores {
    fn count(&mut self, kind: &str, is_expected: bool, is_found: bool) {
        for group in [kind, "all"] {
            let score = self.0.entry(group.into()).or_default();
            score.found += u32::from(is_expected && is_found);
            score.false_alarms += u32::from(!is_expected && is_found);
            score.missed += u32::from(is_expected && !is_found);
        }
    }

    /// `precision` and `recall` are the least percentages that will do.
    fn assert_reach(&self, precision: u32, recall: u32) {
        for (group, Score { found, false_alarms, missed }) in &self.0 {
            println!(
                "{group}: precision {found} of {}, recall {found} of {}",
                found + false_alarms,
                found + missed
            );
        }
        let Score { found, false_alarms, missed } = self.0["all"];
        assert!(found * 100 >= (found + false_alarms) * precision, "precision is under {precision}%");
        assert!(found * 100 >= (found + missed) * recall, "recall is under {recall}%");
    }
}

fn labelled(file: &str) -> Vec<Value> {
    let text =
        std::fs::read_to_string(format!("{}/../tests/labelled/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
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

fn score_cases(file: &str) -> Scores {
    let mut scores = Scores::default();
    for case in labelled(file) {
        let (is_expected, is_found) = (case["expected"] == true, is_found(&case));
        if is_expected != is_found && !file.contains("held-out") {
            println!("wrong: {}", case["id"]);
        }
        scores.count(case["kind"].as_str().unwrap(), is_expected, is_found);
    }
    scores
}

fn quotes(entry: &Entry, words: &Value) -> bool {
    let letters = |text: &str| text.replace(|letter: char| !letter.is_alphanumeric(), "");
    let words = letters(words.as_str().unwrap());
    let mut quotes = entry.quotes.iter().map(|quote| letters(&quote.text));
    quotes.any(|quote| quote.contains(&words) || (quote.len() > 8 && words.contains(&quote)))
}

/// Each entry is judged by what it quotes.
fn score_plans(file: &str) -> Scores {
    let mut scores = Scores::default();
    for plan in labelled(file) {
        let step = |id: &str, inputs: &[&str]| witness(id, inputs, plan[id].as_str().unwrap());
        let steps = [
            step("research", &[]),
            step("analyze", &["research"]),
            step("verify", &["research"]),
            step("synthesize", &["research", "analyze", "verify"]),
        ];
        let mut found = weigh(&steps, Vec::new());
        let labels = |kind: &str| plan[kind].as_array().unwrap();
        let fits = |kind: &str, entry: &Entry, label: &Value| match kind {
            "disputes" => quotes(entry, &label["claim"]) || quotes(entry, &label["objection"]),
            "conflicts" => quotes(entry, &label["research"]) && quotes(entry, &label["analyze"]),
            _ => quotes(entry, label),
        };
        // Conflicts are labelled only between the first two steps, so a corrected figure counts neither way.
        found.conflicts.retain(|entry| {
            entry.steps == ["research", "analyze"]
                || !labels("disputes").iter().any(|label| fits("disputes", entry, label))
        });
        for (kind, entries) in
            [("disputes", found.disputes), ("conflicts", found.conflicts), ("gaps", found.gaps)]
        {
            for label in labels(kind) {
                scores.count(kind, true, entries.iter().any(|entry| fits(kind, entry, label)));
            }
            for _ in entries.iter().filter(|entry| !labels(kind).iter().any(|label| fits(kind, entry, label)))
            {
                scores.count(kind, false, true);
            }
        }
    }
    scores
}

#[test]
fn cases_for_tuning() {
    score_cases("cases-tuning.jsonl").assert_reach(90, 89);
}

#[test]
fn cases_held_out() {
    score_cases("cases-held-out.jsonl").assert_reach(82, 76);
}

#[test]
fn plans_for_tuning() {
    score_plans("plans-tuning.jsonl").assert_reach(76, 71);
}

#[test]
fn plans_held_out() {
    score_plans("plans-held-out.jsonl").assert_reach(78, 68);
}
