//! Reads half-precision tensors from a safetensors file, without mapping it: mapped pages would count as the host's memory.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};
use ndarray::{Array1, Array2};
use serde::Deserialize;

use crate::WIDTH;

const HEADER_BYTES: u64 = 1 << 20;
const NUMBER_BYTES: usize = size_of::<f16>();

pub struct Tensors {
    file: File,
    index: HashMap<String, Tensor>,
    /// Where the numbers start.
    start: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tensor {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
}

impl Tensors {
    pub fn open(path: &Path) -> Result<Self> {
        let read = || {
            let mut file = File::open(path)?;
            let mut length = [0; 8];
            file.read_exact(&mut length)?;
            let length = u64::from_le_bytes(length);
            ensure!(length <= HEADER_BYTES, "it is not a safetensors file");
            let mut header = vec![0; length as usize];
            file.read_exact(&mut header)?;
            Ok(Self { file, index: serde_json::from_slice(&header)?, start: 8 + length })
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Array1<f32>> {
        Ok(self.whole(name, &[length])?.into())
    }

    /// Some rows of a table of embeddings.
    pub fn rows(&self, name: &str, wanted: impl Iterator<Item = usize>) -> Result<Array2<f32>> {
        let (tensor, mut numbers) = (self.find(name)?, Vec::new());
        for row in wanted {
            ensure!(matches!(tensor.shape[..], [rows, WIDTH] if row < rows), "{name} has no row {row}");
            self.append(tensor, row * WIDTH, WIDTH, &mut numbers)?;
        }
        Ok(Array2::from_shape_vec((numbers.len() / WIDTH, WIDTH), numbers)?)
    }

    pub fn whole(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let (tensor, mut numbers) = (self.find(name)?, Vec::new());
        ensure!(tensor.shape == shape, "{name} has the shape {:?}, not {shape:?}", tensor.shape);
        self.append(tensor, 0, shape.iter().product(), &mut numbers)?;
        Ok(numbers)
    }

    fn find(&self, name: &str) -> Result<&Tensor> {
        let tensor = self.index.get(name).filter(|tensor| tensor.dtype == "F16");
        tensor.with_context(|| format!("the model has no half-precision {name}"))
    }

    fn append(&self, tensor: &Tensor, skipped: usize, count: usize, numbers: &mut Vec<f32>) -> Result<()> {
        let mut file = &self.file;
        let offset = tensor.data_offsets.0.saturating_add(self.start + (skipped * NUMBER_BYTES) as u64);
        file.seek(SeekFrom::Start(offset))?;
        let old = numbers.len();
        numbers.resize(old + count, 0.0);
        let mut bytes = vec![0; count.min(1 << 15) * NUMBER_BYTES];
        for part in numbers[old..].chunks_mut(1 << 15) {
            let bytes = &mut bytes[..part.len() * NUMBER_BYTES];
            file.read_exact(bytes).context("the model's weights are cut short")?;
            let bits: Vec<u16> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
            bits.reinterpret_cast::<f16>().convert_to_f32_slice(part);
        }
        Ok(())
    }
}
