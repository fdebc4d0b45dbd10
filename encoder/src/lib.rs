//! Runs two small language models: one that reads pairs of texts together, and a quicker one that reads each text alone.
//!
//! General runtimes hold a whole model in memory, which for a multilingual one is over a gigabyte. This holds one layer while
//! it reads the next, and reads only the embeddings that the texts use. It is a crate of its own so that a debug build can optimise it.

mod aligner;
mod attention;
mod batch;
mod layer;
mod linear;
mod pairs;
mod probe;
mod tensors;
mod vocabulary;

pub use self::aligner::{Aligner, Reading};
pub use self::pairs::Encoder;
pub use self::probe::{Evidence, Example, Probe};
pub use self::vocabulary::{Text, Tokens};

pub const WEIGHTS_FILE: &str = "model.safetensors";
pub const VOCABULARY_FILE: &str = "tokenizer.json";

/// How one model differs from the other.
struct Shape {
    /// The numbers in one token's state.
    width: usize,
    /// What its layers' names start with, and its attention's end with.
    layers: &'static str,
    projection: &'static str,
}
