//! What the plans' arbiter and the councils' chair have in common.

use serde::{Deserialize, Serialize};

/// How a run's answers were compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ComparedBy {
    Judge,
    Words,
    /// Only in stored runs, from the local model that earlier releases had.
    Meaning,
}

/// One point of a judge's, with the words that bear it out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub detail: String,
    pub steps: Vec<String>,
    pub quotes: Vec<Quote>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    pub step: String,
    pub text: String,
}
