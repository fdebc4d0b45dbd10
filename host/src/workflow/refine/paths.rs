//! Translates between the paths in a prompt, which start at the working directory, and a draft's paths, which start at
//! the folder of `--out`. A path from a model is not trusted.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Target;
use crate::input::{TextFile, project, quoted};

const NAME_BYTES: usize = 200;
const PATH_BYTES: usize = 1000;
/// Keeps the stored job small in a huge working directory.
const MOST_SIBLINGS: usize = 1000;

/// What was true of the paths when the run began. It is stored with the run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PathMap {
    /// The caller's working directory.
    pub(super) directory: PathBuf,
    /// The `!` patterns of `--file`.
    pub(super) exclusions: Vec<String>,
    /// The target's folder as a prompt writes it: empty, or ending in `/`.
    pub(super) prefix: String,
    /// The same as a patch writes it, which is from the top of the repository.
    pub(super) patch_prefix: String,
    /// The prompt's path for each file of the spec that may be changed, by its path in a draft.
    pub(super) spec_files: BTreeMap<String, String>,
    /// The other files of the spec.
    read_only: Vec<String>,
    /// Names that the working directory has and the target's folder lacks.
    siblings: Vec<String>,
    folder_was_empty: bool,
}

impl PathMap {
    pub fn new(
        directory: &Path,
        target: Option<&Target>,
        files: &[TextFile],
        exclusions: Vec<String>,
    ) -> Self {
        let directory = dunce::canonicalize(directory).unwrap_or_else(|_| directory.into());
        let folder = target.map_or(&directory, |target| &target.folder);
        let repository = Some(project::root(folder)).filter(|root| root.join(".git").exists());
        let patch_prefix =
            as_folder(relative(folder, repository.as_ref().unwrap_or(&directory)).unwrap_or_default());
        let mut map = Self { directory, exclusions, patch_prefix, ..Self::default() };
        let Some(Target { folder, file: only_file }) = target else { return map };
        for file in files {
            let real = dunce::canonicalize(map.directory.join(crate::input::expand_home(file.path.as_ref())));
            let inside = real.ok().and_then(|real| relative(&real, folder));
            match inside.filter(|path| only_file.as_ref().is_none_or(|only| only == path)) {
                Some(path) => _ = map.spec_files.entry(path).or_insert_with(|| file.path.clone()),
                None => map.read_only.push(without_dot(&file.path).into()),
            }
        }
        let as_written = map.spec_files.iter().find_map(|(path, written)| {
            without_dot(written).strip_suffix(path).filter(|start| start.is_empty() || start.ends_with('/'))
        });
        // A folder elsewhere is named to the sites only if the spec's paths would otherwise be misread.
        let absolute = (!map.spec_files.is_empty()).then(|| with_slashes(folder));
        let prefix = relative(folder, &map.directory).or(as_written.map(Into::into)).or(absolute);
        map.prefix = as_folder(prefix.unwrap_or_default());

        let entries = map.directory.read_dir().into_iter().flatten().flatten().take(MOST_SIBLINGS);
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        if only_file.is_none() && !map.spec_files.is_empty() {
            map.siblings = names.filter(|name| folder.join(name).symlink_metadata().is_err()).collect();
        }
        map.folder_was_empty = !folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        map
    }

    /// How prompts and results name the draft's file at `path`.
    pub fn in_prompt(&self, path: &str) -> String {
        self.spec_files.get(path).cloned().unwrap_or_else(|| format!("{}{path}", self.prefix))
    }

    /// The draft's path for a name that a creator gave in a folder, or why it is refused.
    pub fn in_draft(&self, name: &str) -> Result<String, String> {
        let name = without_dot(name);
        if let Some((path, _)) = self.spec_files.iter().find(|(_, written)| without_dot(written) == name) {
            return Ok(path.clone());
        }
        let inside = name.strip_prefix(&self.prefix);
        // Into an empty folder, a file of the spec can only be meant as a copy.
        let is_elsewhere = (self.is_read_only(name) && !self.folder_was_empty)
            || self.siblings.iter().any(|sibling| name.split('/').next() == Some(sibling));
        if inside.is_none() && is_elsewhere {
            let fault =
                format!("it is outside {}, the only folder that can be written", quoted(&self.prefix));
            return Err(refusal(name, &fault));
        }
        let path = without_dot(inside.unwrap_or(name));
        name_fault(path).map_or_else(|| Ok(path.into()), |fault| Err(refusal(name, fault)))
    }

    /// Whether a creator that may write only the file `only_file` in `folder` means that one by `name`.
    pub fn names_only_file(&self, name: &str, only_file: &str, folder: Option<&Path>) -> bool {
        let (name, in_prompt) = (without_dot(name), self.in_prompt(only_file));
        let ends_its_path = Path::new(&in_prompt).ends_with(name)
            || folder.is_some_and(|folder| folder.join(only_file).ends_with(name));
        name.is_empty() || name == only_file || (ends_its_path && !self.is_read_only(name))
    }

    fn is_read_only(&self, name: &str) -> bool {
        self.read_only.iter().any(|path| path == name)
    }
}

