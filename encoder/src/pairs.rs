//! Runs the lower layers of a DeBERTa-v3 model on pairs of texts.

use std::path::Path;

use anyhow::Result;
use ndarray::{Array1, ArrayView2, Axis, s};

use crate::attention::Distances;
use crate::batch::{Batch, in_rounds, pass};
use crate::layer::{Layer, Norm};
use crate::tensors::Tensors;
use crate::vocabulary::{Markers, Text, Tokens, Vocabulary};
use crate::{Shape, VOCABULARY_FILE, WEIGHTS_FILE};

const WIDTH: usize = 768;
const SHAPE: Shape = Shape { width: WIDTH, layers: "deberta.encoder.layer", projection: "_proj" };
const MARKERS: Markers = Markers { open: 1, pieces: 260..u32::MAX };

pub struct Encoder {
    tensors: Tensors,
    vocabulary: Vocabulary,
}

impl Encoder {
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self {
            tensors: Tensors::open(&folder.join(WEIGHTS_FILE))?,
            vocabulary: Vocabulary::read(&folder.join(VOCABULARY_FILE), MARKERS)?,
        })
    }

    /// If the two are too long together, the longer loses its end.
    pub fn tokens(&self, texts: &[Text; 2]) -> Tokens {
        self.vocabulary.pair(texts)
    }

    /// For each pair: after so many `layers`, the mean state of each text, and then of each focus.
    pub fn encode(&self, pairs: &[Tokens], layers: usize) -> Result<Vec<Vec<f32>>> {
        let tensors = &self.tensors;
        in_rounds(pairs, |pairs| {
            let norm = Norm::read(tensors, "deberta.embeddings.LayerNorm", WIDTH)?;
            let mut batches = Batch::all(pairs, |pairs| {
                let ids = pairs.iter().flat_map(|pair| pair.ids.iter().copied());
                Ok(norm.apply(tensors.rows("deberta.embeddings.word_embeddings.weight", WIDTH, ids)?))
            })?;
            let distances = Distances::read(tensors, WIDTH, pairs.iter().map(Tokens::count).max())?;
            pass(&mut batches, (0..layers).map(|at| Layer::read(tensors, &SHAPE, at, Some(&distances))))?;
            Ok(batches.iter().flat_map(Batch::each).map(|(pair, states)| means(pair, states)).collect())
        })
    }
}

fn means(pair: &Tokens, states: ArrayView2<f32>) -> Vec<f32> {
    let means = pair.spans.iter().map(|span| states.slice(s![span.clone(), ..]).mean_axis(Axis(0)));
    means.flat_map(|mean| mean.unwrap_or_else(|| Array1::zeros(WIDTH))).collect()
}
