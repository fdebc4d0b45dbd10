//! Runs the lower layers of a DeBERTa-v3 model on pairs of texts.
//!
//! General runtimes hold a whole model in memory, which for a multilingual one is over a gigabyte. This holds one layer while
//! it reads the next, and reads only the embeddings that the texts use. It is a crate of its own so that a debug build can optimise it.

mod attention;
mod layer;
mod linear;
mod probe;
mod tensors;
mod vocabulary;

use std::num::NonZero;
use std::path::Path;

use anyhow::Result;
use ndarray::{Array1, Array2, Axis, s};
use rayon::prelude::*;

use self::layer::{Layer, Norm};
pub use self::probe::{Evidence, Example, Probe};
use self::tensors::Tensors;
use self::vocabulary::Vocabulary;
pub use self::vocabulary::{Text, Tokens};

pub const WEIGHTS_FILE: &str = "model.safetensors";
pub const VOCABULARY_FILE: &str = "tokenizer.json";
/// The numbers in one token's state.
const WIDTH: usize = 768;

/// The tokens that are held at once, and those of them that one thread works on at once.
const ROUND: usize = 4096;
const BATCH: usize = 320;
/// The person's browser needs the other cores.
const THREADS: usize = 4;

pub struct Encoder {
    tensors: Tensors,
    vocabulary: Vocabulary,
}

/// Pairs whose tokens' states are the rows of one matrix.
struct Batch<'a> {
    pairs: &'a [Tokens],
    states: Array2<f32>,
}

impl Encoder {
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self {
            tensors: Tensors::open(&folder.join(WEIGHTS_FILE))?,
            vocabulary: Vocabulary::read(&folder.join(VOCABULARY_FILE))?,
        })
    }

    /// If the two are too long together, the longer loses its end.
    pub fn tokens(&self, texts: &[Text; 2]) -> Tokens {
        self.vocabulary.pair(texts)
    }

    /// For each pair: after so many `layers`, the mean state of each text, and then of each focus.
    pub fn encode(&self, pairs: &[Tokens], layers: usize) -> Result<Vec<Vec<f32>>> {
        // Not the global pool, where plugins are compiled.
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(THREADS);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let mut encoded = Vec::with_capacity(pairs.len());
        for round in cut(pairs, ROUND) {
            encoded.extend(pool.install(|| self.encode_round(round, layers))?);
        }
        Ok(encoded)
    }

    fn encode_round(&self, pairs: &[Tokens], layers: usize) -> Result<Vec<Vec<f32>>> {
        let norm = Norm::read(&self.tensors, "deberta.embeddings.LayerNorm")?;
        let batches = cut(pairs, BATCH).map(|pairs| {
            let ids = pairs.iter().flat_map(|pair| pair.ids.iter().copied());
            let words = self.tensors.rows("deberta.embeddings.word_embeddings.weight", ids)?;
            Ok(Batch { pairs, states: norm.apply(words) })
        });
        let mut batches = batches.collect::<Result<Vec<_>>>()?;
        let distances = attention::Distances::read(&self.tensors, pairs.iter().map(Tokens::count).max())?;

        let mut unread = (0..layers).map(|number| Layer::read(&self.tensors, number, &distances));
        let mut next = unread.next();
        while let Some(layer) = next.transpose()? {
            let apply = || batches.par_iter_mut().for_each(|batch| batch.states = layer.apply(batch));
            (next, ()) = rayon::join(|| unread.next(), apply);
        }
        Ok(batches.iter().flat_map(Batch::means).collect())
    }
}

impl Batch<'_> {
    fn means(&self) -> impl Iterator<Item = Vec<f32>> {
        self.pairs.iter().scan(0, |start, pair| {
            let states = self.states.slice(s![*start..*start + pair.count(), ..]);
            *start += pair.count();
            let means = pair.spans.iter().map(|span| states.slice(s![span.clone(), ..]).mean_axis(Axis(0)));
            Some(means.flat_map(|mean| mean.unwrap_or_else(|| Array1::zeros(WIDTH))).collect())
        })
    }
}

/// Runs of pairs that hold at most `most` tokens, or one pair.
fn cut(mut pairs: &[Tokens], most: usize) -> impl Iterator<Item = &[Tokens]> {
    std::iter::from_fn(move || {
        let mut held = pairs.first()?.count();
        let fitting = pairs[1..].iter().take_while(|pair| {
            held += pair.count();
            held <= most
        });
        pairs.split_off(..fitting.count() + 1)
    })
}
