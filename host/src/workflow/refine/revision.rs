//! Applies a creator's reply to the working copy. No file is replaced that the creator has not seen.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::draft::Draft;
use super::existing::Existing;
use super::file_format::encode_like;
use super::loss::describe_loss;
use super::paths::{first_refusal, without_dot};
use super::result::{JudgedBy, RoundVerdict};
use super::spec::{Spec, listing};
use super::working_copy::{Original, Proposal, Rejection, WorkingCopy};
use crate::engine::{Run, RunError};
use crate::input::secrets::masks_in;
use crate::input::{FileSet, TextFile, quoted};

/// What a creator's role parses a reply into.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CreatorReply {
    pub files: Vec<Proposal>,
    /// Files to take out of the draft.
    pub withdrawn: Vec<String>,
    pub no_change: bool,
    pub missing: Option<String>,
    pub question: Option<String>,
}

/// Whether a file may be written.
enum Access {
    Open,
    /// The creator has not seen this text. The spec now has it.
    NewlyShown,
    /// Only the person can say what is to happen, and this asks them.
    Blocked(String),
}

pub struct Reviser<'a> {
    run: &'a Run,
    pub spec: Spec<'a>,
    pub copy: WorkingCopy,
    /// Files that were added to the spec after the creator's chat got it.
    pub unsent: FileSet,
    /// Files that the run has waited for, which the person's reply may have dealt with.
    blocked: BTreeSet<String>,
}

impl<'a> Reviser<'a> {
    pub fn new(run: &'a Run, spec: Spec<'a>) -> Self {
        Self { run, spec, copy: WorkingCopy::default(), unsent: FileSet::default(), blocked: BTreeSet::new() }
    }

    /// Takes each file that is sound. Gives a verdict if any is not, and the draft is then not reviewed.
    pub async fn apply(&mut self, reply: CreatorReply) -> Result<Option<RoundVerdict>, RunError> {
        let withdrawn: Vec<String> =
            reply.withdrawn.iter().filter_map(|name| self.spec.paths.in_draft(name).ok()).collect();
        let placed = match self.place(reply.files, &withdrawn) {
            Ok(placed) => placed,
            Err(refusal) => {
                let notes = format!("{refusal} Nothing of that reply was saved.");
                return Ok(Some(RoundVerdict::retry(JudgedBy::Names, notes, [refusal])));
            }
        };
        withdrawn.iter().for_each(|path| self.copy.withdraw(path));
        let (mut rejections, mut questions, mut saved) = (Vec::new(), Vec::new(), Vec::new());
        for (written_name, proposal) in placed {
            let name = self.spec.paths.in_prompt(&proposal.path);
            let is_known = self.copy.current_text(&proposal.path).is_some();
            match if is_known { Access::Open } else { self.look_up(&proposal.path).await? } {
                Access::Open => match self.take(&proposal, &written_name).await? {
                    Ok(()) => saved.push(quoted(&name)),
                    Err(rejection) => rejections.push(rejection),
                },
                Access::NewlyShown => {
                    let reason = format!(
                        "{} already exists, and you had not seen its text. Change it only if the task needs that, and \
                         keep what it has.",
                        quoted(&name)
                    );
                    rejections.push(Rejection { judged_by: JudgedBy::Existing, reason });
                }
                Access::Blocked(question) => questions.push(question),
            }
        }
        if rejections.is_empty() && questions.is_empty() {
            self.copy.forget_applied_edits();
            return Ok(None);
        }
        let judged_by = rejections.first().map_or(JudgedBy::Existing, |rejection| rejection.judged_by);
        let reasons: Vec<String> = rejections.into_iter().map(|rejection| rejection.reason).collect();
        let list: String = reasons.iter().chain(&questions).map(|reason| format!("- {reason}\n")).collect();
        let saved = if saved.is_empty() {
            String::new()
        } else {
            format!("\nThese were saved: {}.", saved.join(", "))
        };
        let notes = format!("None of what your last reply did to these files was saved:\n{list}{saved}");
        let notes = notes.trim_end().to_owned();
        Ok(Some(match questions.is_empty() {
            true => RoundVerdict::retry(judged_by, notes, reasons),
            false => {
                RoundVerdict { notes, ..RoundVerdict::for_person(JudgedBy::Existing, questions.join("\n")) }
            }
        }))
    }

