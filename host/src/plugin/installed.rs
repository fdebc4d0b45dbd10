//! What is known of each file that a command put in the home folder's `plugins/`. Fields are only added.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use url::Url;

use super::state_file::StateFile;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct InstallRecords {
    /// By the file's name.
    #[serde(default)]
    pub files: BTreeMap<String, InstallRecord>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InstallRecord {
    /// Of the bytes that were written.
    pub sha256: String,
    /// The hash of the embedded provider of the same name at that time.
    pub embedded_sha256: Option<String>,
    pub fetched: Option<FetchRecord>,
}

/// The last download that was installed. It outlasts a `repair`, which then counts as a local change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FetchRecord {
    pub url: Url,
    pub sha256: String,
}

impl StateFile for InstallRecords {
    const HEADER: &str =
        "Where your plugin files came from. `tabcouncil plugin update` fetches each url again.";
}

impl InstallRecords {
    pub fn key(file: &Path) -> String {
        file.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}
