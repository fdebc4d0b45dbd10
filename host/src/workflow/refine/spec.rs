//! The spec as it grows during a run, and the steps that give it to the two roles.

use std::collections::BTreeSet;

use super::RefineJob;
use super::draft::Draft;
use super::paths::PathMap;
use crate::engine::StepSpec;
use crate::input::{FileSet, TextFile, fenced};

pub struct Spec<'a> {
    pub job: &'a RefineJob,
    pub paths: PathMap,
    /// The job's files, and those that the creator has been shown since.
    files: FileSet,
    /// The person's replies.
    pub decisions: Vec<String>,
}

impl<'a> Spec<'a> {
    pub fn new(job: &'a RefineJob, paths: PathMap) -> Self {
        Self { job, paths, files: job.files.clone(), decisions: Vec::new() }
    }

    /// The text that the spec has for the draft's file at `path`.
    pub fn text_of(&self, path: &str) -> Option<&str> {
        self.file(self.paths.spec_files.get(path)?).map(|file| &*file.text)
    }

    /// A file of the spec by its path in prompts. An empty `name` finds the file of a spec that has only one.
    pub fn file(&self, name: &str) -> Option<&TextFile> {
        match &self.files.files[..] {
            [only] if name.is_empty() => Some(only),
            files => files.iter().find(|file| file.path == name),
        }
    }

    /// Adds a file, or replaces an older text of it.
    pub fn add_file(&mut self, path: &str, text: String) -> TextFile {
        let file = TextFile { path: self.paths.in_prompt(path), text };
        self.paths.spec_files.insert(path.into(), file.path.clone());
        self.files.files.retain(|other| other.path != file.path);
        self.files.files.push(file.clone());
        file
    }

    /// Whether `reply --file` has supplied a file with this text.
    pub fn was_supplied(&self, text: &str) -> bool {
        let listed = fenced(text);
        self.decisions.iter().any(|decision| decision.contains(&listed))
    }

    /// Whether the person's own text holds this.
    pub fn contains(&self, text: &str) -> bool {
        let files = self.files.files.iter().map(|file| &file.text);
        files
            .chain([&self.job.task])
            .chain(&self.job.history)
            .chain(&self.decisions)
            .any(|own| own.contains(text))
    }

    /// Both roles get their spec from here, so it is the same.
    fn step(&self, id: &str, role: &str) -> StepSpec {
        StepSpec::new(id, &self.job.task)
            .role(role)
            .explaining_masks()
            .field("files", listing(&self.files))
            .field("history", self.job.history.clone().unwrap_or_default())
            .field("decisions", self.decisions.join("\n\n"))
    }

    pub fn create_step(&self, id: &str) -> StepSpec {
        self.step(id, "draft_creator")
            .field("target", self.job.file_name().unwrap_or("/"))
            .primary(self.job.creator.clone())
            .apart_from(self.job.reviewer.iter().cloned().collect())
    }

    /// Tells a creator where it writes, and that it may edit the spec's files there and those in `known`.
    pub fn allow_edits<'p>(&self, step: StepSpec, known: impl Iterator<Item = &'p str>) -> StepSpec {
        let known = known.map(|path| self.paths.in_prompt(path));
        let editable: BTreeSet<String> = known.chain(self.paths.spec_files.values().cloned()).collect();
        let output =
            self.job.file_name().map_or(self.paths.prefix.clone(), |name| self.paths.in_prompt(name));
        step.field("output", output).field("editable", Vec::from_iter(editable).join("\n"))
    }

    pub fn review_step(&self, id: &str, draft: String) -> StepSpec {
        self.step(id, "draft_reviewer").field("draft", draft).primary(self.job.reviewer.clone())
    }

    /// The draft with the paths that prompts use.
    pub fn as_in_prompts(&self, draft: &Draft) -> Draft {
        draft.renamed(|path| Some(self.paths.in_prompt(path)))
    }
}

pub fn listing(files: &FileSet) -> String {
    files.after(String::new()).trim_start().into()
}
