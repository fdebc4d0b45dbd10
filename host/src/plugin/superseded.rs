//! Tells when a file overrides an embedded provider that is newer than it, and so may hold back a better fix.

use std::path::Path;

use super::catalog::Catalog;
use super::folder::{self, Loaded, PluginContent};
use super::installed::InstallRecord;

const REPAIRED_FOR: &str = "It was made for version ";

/// The comment with which `repair` says what it mended, so that it is known wherever the file is taken.
pub fn repair_heading(provider_version: &str) -> String {
    format!(
        "From `tabcouncil plugin repair`. {REPAIRED_FOR}{provider_version}\n# Others can install it with `plugin add`."
    )
}

/// Why the embedded provider of the file's name is newer than the file.
pub async fn why_superseded(
    catalog: &Catalog,
    path: &Path,
    loaded: &Loaded,
    record: Option<&InstallRecord>,
) -> Option<String> {
    let embedded = catalog.embedded_provider(&loaded.name).await?;
    let embedded = embedded.identity();
    let version = match loaded.version() {
        Some(version) => Some(version),
        None => repaired_version(&folder::read(path).await.ok()?),
    };
    let order = version.as_deref().and_then(|own| Some(numbers(own)?.cmp(&numbers(&embedded.version)?)));
    if order.is_some_and(|order| order.is_lt()) {
        return Some(format!("it is for version {}, and the built-in one is {}", version?, embedded.version));
    }
    if let PluginContent::Component(guest) = &loaded.content
        && guest.identity().contract < embedded.contract
        && !order.is_some_and(|order| order.is_gt())
    {
        return Some("it was built for an earlier plugin contract".into());
    }
    match record.filter(|record| record.sha256 == loaded.digest) {
        Some(record) => (record.embedded_sha256 != Catalog::embedded_digest(&loaded.name))
            .then(|| "the built-in one has changed since you installed it".into()),
        None if order.is_some_and(|order| order.is_gt()) => None,
        None => is_older_than_this_program(path)?.then(|| "it is older than this tabcouncil".into()),
    }
}

fn repaired_version(bytes: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(bytes);
    let (_, version) = text.lines().next()?.split_once(REPAIRED_FOR)?;
    Some(super::one_line(version, 40))
}

/// Major, minor and patch.
fn numbers(version: &str) -> Option<Vec<u64>> {
    version.split(['-', '+']).next()?.split('.').map(|number| number.parse().ok()).collect()
}

/// All that there is to go by for a file that was dropped in or edited.
fn is_older_than_this_program(path: &Path) -> Option<bool> {
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    Some(modified(path)? < modified(&std::env::current_exe().ok()?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_that_was_repaired_is_read_back_and_compared_by_number() {
        let file = format!("# {}\r\n[selectors]", repair_heading("0.9.0-rc.1"));
        assert_eq!(repaired_version(file.as_bytes()).unwrap(), "0.9.0-rc.1");
        assert!(numbers("0.9.0-rc.1") < numbers("0.10.0"));
        assert_eq!(numbers("nightly"), None);
    }
}
