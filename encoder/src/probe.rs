//! A logistic regression over what the model made of some texts.

use ndarray::{Array1, Array2, ArrayView1, Axis, s};
use serde::{Deserialize, Serialize};

/// How hard the signs' weights are pulled towards zero.
const SIGN_PENALTY: f32 = 1.0;
const ROUNDS: usize = 400;

/// Scores are log-odds: above zero, yes is likelier than no.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Probe {
    pub bias: f32,
    pub signs: Vec<f32>,
    /// In units of `step`, to keep the file short.
    states: Vec<i8>,
    step: f32,
    /// Another that must say yes too, where one line cannot part the yeses from every sort of no.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guard: Option<Box<Probe>>,
}

#[derive(Clone, Debug)]
pub struct Evidence {
    /// What the caller knows besides.
    pub signs: Vec<f32>,
    pub states: Vec<f32>,
}

/// Evidence on several questions, and whether the answer to any of them is yes.
#[derive(Clone, Debug)]
pub struct Example {
    pub evidence: Vec<Evidence>,
    pub any: bool,
}

impl Probe {
    /// None if it was fitted on evidence of another shape.
    pub fn score(&self, evidence: &Evidence) -> Option<f32> {
        let Evidence { signs, states } = evidence;
        let by_states = self.states.iter().zip(states).map(|(weight, state)| f32::from(*weight) * state);
        let own = (signs.len() == self.signs.len() && states.len() == self.states.len())
            .then(|| self.by_signs(signs) + self.step * by_states.sum::<f32>())?;
        self.guard.as_ref().map_or(Some(own), |guard| Some(guard.score(evidence)?.min(own)))
    }

    /// Ranks questions before the model has read them.
    pub fn prior(&self, signs: &[f32]) -> f32 {
        self.by_signs(signs) + self.guard.as_ref().map_or(0.0, |guard| guard.prior(signs))
    }

    fn by_signs(&self, signs: &[f32]) -> f32 {
        self.bias + self.signs.iter().zip(signs).map(|(weight, sign)| weight * sign).sum::<f32>()
    }

    /// None without evidence, or if it is not all of one shape. `penalty` pulls the states' weights towards zero.
    pub fn fit(examples: &[&Example], penalty: f32) -> Option<Self> {
        let all: Vec<&Evidence> = examples.iter().flat_map(|example| &example.evidence).collect();
        let (signs, states) = (all.first()?.signs.len(), all[0].states.len());
        let numbers = all.iter().flat_map(|it| it.signs.iter().chain(&it.states).copied()).collect();
        let mut rows = Array2::from_shape_vec((all.len(), signs + states), numbers).ok()?;
        let centre = rows.mean_axis(Axis(0))?;
        let mut scale = rows.std_axis(Axis(0), 0.0).mapv(|spread| (spread + 1e-6) * penalty.sqrt());
        scale.slice_mut(s![..signs]).fill(SIGN_PENALTY.sqrt());
        rows -= &centre;
        rows /= &scale;

        let (weights, bias) = descend(&rows, examples);
        let weights = weights / scale;
        let step = weights.slice(s![signs..]).fold(f32::MIN_POSITIVE, |most, it| most.max(it.abs())) / 127.0;
        let states = weights.iter().skip(signs).map(|weight| (weight / step).round() as i8).collect();
        let mut probe =
            Self { bias: 0.0, signs: weights.slice(s![..signs]).to_vec(), states, step, guard: None };
        let centre = centre.to_vec();
        let centre = Evidence { signs: centre[..signs].into(), states: centre[signs..].into() };
        probe.bias = bias - probe.score(&centre)?;
        Some(probe)
    }
}

/// Adam, on the loss plus half the weights' squares.
fn descend(rows: &Array2<f32>, examples: &[&Example]) -> (Array1<f32>, f32) {
    let width = rows.ncols();
    let [mut weights, mut speed, mut size] = [(); 3].map(|()| Array1::<f32>::zeros(width + 1));
    for round in 0..ROUNDS {
        let scores = rows.dot(&weights.slice(s![..width])) + weights[width];
        let mut slope = weights.clone();
        let errors = errors(scores.view(), examples);
        slope[width] = errors.iter().sum();
        for (row, error) in rows.rows().into_iter().zip(errors) {
            slope.slice_mut(s![..width]).scaled_add(error, &row);
        }
        speed = speed * 0.9 + &slope * 0.1;
        size = size * 0.95 + slope.pow2() * 0.05;
        let pace = 0.05 * (1.0 - round as f32 / ROUNDS as f32);
        weights.scaled_add(-pace, &(&speed / (size.sqrt() + 1e-6)));
    }
    (weights.slice(s![..width]).to_owned(), weights[width])
}

/// The slope of the loss by each score. An example's odds are the sum of its questions' odds.
fn errors(scores: ArrayView1<f32>, examples: &[&Example]) -> Vec<f32> {
    let mut errors = Vec::with_capacity(scores.len());
    for example in examples {
        let own = scores.slice(s![errors.len()..errors.len() + example.evidence.len()]);
        let odds = own.mapv(|score| score.clamp(-30.0, 30.0).exp());
        let total = odds.sum();
        let error = total / (1.0 + total) - f32::from(example.any);
        errors.extend(odds.iter().map(|odds| error * odds / total));
    }
    errors
}

#[test]
fn it_learns_which_question_of_an_example_was_the_yes() {
    let evidence = |state: f32| Evidence { signs: vec![1.0], states: [state, 7.0].repeat(16) };
    let examples = [true, false]
        .map(|any| Example { evidence: vec![evidence(10.0), evidence(if any { 12.0 } else { 10.1 })], any });
    let probe = Probe::fit(&Vec::from_iter(examples.iter().cycle().take(1000)), 200.0).unwrap();
    assert!(probe.score(&evidence(12.0)).unwrap() > 1.0 && probe.score(&evidence(10.0)).unwrap() < -1.0);
    assert_eq!(probe.score(&Evidence { signs: vec![], ..evidence(12.0) }), None);
}

#[test]
fn a_guard_can_lower_a_score_and_never_raise_it() {
    let probe = |weight, guard| Probe { bias: 0.0, signs: vec![weight], states: vec![], step: 1.0, guard };
    let guarded = probe(1.0, Some(Box::new(probe(-2.0, None))));
    let scores = [1.0, -1.0].map(|sign| guarded.score(&Evidence { signs: vec![sign], states: vec![] }));
    assert_eq!(scores, [Some(-2.0), Some(-1.0)]);
}
