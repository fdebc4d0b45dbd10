//! An answer that is still being written, as it is passed to a terminal.

use serde::{Deserialize, Serialize};

/// The step's text, which is Markdown, is now the first `kept` bytes of what it was, and then `added`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LiveText {
    pub step: String,
    /// The site that is writing. None between two attempts.
    pub provider: Option<String>,
    pub kept: usize,
    pub added: String,
}
