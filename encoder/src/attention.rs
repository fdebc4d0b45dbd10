//! Disentangled attention: a token attends to another by what both are, and by how far apart they stand.

use anyhow::Result;
use ndarray::{Array2, ArrayViewMut1, s};

use crate::layer::Norm;
use crate::linear::Linear;
use crate::tensors::Tensors;
use crate::{Batch, WIDTH};

const HEAD_WIDTH: usize = 64;
/// The embeddings for distances in one direction. Half are for one distance each, and the rest share out the others.
const BUCKETS: usize = 256;
const FURTHEST: f32 = 511.0;

/// A row for each distance from `-reach` to `reach`.
pub struct Distances {
    embeddings: Array2<f32>,
    reach: usize,
}

impl Distances {
    pub fn read(tensors: &Tensors, longest_pair: Option<usize>) -> Result<Self> {
        let reach = longest_pair.unwrap_or(1) - 1;
        let rows = (1..=reach).rev().map(|far| BUCKETS - bucket(far));
        let rows = rows.chain((0..=reach).map(|far| BUCKETS + bucket(far)));
        let embeddings = tensors.rows("deberta.encoder.rel_embeddings.weight", rows)?;
        Ok(Self { embeddings: Norm::read(tensors, "deberta.encoder.LayerNorm")?.apply(embeddings), reach })
    }
}

fn bucket(distance: usize) -> usize {
    let exact = BUCKETS / 2;
    if distance <= exact {
        return distance;
    }
    let share = (distance as f32 / exact as f32).ln() / (FURTHEST / exact as f32).ln();
    exact + (share * (exact - 1) as f32).ceil() as usize
}

pub struct Attention<'a> {
    query: Linear,
    key: Linear,
    value: Linear,
    distances: &'a Distances,
    distance_queries: Array2<f32>,
    distance_keys: Array2<f32>,
}

impl<'a> Attention<'a> {
    pub fn read(tensors: &Tensors, name: &str, distances: &'a Distances) -> Result<Self> {
        let linear = |part: &str| Linear::read(tensors, &format!("{name}.{part}_proj"), WIDTH, WIDTH);
        let (query, key, value) = (linear("query")?, linear("key")?, linear("value")?);
        let [distance_queries, distance_keys] = [&query, &key].map(|it| it.apply(&distances.embeddings));
        Ok(Self { query, key, value, distances, distance_queries, distance_keys })
    }

    pub fn apply(&self, batch: &Batch) -> Array2<f32> {
        let [queries, keys, values] = [&self.query, &self.key, &self.value].map(|it| it.apply(&batch.states));
        let mut attended = Array2::zeros(batch.states.raw_dim());
        let mut start = 0;
        for length in batch.pairs.iter().map(|pair| pair.count()) {
            let reach = self.distances.reach;
            for head in (0..WIDTH).step_by(HEAD_WIDTH) {
                let own = s![start..start + length, head..head + HEAD_WIDTH];
                let near = s![reach + 1 - length..reach + length, head..head + HEAD_WIDTH];
                let (queries, keys) = (queries.slice(own), keys.slice(own));
                let to_distances = queries.dot(&self.distance_keys.slice(near).t());
                let from_distances = keys.dot(&self.distance_queries.slice(near).t());
                let mut scores = queries.dot(&keys.t());
                for (from, mut row) in scores.rows_mut().into_iter().enumerate() {
                    for (to, score) in row.iter_mut().enumerate() {
                        let apart = from + length - 1 - to;
                        *score += to_distances[[from, apart]] + from_distances[[to, apart]];
                    }
                    soften(row);
                }
                attended.slice_mut(own).assign(&scores.dot(&values.slice(own)));
            }
            start += length;
        }
        attended
    }
}

/// Turns sums of three dot products into shares.
fn soften(mut scores: ArrayViewMut1<f32>) {
    // Smaller shares would be subnormal numbers, which are slow to multiply.
    const LEAST: f32 = -40.0;
    let (highest, scale) =
        (scores.fold(f32::MIN, |one, other| one.max(*other)), (3.0 * HEAD_WIDTH as f32).sqrt());
    scores.mapv_inplace(|score| ((score - highest) / scale).max(LEAST).exp());
    scores /= scores.sum();
}
