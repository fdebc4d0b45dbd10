//! One layer of the model.

use anyhow::Result;
use ndarray::{Array1, Array2};

use crate::Shape;
use crate::attention::{Attention, Distances};
use crate::batch::Batch;
use crate::linear::Linear;
use crate::tensors::Tensors;

pub struct Layer<'a> {
    attention: Attention<'a>,
    mix: Linear,
    mixed: Norm,
    widen: Linear,
    narrow: Linear,
    narrowed: Norm,
}

impl<'a> Layer<'a> {
    pub fn read(
        tensors: &Tensors,
        shape: &Shape,
        number: usize,
        distances: Option<&'a Distances>,
    ) -> Result<Self> {
        let Shape { width, layers, .. } = *shape;
        let name = |part: &str| format!("{layers}.{number}.{part}");
        Ok(Self {
            attention: Attention::read(tensors, shape, &name("attention.self"), distances)?,
            mix: Linear::read(tensors, &name("attention.output.dense"), width, width)?,
            mixed: Norm::read(tensors, &name("attention.output.LayerNorm"), width)?,
            widen: Linear::read(tensors, &name("intermediate.dense"), width, 4 * width)?,
            narrow: Linear::read(tensors, &name("output.dense"), 4 * width, width)?,
            narrowed: Norm::read(tensors, &name("output.LayerNorm"), width)?,
        })
    }

    pub fn apply(&self, batch: &Batch) -> Array2<f32> {
        let states = self.mixed.apply(self.mix.apply(&self.attention.apply(batch)) + &batch.states);
        let inner = self.widen.apply(&states).mapv_into(gelu);
        self.narrowed.apply(self.narrow.apply(&inner) + states)
    }
}

pub struct Norm {
    scale: Array1<f32>,
    bias: Array1<f32>,
}

impl Norm {
    const EPSILON: f32 = 1e-7;

    pub fn read(tensors: &Tensors, name: &str, width: usize) -> Result<Self> {
        Ok(Self {
            scale: tensors.vector(&format!("{name}.weight"), width)?,
            bias: tensors.vector(&format!("{name}.bias"), width)?,
        })
    }

    pub fn apply(&self, mut rows: Array2<f32>) -> Array2<f32> {
        let width = rows.ncols() as f32;
        for mut row in rows.rows_mut() {
            row -= row.sum() / width;
            row /= (row.dot(&row) / width + Self::EPSILON).sqrt();
        }
        rows * &self.scale + &self.bias
    }
}

/// With the error function as in Abramowitz and Stegun 7.1.28, which has no exponential and so is vectorised.
fn gelu(value: f32) -> f32 {
    const TERMS: [f32; 7] =
        [0.000_043_063_8, 0.000_276_567_2, 0.000_152_014_3, 0.009_270_527, 0.042_282_01, 0.070_523_08, 1.0];
    let size = (value.abs() * std::f32::consts::FRAC_1_SQRT_2).min(6.0);
    let erf = 1.0 - 1.0 / TERMS.iter().fold(0.0, |sum, term| sum * size + term).powi(16);
    (value + value.abs() * erf) / 2.0
}

#[test]
fn gelu_is_the_value_times_the_normal_distribution() {
    for (value, share) in [(-40.0, 0.0), (-1.0, 0.158_655), (0.5, 0.691_462), (2.0, 0.977_25), (1e6, 1.0)] {
        assert!((gelu(value) - value * share).abs() < 1e-5, "{value}");
    }
}
