//! A token attends to another by what both are and, in DeBERTa, by how far apart they stand.

use std::ops::Range;

use anyhow::Result;
use ndarray::{Array2, ArrayView2, ArrayViewMut1, s};

use crate::Shape;
use crate::batch::Batch;
use crate::layer::Norm;
use crate::linear::Linear;
use crate::tensors::Tensors;

const HEADS: usize = 12;
/// The embeddings for distances in one direction. Half are for one distance each, and the rest share out the others.
const BUCKETS: usize = 256;
const FURTHEST: f32 = 511.0;

/// A row for each distance from `-reach` to `reach`.
pub struct Distances {
    embeddings: Array2<f32>,
    reach: usize,
}

impl Distances {
    pub fn read(tensors: &Tensors, width: usize, longest_pair: Option<usize>) -> Result<Self> {
        let reach = longest_pair.unwrap_or(1) - 1;
        let rows = (1..=reach).rev().map(|far| BUCKETS - bucket(far));
        let rows = rows.chain((0..=reach).map(|far| BUCKETS + bucket(far)));
        let embeddings = tensors.rows("deberta.encoder.rel_embeddings.weight", width, rows)?;
        Ok(Self {
            embeddings: Norm::read(tensors, "deberta.encoder.LayerNorm", width)?.apply(embeddings),
            reach,
        })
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
    by_distance: Option<ByDistance<'a>>,
}

struct ByDistance<'a> {
    distances: &'a Distances,
    queries: Array2<f32>,
    keys: Array2<f32>,
}

impl<'a> Attention<'a> {
    pub fn read(
        tensors: &Tensors,
        shape: &Shape,
        name: &str,
        distances: Option<&'a Distances>,
    ) -> Result<Self> {
        let Shape { width, projection, .. } = *shape;
        let linear = |part: &str| Linear::read(tensors, &format!("{name}.{part}{projection}"), width, width);
        let (query, key, value) = (linear("query")?, linear("key")?, linear("value")?);
        let by_distance = distances.map(|distances| {
            let [queries, keys] = [&query, &key].map(|it| it.apply(&distances.embeddings));
            ByDistance { distances, queries, keys }
        });
        Ok(Self { query, key, value, by_distance })
    }

    pub fn apply(&self, batch: &Batch) -> Array2<f32> {
        let [queries, keys, values] = [&self.query, &self.key, &self.value].map(|it| it.apply(&batch.states));
        let mut attended = Array2::zeros(batch.states.raw_dim());
        let head_width = batch.states.ncols() / HEADS;
        let products = head_width * if self.by_distance.is_some() { 3 } else { 1 };
        let mut start = 0;
        for length in batch.texts.iter().map(|text| text.count()) {
            for head in (0..HEADS).map(|head| head * head_width..(head + 1) * head_width) {
                let own = s![start..start + length, head.clone()];
                let (queries, keys) = (queries.slice(own), keys.slice(own));
                let mut scores = queries.dot(&keys.t());
                if let Some(by_distance) = &self.by_distance {
                    by_distance.add_to(&mut scores, head, queries, keys);
                }
                scores.rows_mut().into_iter().for_each(|row| soften(row, products));
                attended.slice_mut(own).assign(&scores.dot(&values.slice(own)));
            }
            start += length;
        }
        attended
    }
}

impl ByDistance<'_> {
    fn add_to(
        &self,
        scores: &mut Array2<f32>,
        head: Range<usize>,
        queries: ArrayView2<f32>,
        keys: ArrayView2<f32>,
    ) {
        let (reach, length) = (self.distances.reach, scores.nrows());
        let near = s![reach + 1 - length..reach + length, head];
        let to_distances = queries.dot(&self.keys.slice(near).t());
        let from_distances = keys.dot(&self.queries.slice(near).t());
        for (from, mut row) in scores.rows_mut().into_iter().enumerate() {
            for (to, score) in row.iter_mut().enumerate() {
                let apart = from + length - 1 - to;
                *score += to_distances[[from, apart]] + from_distances[[to, apart]];
            }
        }
    }
}

/// Turns scores, each a sum of so many `products`, into shares.
fn soften(mut scores: ArrayViewMut1<f32>, products: usize) {
    // Smaller shares would be subnormal numbers, which are slow to multiply.
    const LEAST: f32 = -40.0;
    let (highest, scale) = (scores.fold(f32::MIN, |one, other| one.max(*other)), (products as f32).sqrt());
    scores.mapv_inplace(|score| ((score - highest) / scale).max(LEAST).exp());
    scores /= scores.sum();
}
