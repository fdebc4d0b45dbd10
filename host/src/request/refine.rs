//! `refine`: one site creates, and another reviews.

use std::path::{Path, PathBuf, is_separator};

use super::check::CheckFlag;
use super::context::Context;
use super::flags::RunFlags;
use super::prepared::{PreparedRun, StartRequest};
use super::values::{self, provider_name};
use crate::input::{FileSet, TextFile, check_prompt_size, estimate_tokens, history};
use crate::model::UserError;
use crate::workflow::Job;
use crate::workflow::refine::{RefineJob, ReviewSubject, Target};

const MAX_RETRIES: u32 = 3;

#[derive(Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct RefineRequest {
    /// What to create or change, or - for standard input
    pub task: String,
    /// Write the result here once it passes: a file, or a folder ending in /; `undo` takes it back
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// A file that is part of the spec; can be repeated
    #[arg(long, value_name = "FILE")]
    pub spec: Vec<PathBuf>,
    /// The provider that creates
    #[arg(long, value_name = "PROVIDER", value_parser = provider_name)]
    #[serde(deserialize_with = "values::provider")]
    pub creator: Option<String>,
    /// The provider that reviews
    #[arg(long, value_name = "PROVIDER", value_parser = provider_name)]
    #[serde(deserialize_with = "values::provider")]
    pub reviewer: Option<String>,
    /// How often the creator may revise its draft before you are asked [default: 3]
    #[arg(long, value_name = "N")]
    pub max_retries: Option<u32>,
    #[command(flatten)]
    #[serde(skip)]
    pub check: CheckFlag,
    /// Give both roles your conversation with codex, claude or opencode
    #[arg(long, value_name = "SOURCE[:ID]")]
    #[serde(skip)]
    pub history: Option<String>,
    /// Review this file or folder, and create nothing
    #[arg(long, value_name = "PATH", conflicts_with_all = ["out", "creator"])]
    pub review_only: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    pub flags: RunFlags,
}

impl StartRequest for RefineRequest {
    fn prepare(self, context: &Context) -> Result<PreparedRun, UserError> {
        let reader = &context.reader.excluding(&self.flags.file);
        if let Some(out) = self.out.as_deref().filter(|_| reader.is_confined()) {
            check_confined_target(context, out)?;
        }
        let client_handler = self.check.client_handler(context, &self.flags.execution)?;
        let task = reader.request(&self.task)?;
        let files = self.spec_files(context)?;
        let (subject, skipped) =
            self.review_only.as_deref().map(|path| ReviewSubject::read(reader, path)).transpose()?.unzip();
        let out = self.out.as_deref().map(|path| self.target(context, path)).transpose()?;
        let (history, note) =
            self.history.as_deref().map(|source| conversation(context, source)).transpose()?.unzip();
        let extra_bytes =
            history.as_ref().map_or(0, String::len) + subject.as_ref().map_or(0, ReviewSubject::bytes);
        self.check.check_project_size(reader.cwd(), out.as_ref().map(Target::folder))?;
        let job = RefineJob {
            task,
            files,
            history,
            out,
            creator: self.creator,
            reviewer: self.reviewer,
            max_retries: self.max_retries.unwrap_or(MAX_RETRIES),
            check: client_handler.is_some(),
            review_only: subject,
            paths: None,
        };
        let named_files = job.files.files.len();
        let job = job.with_paths(reader, &self.flags.file)?;
        let files = job.files.clone();
        let added = files
            .files
            .get(named_files)
            .map(|file| format!("{} exists, so its text goes to both roles", file.path));
        check_prompt_size(files.after(job.task.clone()).len() + extra_bytes, "the spec")?;
        let prepared = PreparedRun::new(context, Job::Refine(Box::new(job)), self.flags)
            .with_files(&files)
            .with_files(&skipped.unwrap_or_default());
        Ok(PreparedRun { client_handler, ..prepared.with_notes(note.into_iter().chain(added)) })
    }
}

impl RefineRequest {
    fn spec_files(&self, context: &Context) -> Result<FileSet, UserError> {
        let read = |path: &PathBuf| {
            Ok(TextFile { path: path.display().to_string(), text: context.reader.file(path)? })
        };
        let mut files: Vec<TextFile> = self.spec.iter().map(read).collect::<Result<_, UserError>>()?;
        let others = self.flags.files_beside(context, self.review_only.is_some())?;
        files.extend(others.files);
        Ok(FileSet { files, skipped: others.skipped })
    }

    fn target(&self, context: &Context, path: &Path) -> Result<Target, UserError> {
        if self.review_only.is_some() {
            return Err(UserError::usage("--review-only creates nothing for --out", "drop one of them"));
        }
        Target::new(&context.reader.resolve(path)?, path.to_string_lossy().ends_with(is_separator))
    }
}

/// A file in these places could grant an origin or run a command, even where they lie inside the project.
fn check_confined_target(context: &Context, out: &Path) -> Result<(), UserError> {
    let target = context.reader.resolve(out)?;
    let home = context.home.root();
    let home = dunce::canonicalize(home).unwrap_or_else(|_| home.into());
    let in_git = target.iter().any(|part| part.eq_ignore_ascii_case(".git"));
    if in_git || home.starts_with(&target) {
        let message = format!("{} could change git's or tabcouncil's own files", out.display());
        return Err(UserError::input(message, "name another file or folder for `out`"));
    }
    Ok(())
}

/// The text, and a note on how much of it there is.
fn conversation(context: &Context, source: &str) -> Result<(String, String), UserError> {
    if context.reader.is_confined() {
        return Err(UserError::usage(
            "--history reads outside the project folder",
            "put what matters into the task",
        ));
    }
    let history::History { text, messages, origin } =
        history::load(source, context.reader.cwd(), &context.home)?;
    let (bytes, tokens) = (text.len(), estimate_tokens(&text));
    let note = format!(
        "history: {messages} messages from {origin} ({bytes} bytes, about {tokens} tokens) go to both roles"
    );
    Ok((text, note))
}