    /// Gives each file its path in the draft, beside the name that the creator wrote.
    fn place(
        &self,
        mut files: Vec<Proposal>,
        withdrawn: &[String],
    ) -> Result<Vec<(String, Proposal)>, String> {
        let paths = &self.spec.paths;
        if let Some(only_file) = self.spec.job.file_name() {
            let output = quoted(&paths.in_prompt(only_file));
            // Under whatever name, a lone file cannot harm a target that does not exist.
            let is_new =
                self.spec.text_of(only_file).is_none() && self.copy.current_text(only_file).is_none();
            if !(is_new && files.len() == 1) {
                let folder = self.spec.job.out.as_ref().map(|target| target.folder());
                let others: Vec<Proposal>;
                (files, others) =
                    files.into_iter().partition(|file| paths.names_only_file(&file.path, only_file, folder));
                let others: Vec<String> = others.iter().map(|file| quoted(&file.path)).collect();
                match (files.is_empty(), others.join(", ")) {
                    (_, others) if others.is_empty() => {}
                    (true, others) => return Err(format!("Only {output} can be written, and not {others}.")),
                    (false, others) => self
                        .run
                        .warn(format!("the creator's {others} was left out, since only {output} is written")),
                }
            }
        }
        let known: BTreeSet<&str> =
            self.copy.draft.paths().chain(paths.spec_files.keys().map(String::as_str)).collect();
        let mut placed: Vec<(String, Proposal)> = Vec::new();
        for file in files {
            let path = match (self.spec.job.file_name(), known.first()) {
                (Some(only_file), _) => only_file.to_owned(),
                (None, Some(only)) if file.path.is_empty() && known.len() == 1 => only.to_string(),
                (None, _) if file.path.is_empty() => {
                    return Err("An edit does not say which file it is for.".into());
                }
                (None, _) => paths.in_draft(&file.path)?,
            };
            add_proposal(&mut placed, path, file)?;
        }
        let given = || placed.iter().map(|(_, file)| &*file.path);
        let stays = |path: &&str| {
            !given().any(|other| other == *path) && !withdrawn.iter().any(|other| other == path)
        };
        // The person chose the name of a single file.
        let refusal = first_refusal(self.copy.draft.paths().filter(stays).chain(given()));
        refusal.filter(|_| self.spec.job.file_name().is_none()).map_or(Ok(placed), Err)
    }

    async fn take(
        &mut self,
        proposal: &Proposal,
        written_name: &str,
    ) -> Result<Result<(), Rejection>, RunError> {
        let run = self.run;
        let texts = proposal.text.iter().chain(proposal.edits.iter().map(|edit| &edit.replace));
        // A mask that cannot be undone would be written in place of the person's secret.
        let mut masks = texts.flat_map(|text| masks_in(text)).map(|(_, mask)| mask);
        if let Some(mask) = masks.find(|mask| run.unmask(mask) == *mask && !self.spec.contains(mask)) {
            let reason =
                format!("{mask} stands for no value. Copy each masked value exactly as the spec has it.");
            return Ok(Err(Rejection { judged_by: JudgedBy::Masks, reason }));
        }
        let is_copy = proposal.text.is_none() && self.copy.current_text(&proposal.path).is_none();
        let source = match self.spec.file(written_name).filter(|_| is_copy) {
            Some(file) => Some(masked_text(run, &format!("source-{}", file.path), file).await?),
            None => None,
        };
        let name = self.spec.paths.in_prompt(&proposal.path);
        Ok(self.copy.apply(proposal, &name, source.as_deref(), &|text| run.unmask(text)))
    }

