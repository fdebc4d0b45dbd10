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
        let asked = questions(raised);
        if asked.is_empty() {
            return Ok((Self::default(), Method::Meaning));
        }
        with_model(run, true, move |judge| Self::weigh(judge, asked.clone())).await
    }

    pub fn weigh(judge: Option<&dyn Judge>, asked: Vec<(Question, (usize, usize))>) -> Self {
        let scored = judge.map(|judge| judge.weigh(asked)).into_iter().flatten();
        scored.map(|(score, pair)| (pair, score)).collect()
    }

    pub fn of(&self, one: usize, other: usize) -> Option<f32> {
        self.0.get(&(one.min(other), one.max(other))).copied()
    }
}

impl FromIterator<((usize, usize), f32)> for Likeness {
    fn from_iter<All: IntoIterator<Item = ((usize, usize), f32)>>(scores: All) -> Self {
        Self(scores.into_iter().collect())
    }
}

pub fn questions(raised: &[Raised]) -> Vec<(Question, (usize, usize))> {
    Raised::pairs(raised).filter_map(|pair| Some((question(raised[pair.0], raised[pair.1])?, pair))).collect()
}

fn question(one: Raised, other: Raised) -> Option<Question> {
    let details = [one, other].map(|it| it.marked.finding.detail.as_str());
    one.marked.fingerprint.as_ref()?.question(other.marked.fingerprint.as_ref()?, details)
}
