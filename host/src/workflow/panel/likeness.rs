//! Asks the local model which findings are one issue.

use std::collections::HashMap;

use super::company;
use super::merge::Raised;
use crate::engine::{Halt, Run};
use crate::workflow::meaning::{Judge, Method, Question, has_model, with_model};

/// Past this many, the model would get to read too few of their pairs.
const FINDINGS: usize = 120;
/// The larger model seldom overturns a screening score that is further than this from even odds.
const DOUBT: f32 = 2.0;
/// One pair in so many is read again, within these bounds. The first few cost no more time than loading the model does.
const PAIRS_TO_A_READING: usize = 6;
const FEWEST_READINGS: usize = 5;
const MOST_READINGS: usize = 24;
/// The score of two findings in the same words.
const SURE: f32 = 5.0;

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
        let (pairs, asked) = questions(raised);
        if asked.is_empty() {
            return Ok((Self::default(), Method::Meaning));
        }
        let weigh = move |judge: Option<&dyn Judge>| judge.map(|judge| scores(judge, &asked));
        let (scores, method) = with_model(run, true, weigh).await?;
        Ok((Self::among(raised, pairs.into_iter().zip(scores.unwrap_or_default())), method))
    }

    /// From the scores of pairs, each taken alone.
    pub fn among(raised: &[Raised], scores: impl Iterator<Item = ((usize, usize), f32)>) -> Self {
        let mut alone = Self::from_iter(scores);
        let asked = Vec::from_iter(alone.0.keys().copied());
        for pair in Raised::pairs(raised).filter(|pair| raised[pair.0].matches_by_words(raised[pair.1])) {
            alone.0.entry(pair).or_insert(SURE);
        }
        let score = |one, other| alone.of(one, other).unwrap_or(f32::NEG_INFINITY);
        asked.into_iter().map(|pair| (pair, company::weigh(raised, pair, score))).collect()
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

/// The screening model scores every pair, and the larger one gives a second opinion on the most doubtful.
pub fn scores(judge: &dyn Judge, asked: &[Question]) -> Vec<f32> {
    let all = Vec::from_iter(asked);
    let Some(mut scores) = judge.screen(&all) else { return judge.score(&all) };
    let mut doubtful = Vec::from_iter((0..all.len()).filter(|at| scores[*at].abs() < DOUBT));
    doubtful.sort_by(|one, other| scores[*one].abs().total_cmp(&scores[*other].abs()));
    doubtful.truncate((all.len() / PAIRS_TO_A_READING).clamp(FEWEST_READINGS, MOST_READINGS));
    for (second, at) in judge.weigh(doubtful.into_iter().map(|at| (asked[at].clone(), at)).collect()) {
        scores[at] = scores[at].midpoint(second);
    }
    scores
}

/// The pairs that words do not settle, and what to ask about each.
pub fn questions(raised: &[Raised]) -> (Vec<(usize, usize)>, Vec<Question>) {
    Raised::pairs(raised).filter_map(|pair| Some((pair, question(raised[pair.0], raised[pair.1])?))).unzip()
}

fn question(one: Raised, other: Raised) -> Option<Question> {
    let details = [one, other].map(|it| it.marked.finding.detail.as_str());
    one.fingerprints(other).and_then(|(one, other)| one.question(other, details))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workflow::meaning::Matter;

    /// Screens each question at its only sign, and reads every one as 1.
    struct Fixed {
        screens: bool,
    }

    impl Judge for Fixed {
        fn score(&self, questions: &[&Question]) -> Vec<f32> {
            vec![1.0; questions.len()]
        }

        fn screen(&self, questions: &[&Question]) -> Option<Vec<f32>> {
            self.screens.then(|| questions.iter().map(|question| question.signs[0]).collect())
        }
    }

    fn scored(screens: bool, signs: &[f64]) -> Vec<f32> {
        let asked = signs.iter().map(|sign| Question::new(Matter::SameIssue, false).amounts([*sign]));
        scores(&Fixed { screens }, &Vec::from_iter(asked))
    }

    #[test]
    fn only_the_most_doubtful_pairs_are_read_again() {
        assert_eq!(scored(true, &[-4.0, -0.5, 3.0]), [-4.0, 0.25, 3.0]);
        assert_eq!(scored(false, &[-4.0, -0.5, 3.0]), [1.0; 3]);
        assert_eq!(scored(true, &[&[-1.0], &[0.0; 5][..]].concat())[..2], [-1.0, 0.5]);
    }

    #[test]
    fn a_larger_panel_gets_more_second_readings_up_to_a_limit() {
        let read_again = |pairs| scored(true, &vec![0.0; pairs]).iter().filter(|it| **it > 0.0).count();
        assert_eq!([3, 12, 60, 400].map(read_again), [3, 5, 10, 24]);
    }
}
