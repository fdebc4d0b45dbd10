//! Reads half-precision tensors from a safetensors file, without mapping it: mapped pages would count as the host's memory.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};
use half::{bf16, f16};
use ndarray::{Array1, Array2};
use serde::Deserialize;

const HEADER_BYTES: u64 = 1 << 20;
const NUMBER_BYTES: usize = size_of::<f16>();
const ROWS_AT_ONCE: usize = 32;

pub struct Tensors {
    file: File,
    index: HashMap<String, Tensor>,
    /// Where the numbers start.
    start: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tensor {
    dtype: Format,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
}

#[derive(Default, PartialEq, Deserialize)]
enum Format {
    F16,
    #[serde(rename = "BF16")]
    Brain16,
    #[default]
    #[serde(other)]
    Other,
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
        let mut numbers = Vec::with_capacity(length);
        self.stream(name, &[length], |part| numbers.extend_from_slice(part))?;
        Ok(numbers.into())
    }

    /// Some rows of a table of embeddings.
    pub fn rows(&self, name: &str, width: usize, wanted: impl Iterator<Item = usize>) -> Result<Array2<f32>> {
        let (tensor, mut numbers) = (self.find(name)?, Vec::new());
        for row in wanted {
            ensure!(
                matches!(tensor.shape[..], [rows, own] if row < rows && own == width),
                "{name} has no row {row}"
            );
            self.read(tensor, row..row + 1, width, |row| numbers.extend_from_slice(row))?;
        }
        Ok(Array2::from_shape_vec((numbers.len() / width, width), numbers)?)
    }

    /// Gives `take` each row in turn. A whole matrix of floats would not fit the processor's cache.
    pub fn stream(&self, name: &str, shape: &[usize], take: impl FnMut(&[f32])) -> Result<()> {
        let tensor = self.find(name)?;
        ensure!(tensor.shape == shape, "{name} has the shape {:?}, not {shape:?}", tensor.shape);
        let (width, outer) = shape.split_last().context("a tensor has no shape")?;
        self.read(tensor, 0..outer.iter().product(), *width, take)
    }

    fn find(&self, name: &str) -> Result<&Tensor> {
        let tensor = self.index.get(name).filter(|tensor| tensor.dtype != Format::Other);
        tensor.with_context(|| format!("the model has no half-precision {name}"))
    }

    fn read(
        &self,
        tensor: &Tensor,
        rows: Range<usize>,
        width: usize,
        mut take: impl FnMut(&[f32]),
    ) -> Result<()> {
        let row_bytes = width * NUMBER_BYTES;
        let mut file = BufReader::with_capacity(row_bytes * rows.len().min(ROWS_AT_ONCE), &self.file);
        let offset = tensor.data_offsets.0.saturating_add(self.start + (rows.start * row_bytes) as u64);
        file.seek(SeekFrom::Start(offset))?;
        let (mut bytes, mut bits, mut row) = (vec![0; row_bytes], Vec::new(), vec![0.0; width]);
        for _ in rows {
            file.read_exact(&mut bytes).context("the model's weights are cut short")?;
            bits.clear();
            bits.extend(bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes));
            match tensor.dtype {
                Format::Brain16 => bits.reinterpret_cast::<bf16>().convert_to_f32_slice(&mut row),
                _ => bits.reinterpret_cast::<f16>().convert_to_f32_slice(&mut row),
            }
            take(&row);
        }
        Ok(())
    }
}
