//! The installed files that came from an address, and how a new download differs from each.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use url::Url;

use super::download::download;
use super::folder::{self, Format};
use super::{CheckedPluginFile, Kind, Registry, digest};
use crate::model::UserError;

/// Two unrelated large files could take minutes to compare. After this the diff is longer, and still right.
const COMPARISON_TIMEOUT: Duration = Duration::from_secs(2);

/// An installed file that came from an address.
#[derive(Clone, Debug, Serialize)]
pub struct FetchedFile {
    #[serde(skip)]
    pub name: String,
    /// `None` if the file is broken.
    #[serde(skip)]
    pub kind: Option<Kind>,
    pub file: PathBuf,
    pub url: Url,
    /// Of the download that was installed.
    pub sha256: String,
    /// The file is no longer that download.
    pub edited: bool,
}

#[derive(Debug, Serialize)]
pub struct FileVersion {
    /// Only a component has one.
    pub version: Option<String>,
    pub sha256: String,
}

/// A download that differs from the installed file.
pub struct Update {
    pub candidate: CheckedPluginFile,
    pub old: FileVersion,
    pub new: FileVersion,
    /// A unified diff, for a text file.
    pub diff: Option<String>,
}

impl Registry {
    pub async fn fetched_files(&self) -> Result<Vec<FetchedFile>, UserError> {
        let (catalog, mut fetched_files) = (self.catalog(), Vec::new());
        for (file_name, record) in self.install_records()?.files {
            let path = self.0.home.plugins().join(file_name);
            let file = catalog.files.iter().find(|file| file.path == path);
            let (Some(file), Some(fetched)) = (file, record.fetched) else { continue };
            fetched_files.push(FetchedFile {
                name: folder::stem(&path),
                kind: file.good.as_ref().map(|good| good.kind()),
                edited: !folder::read(&path).await.is_ok_and(|bytes| digest(&bytes) == fetched.sha256),
                file: path,
                url: fetched.url,
                sha256: fetched.sha256,
            });
        }
        Ok(fetched_files)
    }

    /// Fetches the file again, and checks it. Nothing is written.
    pub async fn fetch_update(
        &self,
        installed: &FetchedFile,
        timeout: Duration,
    ) -> Result<Update, UserError> {
        let download = download(&installed.url, timeout).await?;
        let candidate = self.inspect_download(&download).await?;
        if candidate.path != installed.file || installed.kind.is_some_and(|kind| kind != candidate.kind) {
            let (url, name) = (&installed.url, &installed.name);
            let file = candidate.path.file_name().unwrap_or_default().display();
            return Err(UserError::plugin(
                format!("{url} now gives another plugin: the {} {} ({file})", candidate.kind, candidate.name),
                format!(
                    "{name} was left as it is; if you want the other too, run `tabcouncil plugin add` on it"
                ),
            ));
        }
        let old_bytes = folder::read(&installed.file).await.unwrap_or_else(|_| Arc::from([]));
        let catalog = self.catalog();
        let old_file = catalog.files.iter().find(|file| file.path == installed.file);
        let old_version = old_file.and_then(|file| file.good.as_ref()?.version());
        let is_text = Format::of(&installed.file) != Some(Format::Wasm);
        Ok(Update {
            old: FileVersion { version: old_version, sha256: digest(&old_bytes) },
            new: FileVersion { version: candidate.version.clone(), sha256: candidate.sha256.clone() },
            diff: is_text.then(|| unified_diff(&old_bytes, &download.bytes)),
            candidate,
        })
    }
}

fn unified_diff(old: &[u8], new: &[u8]) -> String {
    // A new encoding or kind of line ending would otherwise hide the lines that matter among all the others.
    let text = |bytes| crate::input::decode(bytes, "").unwrap_or_default().replace("\r\n", "\n");
    let (old, new) = (text(old), text(new));
    let diff = similar::TextDiff::configure().timeout(COMPARISON_TIMEOUT).diff_lines(&old, &new);
    diff.unified_diff().header("installed", "fetched").to_string()
}
