//! Asks the local model which findings are one issue.

use std::collections::HashMap;

use super::merge::Raised;
use crate::engine::{Halt, Run};
use crate::workflow::meaning::{Judge, Method, Question, has_model, with_model};

/// Past this many, the model would get to read too few of their pairs.
const FINDINGS: usize = 120;

/// For two findings that may be in one place, the log-odds that they are one issue. Empty without the model.
#[derive(Default)]
pub struct Likeness(HashMap<(usize, usize), f32>);

impl Likeness {
    pub async fn judge(run: &Run, raised: &[Raised<'_>]) -> Result<(Self, Method), Halt> {
        if !has_model(run) {
            return Ok(Default::default());
        }
        if raised.len() > FINDINGS {
            run.warn("there are too many findings for the local model, so words alone were compared");
            return Ok(Default::default());
        }
        let pairs = (0..raised.len()).flat_map(|later| (0..later).map(move |one| (one, later)));
        let asked: Vec<_> =
            pairs.filter_map(|pair| Some((question(raised[pair.0], raised[pair.1])?, pair))).collect();
        if asked.is_empty() {
            return Ok((Self::default(), Method::Meaning));
        }
        let weighing = move |judge: Option<&dyn Judge>| {
            let scored = judge.into_iter().flat_map(|judge| judge.weigh(asked.clone()));
            Self(scored.map(|(score, pair)| (pair, score)).collect())
        };
        with_model(run, true, weighing).await
    }

    pub fn of(&self, one: usize, other: usize) -> Option<f32> {
        self.0.get(&(one.min(other), one.max(other))).copied()
    }
}

fn question(one: Raised, other: Raised) -> Option<Question> {
    let details = [one, other].map(|it| it.marked.finding.detail.as_str());
    let theirs = other.marked.fingerprint.as_ref().filter(|_| one.perspective != other.perspective)?;
    one.marked.fingerprint.as_ref()?.question(theirs, details)
}
