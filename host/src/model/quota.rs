//! What a site says is left of an account's allowance.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quota {
    /// The site's own name for it, such as `5h` or `deep_research`.
    pub name: String,
    pub used_percent: Option<f64>,
    pub remaining: Option<u64>,
    /// Milliseconds since 1970.
    pub resets_at: Option<u64>,
}
