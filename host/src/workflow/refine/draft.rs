//! A draft: the files that a creator wrote, whose names are not to be trusted.

use std::io;
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::input::{TextFile, fenced, quoted};
use crate::platform::create_private_dir;

const NAME_BYTES: usize = 200;
const PATH_BYTES: usize = 1000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Draft {
    pub files: Vec<TextFile>,
}

impl Draft {
    /// Tells this draft from the one that a redone step gives.
    pub fn hash(&self) -> String {
        let mut hasher = Sha256::new();
        self.files.iter().for_each(|file| hasher.update([&*file.path, "\0", &file.text, "\0"].concat()));
        hex::encode(&hasher.finalize()[..4])
    }

    /// What is wrong with the first name that may not be written.
    pub fn bad_name(&self) -> Option<String> {
        let folded = |file: &TextFile| PathBuf::from(file.path.trim_start_matches("./").to_lowercase());
        let paths: Vec<PathBuf> = self.files.iter().map(folded).collect();
        self.files.iter().enumerate().find_map(|(at, file)| {
            let clashes =
                paths[..at].iter().any(|other| other.starts_with(&paths[at]) || paths[at].starts_with(other));
            let fault =
                name_fault(&file.path).or(clashes.then_some("it clashes with another file of the draft"))?;
            Some(format!("The file name {} is refused: {fault}.", quoted(&file.path)))
        })
    }

    /// Writes the files under `folder`, but for those that an earlier pass wrote.
    pub fn save(&self, folder: &Path) -> io::Result<()> {
        create_private_dir(folder)?;
        let dir = Dir::open_ambient_dir(folder, ambient_authority())?;
        for file in self.files.iter().filter(|file| !dir.exists(&file.path)) {
            super::publish::Staged::write(&dir, file)?.commit()?;
        }
        Ok(())
    }

    pub fn paths_in(&self, folder: &Path) -> Vec<PathBuf> {
        self.files.iter().map(|file| folder.join(&file.path).components().collect()).collect()
    }

    pub fn plain(&self) -> String {
        self.listed(str::to_owned)
    }

    /// For a reviewer, who cites lines.
    pub fn numbered(&self) -> String {
        self.listed(|text| {
            (1..).zip(text.lines()).map(|(number, line)| format!("{number} | {line}\n")).collect()
        })
    }

    fn listed(&self, shown: fn(&str) -> String) -> String {
        let files =
            self.files.iter().map(|file| format!("File: {}\n{}", file.path, fenced(&shown(&file.text))));
        files.collect::<Vec<_>>().join("\n\n")
    }
}

fn name_fault(path: &str) -> Option<&'static str> {
    let parts: Vec<&str> = path.trim_start_matches("./").split('/').collect();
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
pub mod tests {
    use super::*;

    pub fn draft(paths: &[&str]) -> Draft {
        Draft {
            files: paths
                .iter()
                .map(|path| TextFile { path: path.to_string(), text: "new\n".into() })
                .collect(),
        }
    }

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
            assert!(draft(&[path]).bad_name().is_some(), "{path}");
        }
        assert!(draft(&["a", "./A"]).bad_name().is_some());
        assert!(draft(&["a/b", "a"]).bad_name().is_some());
        assert_eq!(draft(&["./a.md", "src/a..b.rs", ".gitignore", "说明.md"]).bad_name(), None);
    }
}
