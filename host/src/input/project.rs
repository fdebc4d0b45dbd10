//! Which project a folder belongs to, so that one project's text stays out of another.

use std::path::{Path, PathBuf};

/// The git work tree that holds `folder`, or else the folder itself.
pub fn root(folder: &Path) -> PathBuf {
    let folder = real(folder);
    let mut candidates = folder.ancestors().take_while(|ancestor| !holds_all_projects(ancestor));
    candidates.find(|ancestor| ancestor.join(".git").exists()).unwrap_or(&folder).to_owned()
}

/// Whether `folder` is `project`, or a folder in it that is not a project of its own.
pub fn contains(project: &Path, folder: &Path) -> bool {
    let (project, folder) = (real(project), real(folder));
    let mut between = folder.ancestors().take_while(|ancestor| *ancestor != project);
    folder == project
        || (folder.starts_with(&project)
            && !holds_all_projects(&project)
            && !between.any(|ancestor| ancestor.join(".git").exists()))
}

/// Whether an agent that began in `start` is still in that project when it works in `folder`.
pub fn is_reached_from(start: &Path, folder: &Path) -> bool {
    let project = root(start);
    root(folder) == project || (real(folder).starts_with(&project) && !holds_all_projects(&project))
}

/// The user's home folder is not one project, even where it is a repository of dotfiles.
fn holds_all_projects(folder: &Path) -> bool {
    std::env::home_dir().is_some_and(|home| real(&home).starts_with(folder))
}

/// Follows links. A folder that has since been deleted keeps its name.
fn real(folder: &Path) -> PathBuf {
    dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_ends_at_its_repository() {
        let temporary = tempfile::tempdir().unwrap();
        let at = |name: &str| real(temporary.path()).join(name);
        for name in ["app/.git", "app/src", "app/vendor/lib/.git", "app2", "notes/old"] {
            std::fs::create_dir_all(at(name)).unwrap();
        }
        let roots = ["app/src", "app/gone", "app/vendor/lib", "notes/old"].map(|name| root(&at(name)));
        assert_eq!(roots, ["app", "app", "app/vendor/lib", "notes/old"].map(at));

        let inside = |project, folder| contains(&at(project), &at(folder));
        assert!(inside("app", "app") && inside("app", "app/src") && inside("notes", "notes/old"));
        assert!(!inside("app", "app2") && !inside("app", "app/vendor/lib") && !inside("app/src", "app"));
    }
}