    /// The person may have changed files before they replied, so the draft's files are read again. Gives a note for
    /// the creator on each whose changes are dropped.
    pub async fn read_files_again(&mut self) -> Result<Vec<String>, RunError> {
        let mut before = std::mem::take(&mut self.copy.originals);
        let mut paths = std::mem::take(&mut self.blocked);
        paths.extend(self.copy.draft.paths().map(str::to_owned));
        let mut notes = Vec::new();
        for path in paths {
            let (access, old) = (self.look_up(&path).await?, before.remove(&path));
            let text = self.copy.originals.get(&path).map(|original| &original.text);
            let has_changed = text.is_some() && text != old.as_ref().map(|old| &old.text);
            if (has_changed || matches!(access, Access::Blocked(_)))
                && self.copy.draft.text_of(&path).is_some()
            {
                self.copy.withdraw(&path);
                let name = quoted(&self.spec.paths.in_prompt(&path));
                notes.push(format!(
                    "{name} has changed on disk, so your changes to it are dropped. Make them again."
                ));
            }
        }
        Ok(notes)
    }

    /// Replaces the draft with one that an earlier release has already judged, as it is.
    pub async fn adopt(&mut self, files: Vec<Proposal>) -> Result<Option<RoundVerdict>, RunError> {
        let whole = |file: Proposal| TextFile { path: file.path, text: file.text.unwrap_or_default() };
        self.copy.draft = Draft { files: files.into_iter().map(whole).collect() };
        self.copy.doubts.clear();
        if let Some(refusal) = first_refusal(self.copy.draft.paths()) {
            return Ok(Some(RoundVerdict::retry(JudgedBy::Names, refusal.clone(), [refusal])));
        }
        for TextFile { path, text } in self.copy.draft.files.clone() {
            let Existing::File(file) = self.read(without_dot(&path))? else { continue };
            let seen = self.spec.text_of(without_dot(&path)).map(str::to_owned);
            let seen = seen.or((file.text == text).then(|| text.clone())).unwrap_or_default();
            let name = quoted(&self.spec.paths.in_prompt(&path));
            let loss = describe_loss(&seen, &text).map(|loss| format!("it {loss} in {name}"));
            let unencodable = encode_like(&file.bytes(), &text)
                .err()
                .map(|_| format!("the encoding of {name} cannot hold it"));
            self.copy.doubts.extend(loss.or(unencodable).map(|doubt| (without_dot(&path).into(), doubt)));
            self.keep_original(&path, file.bytes(), seen).await?;
        }
        Ok(None)
    }

    /// Puts the paths of an adopted draft into today's form, and drops those that are refused.
    pub fn normalize_paths(&mut self) {
        let is_one_file = self.spec.job.file_name().is_some();
        let allowed = |path: &str| {
            (is_one_file || first_refusal([path]).is_none()).then(|| without_dot(path).to_owned())
        };
        self.copy.draft = self.copy.draft.renamed(allowed);
    }

    /// Reads the file at `path`, once for each reply of the person's.
    fn read(&self, path: &str) -> Result<Existing, RunError> {
        let Some(target) = &self.spec.job.out else { return Ok(Existing::Absent) };
        self.run.once(&format!("file-{}-{path}", self.spec.decisions.len()), || {
            let home = dunce::canonicalize(self.run.home())?;
            if target.folder.join(path).starts_with(&home) && !target.folder.starts_with(&home) {
                return Ok(Existing::Unwritable("it is among tabcouncil's own files".into()));
            }
            let was_sent = |text: &str| self.spec.text_of(path).is_some() || self.spec.was_supplied(text);
            Ok(Existing::read(target, &self.spec.paths, path, was_sent))
        })
    }

