//! A whole labelled panel, merged as in a run.

use serde_json::{Value, from_value, json};

pub use super::likeness::scores;
use super::likeness::{Likeness, questions};
use super::merge::{Marked, Merge, Raised};
use crate::workflow::meaning::Judge;

pub struct Panel(Vec<Labelled>);

struct Labelled {
    perspective: String,
    marked: Marked,
    issue: Value,
}

/// Two findings of different perspectives.
pub struct Pair {
    pub findings: [Value; 2],
    pub is_one_issue: bool,
    pub is_merged: bool,
}

impl Panel {
    pub fn new(reviews: &Value) -> Self {
        let all = reviews.as_object().unwrap().iter().flat_map(|(perspective, findings)| {
            findings.as_array().unwrap().iter().map(|finding| {
                let [location, detail] = ["location", "detail"].map(|key| finding[key].as_str().unwrap());
                let fingerprint = role_kit::issue::fingerprint(location, detail);
                let marked = json!({ "severity": "risk", "location": location, "detail": detail, "fingerprint": fingerprint });
                Labelled {
                    perspective: perspective.clone(),
                    marked: from_value(marked).unwrap(),
                    issue: finding["issue"].clone(),
                }
            })
        });
        Self(all.collect())
    }

    pub fn pairs(&self, judge: Option<&dyn Judge>) -> Vec<Pair> {
        let raised = Vec::from_iter(
            self.0.iter().map(|it| Raised { perspective: &it.perspective, marked: &it.marked }),
        );
        let (pairs, asked) = questions(&raised);
        let scores = judge.map(|judge| scores(judge, &asked)).unwrap_or_default();
        let merge = Merge::new(&raised, Likeness::among(&raised, pairs.into_iter().zip(scores)));
        let pair = |(one, other): (usize, usize)| Pair {
            findings: [one, other].map(|at| json!(self.0[at].marked.finding)),
            is_one_issue: self.0[one].issue == self.0[other].issue,
            is_merged: merge.are_one(one, other),
        };
        Raised::pairs(&raised).map(pair).collect()
    }
}
