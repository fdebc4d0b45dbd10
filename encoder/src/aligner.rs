//! Runs a small XLM-RoBERTa embedding model on each text once, and then compares any two of them token by token.

use std::path::Path;

use anyhow::Result;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::batch::{Batch, in_rounds, pass};
use crate::layer::{Layer, Norm};
use crate::probe::Evidence;
use crate::tensors::Tensors;
use crate::vocabulary::{Markers, Tokens, Vocabulary};
use crate::{Shape, VOCABULARY_FILE, WEIGHTS_FILE};

const WIDTH: usize = 384;
const SHAPE: Shape = Shape { width: WIDTH, layers: "encoder.layer", projection: "" };
const MARKERS: Markers = Markers { open: 0, pieces: 4..250_001 };
const FIRST_POSITION: usize = 2;
const TEXT_TOKENS: usize = 126;
/// Above the middle layer, every token comes to stand for the whole text.
const WORD_LAYERS: usize = 3;
const LAYERS: usize = 6;
/// The cosines around which tokens are counted. A word put another way is about half like its counterpart.
const DEGREES: [f32; 7] = [0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 1.0];
const DEGREE_SPREAD: f32 = 0.02;
/// Makes a probe's signs differ by about one.
const SIGN_SCALE: f32 = 5.0;

pub struct Aligner {
    tensors: Tensors,
    vocabulary: Vocabulary,
}

/// What the model made of one text. Each vector has a length of one.
pub struct Reading {
    tokens: Array2<f32>,
    whole: Array1<f32>,
}

impl Aligner {
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self {
            tensors: Tensors::open(&folder.join(WEIGHTS_FILE))?,
            vocabulary: Vocabulary::read(&folder.join(VOCABULARY_FILE), MARKERS)?,
        })
    }

    /// A long text loses its end.
    pub fn read(&self, texts: &[&str]) -> Result<Vec<Reading>> {
        let texts = Vec::from_iter(texts.iter().map(|text| self.vocabulary.single(text, TEXT_TOKENS)));
        let layer = |at| Layer::read(&self.tensors, &SHAPE, at, None);
        in_rounds(&texts, |texts| {
            let mut batches = Batch::all(texts, |texts| self.embed(texts))?;
            pass(&mut batches, (0..WORD_LAYERS).map(layer))?;
            let each = batches.iter().flat_map(Batch::each);
            let unmarked = each.map(|(text, states)| directions(states.slice(s![1..text.count() - 1, ..])));
            let tokens = Vec::from_iter(unmarked);
            pass(&mut batches, (WORD_LAYERS..LAYERS).map(layer))?;
            let each = batches.iter().flat_map(Batch::each);
            let wholes = each.map(|(_, states)| directions(states.slice(s![..1, ..])).remove_axis(Axis(0)));
            Ok(tokens.into_iter().zip(wholes).map(|(tokens, whole)| Reading { tokens, whole }).collect())
        })
    }

    fn embed(&self, texts: &[Tokens]) -> Result<Array2<f32>> {
        let rows = |table, wanted: Vec<usize>| {
            self.tensors.rows(&format!("embeddings.{table}_embeddings.weight"), WIDTH, wanted.into_iter())
        };
        let words = rows("word", texts.iter().flat_map(|text| text.ids.iter().copied()).collect())?;
        let positions = texts.iter().flat_map(|text| FIRST_POSITION..FIRST_POSITION + text.count());
        let states = words + rows("position", positions.collect())? + rows("token_type", vec![0])?;
        Ok(Norm::read(&self.tensors, "embeddings.LayerNorm", WIDTH)?.apply(states))
    }
}

fn directions(states: ArrayView2<f32>) -> Array2<f32> {
    let lengths = states.pow2().sum_axis(Axis(1)).sqrt() + f32::MIN_POSITIVE;
    &states / &lengths.insert_axis(Axis(1))
}

impl Reading {
    /// The same in either order. Its signs say how closely the tokens of each are matched in the other, and its states
    /// say what is left unmatched, and what is shared.
    pub fn beside(&self, other: &Self) -> Evidence {
        let cosines = self.tokens.dot(&other.tokens.t());
        let [mut unmatched, mut shared] = [(); 2].map(|()| Array1::<f32>::zeros(WIDTH));
        let [one, two] = [(self, Axis(1)), (other, Axis(0))].map(|(text, across)| {
            let best = cosines.fold_axis(across, -1.0_f32, |best, cosine| best.max(*cosine));
            let share = 1.0 / best.len().max(1) as f32;
            for (token, best) in text.tokens.rows().into_iter().zip(&best) {
                unmatched.scaled_add((1.0 - best) * share, &token);
                shared.scaled_add(best * best * share, &token);
            }
            let counts = DEGREES.map(|degree| ((&best - degree).pow2() / -DEGREE_SPREAD).exp().sum());
            Vec::from_iter([best.sum()].into_iter().chain(counts).map(|total| total * share))
        });
        let ranges = one.into_iter().zip(two).flat_map(|(one, two)| [one.min(two), one.max(two)]);
        let signs = ranges.chain([2.0 * self.whole.dot(&other.whole)]).map(|sign| sign * SIGN_SCALE);
        Evidence { signs: signs.collect(), states: unmatched.into_iter().chain(shared).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each token points along an axis of its own.
    fn reading(axes: &[usize]) -> Reading {
        let tokens = Array2::eye(WIDTH).select(Axis(0), axes);
        Reading { tokens, whole: Array1::zeros(WIDTH) }
    }

    #[test]
    fn what_two_texts_share_is_told_from_what_they_do_not_in_either_order() {
        let (one, other) = (reading(&[0, 1]), reading(&[0]));
        let Evidence { signs, states } = one.beside(&other);
        assert_eq!(signs[..2], [0.5 * SIGN_SCALE, SIGN_SCALE]);
        assert_eq!([&states[..2], &states[WIDTH..WIDTH + 2]], [[0.0, 0.5], [1.5, 0.0]]);
        let reversed = other.beside(&one);
        assert_eq!((reversed.signs, reversed.states), (signs, states));
    }

    #[test]
    fn an_empty_text_gives_numbers() {
        let Evidence { signs, states } = reading(&[]).beside(&reading(&[3]));
        assert!(signs.iter().chain(&states).all(|it| it.is_finite()));
    }
}
