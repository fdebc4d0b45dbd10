//! The chair sees the reviews unnamed and shuffled, and what it says is checked before it is used.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::{Value, json};

use super::merge::{AttributedFinding, Merge};
use super::result::ChairUse;
use crate::engine::{Run, RunError, StepSpec};
use crate::workflow::judge::{shuffle_key, shuffle_seed};

pub const STEP: &str = "chair";

/// What the chair's role parsed. It has already checked the summary against the findings.
#[derive(Deserialize)]
struct PanelChairReply {
    summary: Option<String>,
    summary_fault: Option<String>,
    #[serde(default)]
    groups: Vec<Vec<String>>,
}

/// `answered` and `all_named` are as for [`StepSpec::judging`].
pub fn step(reviews: &str, answered: Vec<String>, all_named: bool) -> StepSpec {
    StepSpec::new(STEP, reviews).role("panel_chair").judging(answered, all_named)
}

#[derive(Default)]
pub struct Advice {
    pub usage: ChairUse,
    pub summary: Option<String>,
    /// What was not used, and why.
    pub notes: Vec<String>,
}

/// Adds the chair's matches to `merge`.
pub async fn consult(
    run: &Run,
    raised: &[AttributedFinding<'_>],
    merge: &mut Merge<'_>,
    answered: Vec<String>,
    all_named: bool,
) -> Result<Advice, RunError> {
    let (reviews, ids) = unnamed(raised, shuffle_seed(run));
    let perspectives: indexmap::IndexSet<&str> = raised.iter().map(|finding| finding.perspective).collect();
    let result =
        run.step(step(&format!("{reviews:#}"), answered, all_named).depends_on(perspectives)).await?;
    let Ok(ruling) = PanelChairReply::deserialize(&result.parsed) else {
        let reason = result.reason.as_deref().unwrap_or("its reply could not be read");
        let notes =
            vec![format!("the chair failed ({reason}), so findings were matched by their wording alone")];
        return Ok(Advice { usage: ChairUse::Failed, summary: None, notes });
    };
    let mut refused = 0;
    for group in ruling.groups.iter().take(raised.len()) {
        let known = Vec::from_iter(group.iter().take(raised.len()).filter_map(|id| ids.get(id)));
        let joined = known.iter().skip(1).filter(|other| merge.join(*known[0], ***other)).count();
        refused += group.len().saturating_sub(joined + 1);
    }
    let mut notes = Vec::new();
    if refused > 0 {
        notes.push(format!(
            "{refused} of the chair's matches named no finding, or two of one perspective, and were not used"
        ));
    }
    if let Some(fault) = &ruling.summary_fault {
        notes.push(format!("the chair's summary was not used: {fault}"));
    }
    let usage = if notes.is_empty() { ChairUse::Used } else { ChairUse::PartlyUsed };
    Ok(Advice { usage, summary: ruling.summary, notes })
}

/// The reviews as the chair sees them, and the finding that each id stands for.
fn unnamed(raised: &[AttributedFinding], seed: &[u8]) -> (Value, HashMap<String, usize>) {
    let mut shuffled = BTreeMap::<_, Vec<usize>>::new();
    for (finding, AttributedFinding { perspective, .. }) in raised.iter().enumerate() {
        shuffled.entry(shuffle_key(seed, perspective)).or_default().push(finding);
    }
    let mut ids = HashMap::new();
    let mut entry = |finding: usize| {
        let id = format!("F{}", ids.len() + 1);
        ids.insert(id.clone(), finding);
        let said = raised[finding].finding;
        json!({ "id": id, "severity": said.severity, "location": said.location, "detail": said.detail })
    };
    let reviews: Vec<Value> =
        shuffled.into_values().map(|review| review.into_iter().map(&mut entry).collect()).collect();
    (reviews.into(), ids)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn each_review_comes_first_in_some_run_and_none_is_named() {
        let finding = serde_json::from_value(json!({ "severity": "risk", "detail": "x" })).unwrap();
        let raised = ["north", "south", "east"]
            .map(|perspective| AttributedFinding { perspective, finding: &finding });
        let firsts: HashSet<usize> = (0..30).map(|seed| unnamed(&raised, &[seed]).1["F1"]).collect();
        assert_eq!(firsts.len(), 3);
        assert!(!unnamed(&raised, b"run").0.to_string().contains("north"));
    }
}
