//! What a refine keeps in its run's folder, beside its publications: each draft, and the newest change as a patch.

use std::io;
use std::path::{Path, PathBuf};

use super::diff::FileChange;
use super::paths::{PathMap, without_dot};
use super::publication::save_durably;
use super::result::{ChangeAction, ChangeSummary};

pub fn patch_file(run_folder: &Path) -> PathBuf {
    run_folder.join("changes.patch")
}

/// Files that an earlier pass wrote are left as they are.
pub fn save_draft(folder: &Path, changes: &[FileChange]) -> io::Result<()> {
    let mut files = changes.iter().map(|change| (folder.join(&change.path), &change.new));
    files.try_for_each(|(path, bytes)| if path.exists() { Ok(()) } else { save_durably(&path, bytes) })
}

/// Saves the patch, and gives the list for the result.
pub fn save_changes(
    run_folder: &Path,
    changes: &[FileChange],
    paths: &PathMap,
) -> io::Result<Vec<ChangeSummary>> {
    let changes = || changes.iter().filter(|change| !change.changes_nothing());
    let patch =
        |change: &FileChange| change.patch(&format!("{}{}", paths.patch_prefix, without_dot(&change.path)));
    save_durably(&patch_file(run_folder), &changes().flat_map(patch).collect::<Vec<u8>>())?;
    let summary = |change: &FileChange| {
        let (added, removed) = change.line_counts();
        let action = if change.old.is_some() { ChangeAction::Changed } else { ChangeAction::Created };
        ChangeSummary { path: paths.in_prompt(without_dot(&change.path)), action, added, removed }
    };
    Ok(changes().map(summary).collect())
}
