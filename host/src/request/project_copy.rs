//! The project as it would be with a draft in it, in a temporary folder, for a `--check` that asks for it.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

use crate::input::project;
use crate::platform::{create_private_dir, symlink};
use crate::workflow::refine::Overlay;

const COPY_LIMIT_BYTES: u64 = 500_000_000;

/// It is deleted when this is dropped.
pub struct ProjectCopy {
    _parent: TempDir,
    pub folder: PathBuf,
}

/// Paths from the top of a project.
pub struct Listing {
    root: PathBuf,
    /// Each folder comes before what is in it.
    not_ignored: Vec<PathBuf>,
}

impl Listing {
    /// Of the project that the working directory is in, unless the draft is written outside that.
    pub fn new(cwd: &Path, out: Option<&Path>) -> io::Result<Self> {
        let root = project::root(cwd);
        let root = out.filter(|out| !out.starts_with(&root)).map_or(root, project::root);
        let mut walk = ignore::WalkBuilder::new(&root);
        walk.hidden(false).ignore(false).parents(false).require_git(false);
        let (mut not_ignored, mut bytes) = (Vec::new(), 0);
        // What cannot be listed is linked later, like an ignored file.
        for entry in walk.filter_entry(|entry| entry.file_name() != ".git").build().flatten() {
            bytes += entry.metadata().ok().filter(fs::Metadata::is_file).map_or(0, |file| file.len());
            if bytes > COPY_LIMIT_BYTES {
                let fault = format!("the files of {} that are not ignored are over 500 MB", root.display());
                return Err(io::Error::other(fault));
            }
            not_ignored.extend(entry.path().strip_prefix(&root).map(Path::to_owned));
        }
        Ok(Self { root, not_ignored })
    }

    fn copy_to(&self, copy: &Path) -> io::Result<()> {
        let listed: HashSet<&Path> = self.not_ignored.iter().map(PathBuf::as_path).collect();
        for path in &self.not_ignored {
            let (from, to) = (self.root.join(path), copy.join(path));
            let copied = from.symlink_metadata().and_then(|found| match found.file_type() {
                kind if kind.is_symlink() => symlink(&self.link_target(path)?, &to),
                kind if kind.is_file() => fs::copy(&from, &to).map(drop),
                kind if kind.is_dir() => {
                    fs::create_dir_all(&to)?;
                    link_entries(&from, &to, |name| !listed.contains(&*path.join(name)))
                }
                _ => Ok(()),
            });
            match copied {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Err(io::Error::other(format!("cannot copy {}: {error}", from.display())));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A link keeps leading to the copy's own file, or to the same place outside the project.
    fn link_target(&self, link: &Path) -> io::Result<PathBuf> {
        let target = fs::read_link(self.root.join(link))?;
        let levels_up = target.components().filter(|part| *part == Component::ParentDir).count();
        let leaves_project = levels_up >= link.components().count();
        Ok(if leaves_project { self.root.join(link).with_file_name(target) } else { target })
    }
}

fn link_entries(from: &Path, to: &Path, is_wanted: impl Fn(&Path) -> bool) -> io::Result<()> {
    for entry in from.read_dir()? {
        let name = PathBuf::from(entry?.file_name());
        if is_wanted(&name) && !must_not_be_shared(&from.join(&name)) {
            symlink(&from.join(&name), &to.join(&name))?;
        }
    }
    Ok(())
}

/// Through a link, a check would leave a draft's build in the person's cache, and their next build could take it for
/// theirs. A Python environment has the same tag as a cache, but holds dependencies.
fn must_not_be_shared(path: &Path) -> bool {
    let is_cache = path.join("CACHEDIR.TAG").exists() && !path.join("pyvenv.cfg").exists();
    is_cache || path.ends_with("__pycache__") || path.ends_with(".git")
}

impl ProjectCopy {
    pub fn new(cwd: &Path, overlay: Option<&Overlay>) -> io::Result<Self> {
        let listing = Listing::new(cwd, overlay.map(|overlay| &*overlay.to))?;
        let parent = tempfile::Builder::new().prefix("tabcouncil-check-").tempdir()?;
        // Some tools take a project's name from its folder.
        let folder =
            dunce::canonicalize(parent.path())?.join(listing.root.file_name().unwrap_or("project".as_ref()));
        create_private_dir(&folder)?;
        listing.copy_to(&folder)?;
        let copy = Self { _parent: parent, folder };
        if let Some(Overlay { from, to, paths }) = overlay {
            let inside = to.strip_prefix(&listing.root).map_err(io::Error::other)?;
            paths.iter().try_for_each(|path| copy.write(&inside.join(path), &fs::read(from.join(path))?))?;
        }
        Ok(copy)
    }

    /// Never writes through a link, which would reach the real project.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut place = self.folder.clone();
        for part in path.components() {
            fs::create_dir_all(&place)?;
            place.push(part);
            if place.is_symlink() {
                let real = dunce::canonicalize(&place)?;
                // Windows removes a link to a folder as a folder.
                fs::remove_file(&place).or_else(|_| fs::remove_dir(&place))?;
                if real.is_dir() {
                    fs::create_dir(&place)?;
                    link_entries(&real, &place, |_| true)?;
                } else {
                    fs::copy(&real, &place)?;
                }
            }
        }
        fs::write(place, bytes)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn folder_with(files: &[(&str, &str)]) -> TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in files {
            fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
            fs::write(folder.path().join(path), text).unwrap();
        }
        folder
    }

    #[test]
    fn sources_are_copied_ignored_files_are_linked_and_the_real_project_is_untouched() {
        let project = folder_with(&[
            (".git/HEAD", ""),
            (".gitignore", "node_modules\ntarget\nbuilt\n"),
            ("src/a.js", "old"),
            ("node_modules/dep/index.js", "dep"),
            ("target/CACHEDIR.TAG", ""),
            ("built/b.js", "old"),
            ("built/c.js", "kept"),
        ]);
        let root = dunce::canonicalize(project.path()).unwrap();
        symlink("src/a.js".as_ref(), &root.join("main.js")).unwrap();
        let paths = ["src/a.js", "built/b.js", "new/d.js"];
        let draft = folder_with(&paths.map(|path| (path, "new")));
        let overlay =
            Overlay { from: draft.path().into(), to: root.clone(), paths: paths.map(Into::into).into() };

        let copy = ProjectCopy::new(&root.join("src"), Some(&overlay)).unwrap();
        let read = |folder: &Path, path| fs::read_to_string(folder.join(path)).unwrap();
        assert_eq!(paths.map(|path| read(&copy.folder, path)), ["new"; 3]);
        assert_eq!(["main.js", "built/c.js"].map(|path| read(&copy.folder, path)), ["new", "kept"]);
        assert!(copy.folder.join("node_modules").is_symlink());
        assert!(!copy.folder.join("target").exists() && !copy.folder.join(".git").exists());
        drop(copy);
        let real = ["src/a.js", "built/b.js", "node_modules/dep/index.js"].map(|path| read(&root, path));
        assert_eq!(real, ["old", "old", "dep"]);
    }

    #[test]
    fn a_project_over_the_limit_is_not_copied() {
        let project = folder_with(&[(".git/HEAD", "")]);
        fs::File::create(project.path().join("sparse")).unwrap().set_len(COPY_LIMIT_BYTES + 1).unwrap();
        assert!(
            ProjectCopy::new(project.path(), None).is_err_and(|error| error.to_string().contains("500 MB"))
        );
    }
}
