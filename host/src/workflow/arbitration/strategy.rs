//! Says what to rely on and what to check.

use std::collections::BTreeSet;

use super::{Arbitration, Entry, Witness};
use crate::model::Trust;

const NAMED: usize = 8;

pub fn advise(found: &Arbitration, witnesses: &[Witness]) -> String {
    let steps = |keep: &dyn Fn(&Witness) -> bool| -> Vec<&str> {
        witnesses.iter().filter(|witness| keep(witness)).map(|witness| witness.id.as_str()).collect()
    };
    let [full, degraded, missing] =
        [Trust::Full, Trust::Degraded, Trust::Missing].map(|trust| steps(&|witness| witness.trust == trust));
    if full.is_empty() && degraded.is_empty() {
        return "No step gave an answer, so there is nothing to rely on.".into();
    }
    let disputed = named_in(&found.disputes, |steps| steps.get(..1));
    let conflicting = named_in(&found.conflicts, |steps| Some(steps));
    let incomplete = named_in(&found.gaps, |steps| steps.last().map(std::slice::from_ref));
    let in_question: BTreeSet<&str> =
        [&disputed, &conflicting, &incomplete].into_iter().flatten().copied().collect();
    let sound: Vec<&str> = full.into_iter().filter(|step| !in_question.contains(step)).collect();
    let advice = [
        (sound, "Rely most on {}, where nothing was found to disagree."),
        (disputed, "Check the disputed claims of {} against a source before using them."),
        (conflicting, "Check the figures on which {} differ; how many steps give one proves nothing."),
        (incomplete, "Do not read {} alone: it leaves out what is listed under gaps."),
        (degraded, "Take more care with {}: see the step for the fallback, repair or missing input."),
        (missing, "No answer came from {}, so that part is not covered."),
    ];
    let given = advice.iter().filter(|(steps, _)| !steps.is_empty());
    let mut sentences: Vec<String> =
        given.map(|(steps, advice)| advice.replace("{}", &listed(steps))).collect();
    if steps(&|witness| witness.reviewing && witness.trust != Trust::Missing).is_empty() {
        sentences.push("No reviewing step checked these answers.".into());
    }
    sentences.join(" ")
}

fn named_in(entries: &[Entry], pick: fn(&[String]) -> Option<&[String]>) -> Vec<&str> {
    let steps = entries.iter().filter_map(|entry| pick(&entry.steps)).flatten();
    steps.map(String::as_str).collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

fn listed(steps: &[&str]) -> String {
    match steps {
        [] => String::new(),
        [only] => (*only).into(),
        _ if steps.len() > NAMED => format!("{} and {} more", steps[..NAMED].join(", "), steps.len() - NAMED),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}
