//! Multiplies by a layer's weights, in bytes: that is about three times as fast as in floats.

use anyhow::Result;
use ndarray::{Array1, Array2};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::Matrix;

use crate::tensors::Tensors;

/// With seven bits, no processor's sums saturate, so all give the same product.
const WEIGHT_STEPS: f32 = 63.0;
const INPUT_STEPS: f32 = 255.0;

type Multiplier = GemmExecutor<u8, i8, i32>;

pub struct Linear {
    weights: PackedBMatrix<i8>,
    /// For each output, the size of a step of its weights, and their sum.
    steps: Vec<f32>,
    sums: Vec<f32>,
    bias: Array1<f32>,
}

impl Linear {
    pub fn read(tensors: &Tensors, name: &str, inputs: usize, outputs: usize) -> Result<Self> {
        let (mut rounded, mut steps, mut sums) =
            (Vec::with_capacity(outputs * inputs), Vec::new(), Vec::new());
        tensors.stream(&format!("{name}.weight"), &[outputs, inputs], |row| {
            let (least, most) = range(row);
            let step = (most.max(-least) / WEIGHT_STEPS).max(f32::MIN_POSITIVE);
            rounded.extend(row.iter().map(|weight| nearest(weight / step) as i8));
            sums.push(rounded[rounded.len() - inputs..].iter().map(|it| i32::from(*it)).sum::<i32>() as f32);
            steps.push(step);
        })?;
        let rounded = Matrix::from_data([outputs, inputs], &rounded[..]);
        let weights = Multiplier::new().prepack_b(rounded.transposed());
        Ok(Self { weights, steps, sums, bias: tensors.vector(&format!("{name}.bias"), outputs)? })
    }

    pub fn apply(&self, rows: &Array2<f32>) -> Array2<f32> {
        let (count, inputs, outputs) = (rows.nrows(), rows.ncols(), self.bias.len());
        let (mut rounded, mut scales) = (Vec::with_capacity(rows.len()), Vec::new());
        for row in rows.as_slice().expect("rows are contiguous").chunks(inputs) {
            let (least, most) = range(row);
            let step = ((most - least) / INPUT_STEPS).max(f32::MIN_POSITIVE);
            let zero = nearest(-least / step) as f32;
            rounded.extend(row.iter().map(|value| nearest(value / step + zero).min(255) as u8));
            scales.push((zero, step));
        }
        let mut product = vec![0; count * outputs];
        let rounded = GemmInputA::Unpacked(Matrix::from_data([count, inputs], &rounded[..]));
        Multiplier::new()
            .gemm(&mut product, rounded, GemmInputB::Packed(&self.weights), GemmOptions::default())
            .expect("the shapes were checked when the weights were read");
        let mut scaled = Vec::with_capacity(product.len());
        for (row, (zero, step)) in product.chunks(outputs).zip(scales) {
            let columns = row.iter().zip(&self.steps).zip(&self.sums);
            scaled.extend(columns.map(|((total, own), sum)| (*total as f32 - zero * sum) * step * own));
        }
        Array2::from_shape_vec((count, outputs), scaled).expect("there is a row for each row") + &self.bias
    }
}

/// The least and the most of `values` and zero, in a form that is vectorised.
fn range(values: &[f32]) -> (f32, f32) {
    let (mut least, mut most) = ([0.0_f32; 16], [0.0_f32; 16]);
    for lanes in values.as_chunks::<16>().0 {
        least = std::array::from_fn(|at| if lanes[at] < least[at] { lanes[at] } else { least[at] });
        most = std::array::from_fn(|at| if lanes[at] > most[at] { lanes[at] } else { most[at] });
    }
    (least.into_iter().fold(0.0, f32::min), most.into_iter().fold(0.0, f32::max))
}

/// Rounds a small number. Floats this large have no fraction, and `round` would be a call for each.
fn nearest(value: f32) -> i32 {
    const WHOLE: f32 = 12_582_912.0;
    (value + WHOLE).to_bits().wrapping_sub(WHOLE.to_bits()).cast_signed()
}
