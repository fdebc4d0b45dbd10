//! Turns `--file` patterns into paths, honouring `.gitignore` and `!exclusions`.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use ignore::WalkBuilder;

use crate::input::reader::unreadable;
use crate::input::text::is_slip_for;
use crate::input::{Reader, quoted};
use crate::model::UserError;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

pub(super) struct Selection {
    cwd: PathBuf,
    wanted: Vec<Pattern>,
    unwanted: Vec<Pattern>,
}

/// A path with no wildcard in it, and what must follow it.
struct Pattern {
    text: String,
    base: PathBuf,
    rest: Option<GlobMatcher>,
}

impl Selection {
    pub fn new(reader: &Reader, patterns: &[String]) -> Result<Self, UserError> {
        let (mut wanted, mut unwanted) = (Vec::new(), Vec::new());
        for text in patterns {
            match text.strip_prefix('!') {
                // As in .gitignore, a bare name is left out at any depth.
                Some(name) if !name.trim_end_matches('/').contains(std::path::is_separator) => {
                    unwanted.push(Pattern::new(reader, &format!("**/{name}"))?);
                }
                Some(path) => unwanted.push(Pattern::new(reader, path)?.existing(reader)?),
                None => wanted.push(Pattern::new(reader, text)?),
            }
        }
        if wanted.is_empty() && !unwanted.is_empty() {
            return Err(UserError::input(
                "every `--file` pattern is an exclusion",
                "add one that selects files, such as `--file 'src/**'`",
            ));
        }
        Ok(Self { cwd: reader.cwd().to_owned(), wanted, unwanted })
    }

    pub fn names_exactly(&self, path: &Path) -> bool {
        self.wanted.iter().any(|pattern| pattern.rest.is_none() && pattern.base == path)
    }

    /// Whether a walk of `folder` would come to `path`, which is in it, and no `!` pattern leaves it out.
    pub fn reaches(&self, folder: &Path, path: &Path) -> bool {
        let start = if path.starts_with(&self.cwd) { &self.cwd } else { folder };
        !is_ignored(path, start)
            && !path.iter().any(is_version_control)
            && !self.unwanted.iter().any(|unwanted| unwanted.covers(path))
    }

    /// Calls `each` with the selected files: pattern by pattern, and by name within one.
    pub fn visit(&self, mut each: impl FnMut(&Path) -> Result<(), UserError>) -> Result<(), UserError> {
        let mut names = BTreeSet::new();
        let mut unused: Vec<&Pattern> = self.unwanted.iter().collect();
        for pattern in &self.wanted {
            let mut matched = false;
            for path in pattern.paths(&self.cwd)? {
                matched = true;
                unused.retain(|unwanted| !unwanted.covers(&path));
                if !self.unwanted.iter().any(|unwanted| unwanted.covers(&path)) {
                    let parts = path.strip_prefix(&self.cwd).unwrap_or(&path).iter();
                    names.extend(parts.map(|part| part.to_string_lossy().into_owned()));
                    each(&path)?;
                }
            }
            if !matched {
                return Err(UserError::input(
                    format!("{} matches no file in {}", quoted(&pattern.text), self.cwd.display()),
                    "`**/` reaches into folders, as in '**/*.rs'; a file that .gitignore hides must be named exactly",
                ));
            }
        }
        // A name that leaves nothing out may only be absent here, unless it is one slip from a name that goes.
        let unused = unused.iter().filter_map(|pattern| pattern.text.strip_prefix("**/"));
        for name in unused.map(|name| name.trim_end_matches('/')) {
            let is_ignored = self.cwd.join(name).exists();
            if let Some(near) = names.iter().find(|near| !is_ignored && is_slip_for(name, near)) {
                return Err(UserError::input(
                    format!("{} leaves nothing out", quoted(&format!("!{name}"))),
                    format!("did you mean {}?", quoted(&format!("!{near}"))),
                ));
            }
        }
        Ok(())
    }
}

impl Pattern {
    /// A misspelt path would leave nothing out.
    fn existing(self, reader: &Reader) -> Result<Self, UserError> {
        let given = self.base.strip_prefix(reader.cwd()).unwrap_or(&self.base);
        self.base.symlink_metadata().map_err(|error| unreadable(given, &self.base, &error))?;
        Ok(self)
    }

