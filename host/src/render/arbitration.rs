//! What is disputed among a plan's answers.

use super::{bullets, judge, paragraphs};
use crate::model::RunView;
use crate::workflow::arbitration::Arbitration;

pub fn section(run: &RunView) -> String {
    let found: Arbitration = serde_json::from_value(run.result.clone()).unwrap_or_default();
    if found.strategy.is_empty() || found.trust.len() == 1 {
        return String::new();
    }
    let lists = [("Dispute", &found.disputes), ("Conflict", &found.conflicts), ("Gap", &found.gaps)];
    let entries = (lists.iter()).flat_map(|(kind, entries)| {
        entries.iter().map(move |entry| format!("{kind}: {}", judge::entry(entry)))
    });
    let limits = found.limits.iter().map(|limit| format!("Limit: {limit}"));
    let list = bullets(entries.chain(limits));
    paragraphs(["## Arbitration", &found.strategy, &list, &judge::credit(run, "Judge", found.judge.as_ref())])
}