    async fn look_up(&mut self, path: &str) -> Result<Access, RunError> {
        let (name, seen) =
            (quoted(&self.spec.paths.in_prompt(path)), self.spec.text_of(path).map(str::to_owned));
        // Until the person has replied, a file that they change stays theirs, and publishing stops at it.
        let seen_at_start = seen.clone().filter(|_| self.spec.decisions.is_empty());
        let question = match (self.read(path)?, seen_at_start) {
            (Existing::Absent, None) => return Ok(Access::Open),
            (Existing::Absent, Some(seen)) => return self.keep_original(path, Vec::new(), seen).await,
            (Existing::File(file), Some(seen)) => return self.keep_original(path, file.bytes(), seen).await,
            (Existing::File(file), None) => {
                self.keep_original(path, file.bytes(), file.text.clone()).await?;
                let is_blank = file.text.trim().is_empty() && seen.is_none();
                if seen.as_ref() == Some(&file.text) || self.spec.was_supplied(&file.text) || is_blank {
                    return Ok(Access::Open);
                }
                self.run.warn(format!("{name} was added to the spec, since the creator wanted to change it"));
                self.unsent.files.push(self.spec.add_file(path, file.text));
                return Ok(Access::NewlyShown);
            }
            (Existing::Withheld(reason), _) => format!(
                "The draft would replace {name}, which the creator has not seen. It is not sent unasked ({reason}). \
                 The user can supply it with `reply --file`, move it away, or say to leave it alone."
            ),
            (Existing::Unwritable(reason), _) => {
                format!("The draft has {name}, which cannot be written: {reason}.")
            }
        };
        self.blocked.insert(path.into());
        Ok(Access::Blocked(question))
    }

    async fn keep_original(&mut self, path: &str, bytes: Vec<u8>, text: String) -> Result<Access, RunError> {
        let file = TextFile { path: self.spec.paths.in_prompt(path), text };
        let masked = masked_text(self.run, &format!("{}-{path}", self.spec.decisions.len()), &file).await?;
        self.copy.originals.insert(without_dot(path).into(), Original { bytes, text: file.text, masked });
        Ok(Access::Open)
    }
}

/// Edits of one file add up. Beside its whole text, they may only show what changed, and must not apply again.
fn add_proposal(placed: &mut Vec<(String, Proposal)>, path: String, file: Proposal) -> Result<(), String> {
    match placed.iter_mut().find(|(_, other)| other.path == path) {
        Some((_, other)) if file.text.is_none() && other.text.is_none() => {
            other.edits.extend(file.edits);
            other.elisions.extend(file.elisions);
            other.possible_elisions.extend(file.possible_elisions);
        }
        Some(_) => {
            return Err(format!(
                "The file {} is given twice. Give its whole text or edits, once.",
                quoted(&path)
            ));
        }
        None => placed.push((file.path.clone(), Proposal { path, ..file })),
    }
    Ok(())
}

/// A file is masked as the spec lists it, since its name and its whole lines are what give some secrets away. In a
/// diff, or with line numbers, they might not be found. It is journalled because it goes into later steps' input.
async fn masked_text(run: &Run, key: &str, file: &TextFile) -> Result<String, RunError> {
    const LINES_BEFORE_TEXT: usize = 2;
    let listed = run.masked(&listing(&FileSet { files: vec![file.clone()], skipped: Vec::new() })).await?;
    let lines = listed.split_inclusive('\n').skip(LINES_BEFORE_TEXT).take(file.text.lines().count());
    run.once(&format!("masked-{key}"), || Ok(lines.collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_add_up_but_not_with_a_whole_file() {
        let edits = || Proposal { edits: vec![Default::default()], ..Proposal::default() };
        let whole = || Proposal { text: Some("a".into()), ..Proposal::default() };
        let edit_count = |files: [Proposal; 2]| {
            let mut placed = Vec::new();
            let added = files.into_iter().try_for_each(|file| add_proposal(&mut placed, "a.py".into(), file));
            added.ok().map(|()| placed[0].1.edits.len())
        };
        let replies = [[edits(), edits()], [whole(), edits()], [edits(), whole()]];
        assert_eq!(replies.map(edit_count), [Some(2), None, None]);
    }
}
