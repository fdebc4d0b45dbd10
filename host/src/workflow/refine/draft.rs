//! The text of a draft's files, and how a prompt lists it.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::input::{TextFile, fenced};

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

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| &*file.path)
    }

    pub fn text_of(&self, path: &str) -> Option<&str> {
        self.files.iter().find(|file| file.path == path).map(|file| &*file.text)
    }

    /// Adds the file, or replaces its text.
    pub fn set(&mut self, path: &str, text: String) {
        match self.files.iter_mut().find(|file| file.path == path) {
            Some(file) => file.text = text,
            None => self.files.push(TextFile { path: path.into(), text }),
        }
    }

    /// The files for which `rename` gives a path, under that path.
    pub fn renamed(&self, rename: impl Fn(&str) -> Option<String>) -> Self {
        let renamed = |file: &TextFile| Some(TextFile { path: rename(&file.path)?, text: file.text.clone() });
        Self { files: self.files.iter().filter_map(renamed).collect() }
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
