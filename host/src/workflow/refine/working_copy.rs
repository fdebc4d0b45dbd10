//! The draft as it grows from round to round, beside the files that it would replace. Nothing here touches the disk.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::diff::FileChange;
use super::draft::Draft;
use super::edits::{Edit, Unmask};
use super::file_format::encode_like;
use super::loss::{describe_loss, line_in_place_of_text};
use super::paths::{PathMap, without_dot};
use super::result::JudgedBy;
use crate::input::{TextFile, decode, normalize_line_ends, quoted};

/// One file of a creator's reply, as its role parsed it.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Proposal {
    pub path: String,
    /// The whole file. Without it, `edits` apply.
    pub text: Option<String>,
    pub edits: Vec<Edit>,
    /// Lines that the role takes to stand for text that was left out.
    pub elisions: Vec<String>,
    /// Lines that do so only where they take the place of text that the file has.
    pub possible_elisions: Vec<String>,
    /// The creator says that it means to replace most of the file.
    pub rewrite: bool,
}

/// A file that was on disk before the draft.
pub struct Original {
    pub bytes: Vec<u8>,
    /// What the creator was shown, which differs from `bytes` if the person has changed the file since.
    pub text: String,
    /// `text` with its secrets masked.
    pub masked: String,
}

/// Why the host sends a file back to the creator.
#[derive(Debug)]
pub struct Rejection {
    pub judged_by: JudgedBy,
    pub reason: String,
}

#[derive(Default)]
pub struct WorkingCopy {
    /// With masks in place of secrets, which is how sites are shown it.
    pub draft: Draft,
    pub originals: BTreeMap<String, Original>,
    /// Files that are published only if the person says so, and why.
    pub doubts: BTreeMap<String, String>,
    /// Files whose creator has been asked whether it means them to shrink.
    questioned: BTreeSet<String>,
    /// The edits that went in since the last round in which nothing was rejected. A creator tends to repeat them.
    applied_edits: Vec<(String, Edit)>,
}

impl WorkingCopy {
    /// The masked text that an edit of this file starts from.
    pub fn current_text(&self, path: &str) -> Option<&str> {
        self.draft.text_of(path).or(self.originals.get(path).map(|original| &*original.masked))
    }

    /// Takes all of one file's change, or none of it. `name` is the file's path in prompts. `source` is the text that
    /// edits start from if the file is a new copy of another.
    pub fn apply(
        &mut self,
        proposal: &Proposal,
        name: &str,
        source: Option<&str>,
        unmask: Unmask,
    ) -> Result<(), Rejection> {
        let (path, name) = (&proposal.path, quoted(name));
        let reject = |judged_by, reason| Err(Rejection { judged_by, reason });
        let current = self.current_text(path).or(source).unwrap_or_default();
        let mut text = normalize_line_ends(proposal.text.as_deref().unwrap_or(current));
        let is_new =
            |edit: &&Edit| !self.applied_edits.iter().any(|(other, done)| other == path && done == *edit);
        let edits: Vec<&Edit> = proposal.edits.iter().filter(is_new).collect();
        for edit in &edits {
            match edit.apply(&text, unmask) {
                Ok(edited) => text = edited,
                Err(reason) => return reject(JudgedBy::Edits, format!("An edit of {name} {reason}")),
            }
        }
        let occurrences =
            |text: &str, elision: &str| text.lines().filter(|line| line.trim() == elision).count();
        let is_added = |elision: &&String| occurrences(&text, elision) > occurrences(current, elision);
        let possible: Vec<&str> =
            proposal.possible_elisions.iter().filter(is_added).map(String::as_str).collect();
        let elision = proposal.elisions.iter().find(is_added).map(String::as_str);
        if let Some(elision) = elision.or_else(|| line_in_place_of_text(current, &text, &possible)) {
            let reason = format!(
                "{name} leaves text out at {}. That line would be saved as it is. Give edits, or the complete text.",
                quoted(elision)
            );
            return reject(JudgedBy::Edits, reason);
        }
        let original = self.originals.get(path);
        if let Some(Err(reason)) = original.map(|original| encode_like(&original.bytes, &unmask(&text))) {
            return reject(JudgedBy::Encoding, format!("{name} {reason}"));
        }
        if proposal.text.is_some() {
            let loss = |before: &str| describe_loss(before, &text).filter(|_| !proposal.rewrite);
            let doubt = original.and_then(|original| loss(&original.masked));
            // A creator may reword all of a file that is its own.
            let is_suspect = original.is_some() || text.len() < current.len();
            if let Some(loss) = loss(current).filter(|_| is_suspect && !self.questioned.contains(path)) {
                self.questioned.insert(path.clone());
                let reason = format!(
                    "Your text for {name} would replace the whole file, and {loss}. To change a part, give edits. If \
                     you do mean to replace it, say that it is a rewrite."
                );
                return reject(JudgedBy::Edits, reason);
            }
            match doubt {
                Some(loss) => self.doubts.insert(path.clone(), format!("it {loss} in {name}")),
                None => self.doubts.remove(path),
            };
            self.applied_edits.retain(|(other, _)| other != path);
        }
        self.applied_edits.extend(edits.into_iter().map(|edit| (path.clone(), edit.clone())));
        self.draft.set(path, text);
        Ok(())
    }

    /// After this, an edit that is given again is meant to apply again.
    pub fn forget_applied_edits(&mut self) {
        self.applied_edits.clear();
    }

    pub fn withdraw(&mut self, path: &str) {
        self.draft.files.retain(|file| file.path != path);
        self.applied_edits.retain(|(other, _)| other != path);
        self.doubts.remove(path);
    }

    pub fn unmasked(&self, unmask: Unmask) -> Draft {
        let unmasked = |file: &TextFile| TextFile { path: file.path.clone(), text: unmask(&file.text) };
        Draft { files: self.draft.files.iter().map(unmasked).collect() }
    }

    /// Each file of the draft as it would be written.
    pub fn changes(&self, unmask: Unmask) -> Vec<FileChange> {
        let change = |TextFile { path, text }: TextFile| {
            let old = self.originals.get(without_dot(&path)).map(|original| original.bytes.clone());
            let encoded = old.as_ref().and_then(|old| encode_like(old, &text).ok());
            FileChange { path, old, new: encoded.unwrap_or(text.into_bytes()) }
        };
        self.unmasked(unmask).files.into_iter().map(change).collect()
    }

    /// A file of the draft that was no longer as the creator saw it when it was read from disk.
    pub fn outdated_file(&self) -> Option<&str> {
        let is_outdated =
            |original: &Original| decode(&original.bytes, "").ok().as_ref() != Some(&original.text);
        self.draft.paths().find(|path| self.originals.get(without_dot(path)).is_some_and(is_outdated))
    }

    /// For the reviewer: how the draft changes existing files, with their secrets masked.
    pub fn diff(&self, paths: &PathMap) -> String {
        let as_lines =
            |text: &str| text.lines().flat_map(|line| [line, "\n"]).collect::<String>().into_bytes();
        let patch = |file: &TextFile| {
            let old = Some(as_lines(&self.originals.get(&file.path)?.masked));
            let change = FileChange { path: paths.in_prompt(&file.path), old, new: as_lines(&file.text) };
            Some(match change.changes_nothing() {
                true => format!("No change to {}\n", change.path),
                false => String::from_utf8_lossy(&change.patch(&change.path)).into_owned(),
            })
        };
        self.draft.files.iter().filter_map(patch).collect()
    }
}
