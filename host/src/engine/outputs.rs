//! How outputs reach those who read an answer: a later step gets its images and files, and a role its documents.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::error::RunError;
use super::pass::Pass;
use super::spec::{InputFile, StepSpec, brief};
use crate::chat::ChatAnswer;
use crate::model::{Attempt, Failure, Output, OutputKind, Part, Sent, limits};
use crate::plugin::{Judgement, Role};

/// Sites take about this many files with one prompt.
const MOST_UPLOADS: usize = 10;
/// How much a role is given of the files that a reply offers, in all. No draft is longer.
const OFFERED_TEXT_BYTES: u64 = 2 * limits::MIB as u64;

/// The images and files of the steps that `spec` depends on. Their documents are in the text.
pub fn input_files(pass: &Pass, spec: &StepSpec) -> Result<Vec<InputFile>, RunError> {
    let mut files: Vec<InputFile> = Vec::new();
    for step in &spec.depends_on {
        let Some(record) = pass.recorded(step)?.filter(|record| record.view.answer.is_some()) else {
            continue;
        };
        for Output { path, .. } in
            record.view.outputs.into_iter().filter(|it| it.kind != OutputKind::Document)
        {
            if files.iter().all(|earlier| earlier.path != path) {
                files.push(InputFile { step: step.clone(), path });
            }
        }
    }
    Ok(files)
}

/// Which of a step's input files go with its prompt.
pub struct Uploads<'a> {
    sent: Vec<&'a InputFile>,
    missing: Vec<&'a InputFile>,
    /// A judge knows the answers only by their labels.
    names_steps: bool,
}

impl<'a> Uploads<'a> {
    /// A judge quotes texts, and is only told of the files.
    pub fn of(spec: &'a StepSpec) -> Self {
        let is_judge = spec.judging.is_some();
        let (mut sent, mut missing): (Vec<_>, Vec<_>) =
            spec.input_files.iter().partition(|file| !is_judge && file.path.is_file());
        missing.extend(sent.drain(sent.len().min(MOST_UPLOADS)..));
        Self { sent, missing, names_steps: !is_judge }
    }

    /// The same with nothing uploaded, if that could get round the failure of `attempt`.
    pub fn after(mut self, attempt: &Attempt) -> Option<Self> {
        let detail = attempt.detail.as_deref().unwrap_or_default();
        let is_about_file = attempt.element == Some(Part::FileInput)
            || self.sent.iter().any(|file| detail.contains(&file.name()));
        let may_help = attempt.sent == Sent::No && is_about_file && !self.sent.is_empty();
        self.missing.append(&mut self.sent);
        may_help.then_some(self)
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.sent.iter().map(|file| file.path.clone()).collect()
    }

    /// For the person, if a step that should have had files goes without some.
    pub fn shortfall(&self) -> Option<String> {
        (self.names_steps && !self.missing.is_empty())
            .then(|| format!("it was told that these files are missing: {}", self.list(&self.missing)))
    }

    /// `prompt`, and what the model must know about the files.
    pub fn explained_in(&self, prompt: &str) -> String {
        let notes = [
            (&self.sent, "These files came with the answers above, and are attached"),
            (
                &self.missing,
                "These files came with the answers above, but are missing here, so you cannot see them",
            ),
        ];
        let notes = notes.into_iter().filter(|(files, _)| !files.is_empty());
        notes.fold(prompt.into(), |prompt, (files, note)| {
            format!("{}\n\n{note}: {}.", prompt.trim_end(), self.list(files))
        })
    }

    fn list(&self, files: &[&InputFile]) -> String {
        let named = files.iter().map(|file| match self.names_steps {
            true => format!("\"{}\" (from {})", file.name(), file.step),
            false => format!("\"{}\"", file.name()),
        });
        named.collect::<Vec<_>>().join(", ")
    }
}

/// An answer, for its role to accept or not.
pub struct AnswerToJudge<'a> {
    pub markdown: &'a str,
    pub outputs: &'a [Output],
    pub documents_start: Option<usize>,
    /// From [`lost_words`].
    pub lost: String,
    pub earlier_answer: Option<String>,
}

/// What the page has lost of an answer's source, as a role is told it.
pub fn lost_words(answer: &ChatAnswer) -> String {
    answer.lost.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

/// Each file that a reply offers, with its text if it has one. None if it offers none.
fn offered_files(outputs: &[Output]) -> Option<String> {
    let mut bytes_left = OFFERED_TEXT_BYTES;
    let mut files = Vec::new();
    for Output { title, path, .. } in outputs.iter().filter(|output| output.kind == OutputKind::File) {
        let fits = path.metadata().is_ok_and(|file| file.len() <= bytes_left);
        let text =
            fits.then(|| std::fs::read_to_string(path).ok()).flatten().filter(|text| !text.contains('\0'));
        bytes_left = bytes_left.saturating_sub(text.as_ref().map_or(0, String::len) as u64);
        files.push(json!({ "title": title, "text": text }));
    }
    (!files.is_empty()).then(|| Value::from(files).to_string())
}

impl AnswerToJudge<'_> {
    pub async fn judge(self, spec: &StepSpec, role: Option<&Role>) -> Result<Judgement, Failure> {
        let Some(role) = role else {
            let is_empty = self.markdown.trim().is_empty();
            return Ok(if is_empty {
                Judgement::Reject("the answer is empty".into())
            } else {
                Judgement::Accept(Value::Null)
            });
        };
        let mut brief = brief(spec, self.earlier_answer);
        brief.fields.extend((!self.lost.is_empty()).then(|| ("lost".into(), self.lost)));
        brief.fields.extend(offered_files(self.outputs).map(|files| ("answer_files".into(), files)));
        let Some((remark, documents)) =
            self.documents_start.and_then(|start| self.markdown.split_at_checked(start))
        else {
            return role.judge(&brief, self.markdown).await;
        };
        let files = self.outputs.iter().filter(|output| output.kind == OutputKind::Document).map(|output| {
            let name = output.path.file_name().unwrap_or_default().to_string_lossy();
            json!({ "title": output.title, "name": name, "text": std::fs::read_to_string(&output.path).ok() })
        });
        brief.fields.insert("answer_documents".into(), Value::from_iter(files).to_string());
        brief.fields.insert("answer_remark".into(), remark.trim_end().into());
        // A role may have asked for a last line, such as a status, and that is in the chat's own text.
        role.judge(&brief, format!("{documents}\n\n{remark}").trim_end()).await
    }
}