    fn new(reader: &Reader, text: &str) -> Result<Self, UserError> {
        let refuse = |cause: &dyn std::fmt::Display| {
            UserError::input(
                format!("{} is not a file pattern: {cause}", quoted(text)),
                "write a path, or a pattern such as 'src/**/*.rs'",
            )
        };
        if text.is_empty() {
            return Err(refuse(&"it is empty"));
        }
        // A name such as `[id].tsx` is a file before it is a pattern.
        let parts: Vec<_> = Path::new(text).iter().collect();
        let is_literal = |count: &usize| {
            let start: PathBuf = parts[..*count].iter().collect();
            !parts[count - 1].to_string_lossy().contains(WILDCARDS) || reader.cwd().join(start).exists()
        };
        let literal = (1..=parts.len()).take_while(is_literal).count();
        let base = reader.resolve(&parts[..literal].iter().collect::<PathBuf>())?;
        let rest: Vec<_> = parts[literal..].iter().map(|part| part.to_string_lossy()).collect();
        let rest = (!rest.is_empty())
            .then(|| {
                // On Windows, `!*.key` must also leave out `A.KEY`.
                GlobBuilder::new(&rest.join("/"))
                    .literal_separator(true)
                    .case_insensitive(cfg!(windows))
                    .build()
            })
            .transpose()
            .map_err(|error| refuse(error.kind()))?;
        Ok(Self { text: text.to_owned(), base, rest: rest.map(|glob| glob.compile_matcher()) })
    }

    /// Whether it matches the path, or a folder that the path is in.
    fn covers(&self, path: &Path) -> bool {
        path.strip_prefix(&self.base).is_ok_and(|below| {
            let mut places = below.ancestors().filter(|place| !place.as_os_str().is_empty());
            self.rest.as_ref().is_none_or(|rest| places.any(|place| rest.is_match(place)))
        })
    }

    fn paths(&self, cwd: &Path) -> Result<Box<dyn Iterator<Item = PathBuf> + '_>, UserError> {
        if self.rest.is_none() {
            let metadata = self
                .base
                .metadata()
                .map_err(|error| unreadable(Path::new(&self.text), &self.base, &error))?;
            if !metadata.is_dir() {
                return Ok(Box::new(std::iter::once(self.base.clone())));
            }
        }
        if !self.base.is_dir() || is_ignored(&self.base, cwd) {
            return Ok(Box::new(std::iter::empty()));
        }
        let glob = self.rest.as_ref().map(|rest| rest.glob().glob());
        let depth = glob.filter(|glob| !glob.contains("**")).map(|glob| glob.split('/').count());
        let entries = walk(&self.base)
            .max_depth(depth)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(|entry| !is_version_control(entry.file_name()))
            .build();
        Ok(Box::new(entries.filter_map(|entry| match entry {
            Ok(entry) => Some(entry.into_path()).filter(|path| {
                let below = path.strip_prefix(&self.base).unwrap_or(path);
                self.rest.as_ref().is_none_or(|rest| rest.is_match(below)) && !path.is_dir()
            }),
            // A folder that cannot be listed is passed on, so that it is named as skipped.
            Err(ignore::Error::WithPath { path, .. }) => Some(path),
            Err(_) => None,
        })))
    }
}

fn is_version_control(name: &OsStr) -> bool {
    matches!(name.to_str(), Some(".git" | ".hg" | ".svn" | ".jj"))
}

fn walk(root: &Path) -> WalkBuilder {
    // Outside a repository, a .gitignore still says what is not source.
    let in_repository = root.ancestors().any(|folder| folder.join(".git").exists());
    let mut builder = WalkBuilder::new(root);
    builder.hidden(false).require_git(in_repository);
    builder
}

/// A walk never tests its own root, so this one starts at `cwd` and sees whether it gets there.
fn is_ignored(folder: &Path, cwd: &Path) -> bool {
    if !folder.starts_with(cwd) || folder.iter().any(|part| part == "..") {
        return false;
    }
    let goal = folder.to_owned();
    let mut on_the_way =
        walk(cwd).filter_entry(move |entry| goal.starts_with(entry.path())).build().flatten();
    !on_the_way.any(|entry| entry.path() == folder || entry.path_is_symlink())
}
