//! Says what to check. It never says what to rely on, since finding no conflict does not prove an answer right.

use indexmap::IndexSet;

use super::{Arbitration, VerifiedPoint};
use crate::model::Trust;

const NAMED: usize = 8;

pub fn advise(found: &Arbitration, why_not_compared: Option<String>) -> String {
    let dropped = found.judge.as_ref().map_or(0, |judge| judge.dropped);
    let is_empty = [&found.disputes, &found.conflicts, &found.gaps].iter().all(|list| list.is_empty());
    let opening = match why_not_compared {
        Some(why) => Some(format!("The answers were not compared: {why}.")),
        None if is_empty && dropped > 0 => {
            Some("Nothing that the judge reported could be verified, so compare the answers yourself.".into())
        }
        None if is_empty => Some(
            "The judge reported no dispute, conflict or gap. That does not show that the answers are right."
                .into(),
        ),
        None => None,
    };
    let with_trust = |wanted: Trust| {
        Vec::from_iter(
            found.trust.iter().filter(|(_, trust)| **trust == wanted).map(|(step, _)| step.as_str()),
        )
    };
    let advice = [
        (named_in(&found.disputes), "Check what is disputed between {} against a source."),
        (
            named_in(&found.conflicts),
            "Check the figures on which {} differ; how many steps give one proves nothing.",
        ),
        (named_in(&found.gaps), "Read the gaps before you use the result; they quote {}."),
        (with_trust(Trust::Degraded), "Take more care with {}, which did not go as planned."),
        (with_trust(Trust::Missing), "No answer came from {}, so that part is not covered."),
    ];
    let given = advice.iter().filter(|(steps, _)| !steps.is_empty());
    let sentences = given.map(|(steps, advice)| advice.replace("{}", &listed(steps)));
    Vec::from_iter(opening.into_iter().chain(sentences)).join(" ")
}

fn named_in(entries: &[VerifiedPoint]) -> Vec<&str> {
    let steps: IndexSet<&str> = entries.iter().flat_map(|entry| &entry.steps).map(String::as_str).collect();
    steps.into_iter().collect()
}

fn listed(steps: &[&str]) -> String {
    match steps.len().saturating_sub(NAMED) {
        0 => crate::workflow::in_prose(steps),
        more => format!("{} and {more} more", steps[..NAMED].join(", ")),
    }
}