pub fn without_dot(path: &str) -> &str {
    path.trim_start_matches("./")
}

/// `path` from `base`, with `/` on every system.
pub fn relative(path: &Path, base: &Path) -> Option<String> {
    path.strip_prefix(base).ok().map(with_slashes)
}

pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

fn as_folder(path: String) -> String {
    if path.is_empty() || path.ends_with('/') { path } else { path + "/" }
}

fn refusal(name: &str, fault: &str) -> String {
    format!("The file name {} is refused: {fault}.", quoted(name))
}

/// What is wrong with the first of these paths that may not be written along with those before it.
pub fn first_refusal<'a>(paths: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let mut earlier: Vec<PathBuf> = Vec::new();
    paths.into_iter().find_map(|path| {
        let folded = PathBuf::from(without_dot(path).to_lowercase());
        let clashes = earlier.iter().any(|other| other.starts_with(&folded) || folded.starts_with(other));
        earlier.push(folded);
        let fault = name_fault(path).or(clashes.then_some("it clashes with another file of the draft"))?;
        Some(refusal(path, fault))
    })
}

fn name_fault(path: &str) -> Option<&'static str> {
    let parts: Vec<&str> = without_dot(path).split('/').collect();
    if path.starts_with(['/', '~']) || path.contains([':', '\\']) || parts.contains(&"..") {
        Some("it must be a relative path, with `/`, that stays inside the output folder")
    } else if parts.iter().any(|part| part.eq_ignore_ascii_case(".git") || part.eq_ignore_ascii_case("git~1"))
    {
        // Git would run a hook that was put there. On Windows the folder also has a short name.
        Some("it is inside .git")
    } else if path.len() > PATH_BYTES || path.contains(char::is_control) {
        Some("it is too long or holds a control character")
    } else if cfg!(windows) && !parts.iter().all(|part| is_windows_name(part)) {
        Some("Windows does not allow that name")
    } else {
        let is_odd = |part: &&str| part.is_empty() || part.len() > NAME_BYTES || part.ends_with(['.', ' ']);
        parts.iter().any(is_odd).then_some("it does not name a file")
    }
}

/// A device's name stays one whatever extension follows it.
fn is_windows_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let is_device = matches!(
        stem.as_bytes(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']
    );
    !is_device && !name.contains(['<', '>', '"', '|', '?', '*'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_refuses_devices_and_wildcards() {
        assert_eq!(["aux.rs", "Com1", "why?.md"].map(is_windows_name), [false; 3]);
        assert_eq!(["auxiliary.rs", "com.rs", "a.nul"].map(is_windows_name), [true; 3]);
    }

    #[test]
    fn names_that_lead_out_or_clash_are_refused() {
        let outside = [
            "../a",
            "a/../../b",
            "/etc/a",
            "~/a",
            r"..\a",
            "C:/a",
            "a/.GIT/hooks/x",
            "GIT~1/hooks/x",
            "",
            "a/",
            "a//b",
            "a\u{1b}",
        ];
        for path in outside {
            assert!(first_refusal([path]).is_some(), "{path}");
        }
        assert!(first_refusal(["a", "./A"]).is_some());
        assert!(first_refusal(["a/b", "a"]).is_some());
        assert_eq!(first_refusal(["./a.md", "src/a..b.rs", ".gitignore", "说明.md"]), None);
    }

    #[test]
    fn the_only_file_is_named_by_an_end_of_its_path() {
        let map = PathMap { prefix: "guide/".into(), ..PathMap::default() };
        let names_it = |name| map.names_only_file(name, "README.md", Some(Path::new("/home/app/guide")));
        assert_eq!(["", "./README.md", "guide/README.md", "app/guide/README.md"].map(names_it), [true; 4]);
        assert_eq!(["docs/README.md", "ide/README.md", "docs/guide/README.md"].map(names_it), [false; 3]);
    }

    #[test]
    fn a_path_means_what_it_meant_in_the_prompt() {
        let project = tempfile::tempdir().unwrap();
        let spec = ["src/app.py", "tests/test_app.py"].map(|path| {
            std::fs::create_dir_all(project.path().join(path).parent().unwrap()).unwrap();
            std::fs::write(project.path().join(path), "").unwrap();
            TextFile { path: path.into(), text: String::new() }
        });
        let map_for = |out: &str| {
            let target = Target::new(&project.path().join(out), true).unwrap();
            PathMap::new(project.path(), Some(&target), &spec, Vec::new())
        };
        let in_place = map_for("src");
        let placed = ["src/app.py", "./app.py", "src/new.py", "util/new.py"]
            .map(|name| in_place.in_draft(name).unwrap());
        assert_eq!(placed, ["app.py", "app.py", "new.py", "util/new.py"]);
        assert_eq!(in_place.in_prompt("new.py"), "src/new.py");
        for outside in ["tests/test_app.py", "tests/test_new.py", "src/../x"] {
            assert!(in_place.in_draft(outside).is_err(), "{outside}");
        }
        let elsewhere = map_for("copy");
        assert_eq!(
            ["src/app.py", "copy/a"].map(|name| elsewhere.in_draft(name).unwrap()),
            ["src/app.py", "a"]
        );
    }
}
