//! What a reply holds beside its text.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use strum::Display;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum OutputKind {
    /// An artifact, a Canvas or a report. Its text is also part of the answer.
    Document,
    Image,
    File,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    pub kind: OutputKind,
    /// What the site calls it. It is the site's text, so it is not to be trusted.
    pub title: String,
    /// An absolute path inside the run's folder.
    pub path: PathBuf,
}
