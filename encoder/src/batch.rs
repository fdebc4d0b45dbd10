//! Takes texts through a model's layers, several at a time and on several threads.

use std::num::NonZero;

use anyhow::Result;
use ndarray::{Array2, ArrayView2, s};
use rayon::prelude::*;

use crate::layer::Layer;
use crate::vocabulary::Tokens;

/// The tokens that are held at once, and the most of them that one thread works on at once.
const ROUND: usize = 4096;
const BATCH: usize = 320;
/// The person's browser needs the other cores.
const THREADS: usize = 4;

/// Texts whose tokens' states are the rows of one matrix.
pub struct Batch<'a> {
    pub texts: &'a [Tokens],
    pub states: Array2<f32>,
}

impl<'a> Batch<'a> {
    /// `embed` gives the first states of some texts.
    pub fn all(texts: &'a [Tokens], embed: impl Fn(&[Tokens]) -> Result<Array2<f32>>) -> Result<Vec<Self>> {
        let for_each_thread = texts.iter().map(Tokens::count).sum::<usize>() / rayon::current_num_threads();
        cut(texts, for_each_thread.min(BATCH))
            .map(|texts| Ok(Self { texts, states: embed(texts)? }))
            .collect()
    }

    /// Each text, with its tokens' states.
    pub fn each(&self) -> impl Iterator<Item = (&Tokens, ArrayView2<'_, f32>)> {
        self.texts.iter().scan(0, |end, text| {
            *end += text.count();
            Some((text, self.states.slice(s![*end - text.count()..*end, ..])))
        })
    }
}

/// Reads each layer while the one before it is applied.
pub fn pass<'a>(
    batches: &mut [Batch],
    mut unread: impl Iterator<Item = Result<Layer<'a>>> + Send,
) -> Result<()> {
    let mut next = unread.next();
    while let Some(layer) = next.transpose()? {
        let apply = || batches.par_iter_mut().for_each(|batch| batch.states = layer.apply(batch));
        (next, ()) = rayon::join(|| unread.next(), apply);
    }
    Ok(())
}

/// Gives `work` as many of `texts` at a time as may be held.
pub fn in_rounds<T: Send>(
    texts: &[Tokens],
    work: impl Fn(&[Tokens]) -> Result<Vec<T>> + Sync,
) -> Result<Vec<T>> {
    // Not the global pool, where plugins are compiled.
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(THREADS);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let mut done = Vec::with_capacity(texts.len());
    for round in cut(texts, ROUND) {
        done.extend(pool.install(|| work(round))?);
    }
    Ok(done)
}

/// Runs of texts that hold at most `most` tokens, or one text.
fn cut(mut texts: &[Tokens], most: usize) -> impl Iterator<Item = &[Tokens]> {
    std::iter::from_fn(move || {
        let mut held = texts.first()?.count();
        let fitting = texts[1..].iter().take_while(|text| {
            held += text.count();
            held <= most
        });
        texts.split_off(..fitting.count() + 1)
    })
}
