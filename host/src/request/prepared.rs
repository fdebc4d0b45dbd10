//! A run whose input is read and checked, and the requests to the host that start it or preview it.

use serde::Serialize;

use super::context::Context;
use super::flags::RunFlags;
use crate::input::{FileSet, estimate_tokens};
use crate::model::UserError;
use crate::service::{ClientHandler, DryRun, HostRequest, Submission, new_run_id};
use crate::workflow::Job;

const TEMPORARY_NOTE: &str = "temporary chat: the site keeps no copy, so if its tab closes, an unfinished answer \
    cannot be recovered and the chat cannot be replied to";

/// A request for a new run. There is one for each kind of run.
pub trait StartRequest {
    /// Checks the request and reads its files. Nothing is sent.
    fn prepare(self, context: &Context) -> Result<PreparedRun, UserError>;
}

pub struct PreparedRun {
    pub job: Job,
    pub flags: RunFlags,
    /// The files that went into the job's prompts.
    pub files: Vec<FileEntry>,
    /// These are stored with the run.
    pub warnings: Vec<String>,
    /// What was chosen for the caller, and why. These are shown once, and not stored.
    pub notes: Vec<String>,
    pub client_handler: Option<ClientHandler>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct FileEntry {
    pub path: String,
    pub bytes: usize,
    pub tokens: usize,
}

impl PreparedRun {
    /// Call it once all input is read, since it takes the reader's notes.
    pub(super) fn new(context: &Context, job: Job, flags: RunFlags) -> Self {
        let mut notes = context.reader.take_notes();
        // A mistake in the config file is reported when the request is made.
        notes.extend(flags.is_temporary(context).unwrap_or(false).then(|| TEMPORARY_NOTE.into()));
        Self { job, flags, files: Vec::new(), warnings: Vec::new(), notes, client_handler: None }
    }

    pub(super) fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    /// Lists files that the job holds, and warns of those that were skipped.
    pub(super) fn with_files(mut self, files: &FileSet) -> Self {
        for file in &files.files {
            if self.files.iter().all(|listed| listed.path != file.path) {
                let (bytes, tokens) = (file.text.len(), estimate_tokens(&file.text));
                self.files.push(FileEntry { path: file.path.clone(), bytes, tokens });
            }
        }
        self.warnings.extend(files.skipped.iter().map(ToString::to_string));
        self
    }

    fn submission(&self, context: &Context) -> Result<Box<Submission>, UserError> {
        Ok(Box::new(Submission {
            job: self.job.clone(),
            settings: context.settings()?,
            options: self.flags.options(context)?,
            directory: context.reader.cwd().into(),
            warnings: self.warnings.clone(),
        }))
    }

    /// With `rejoin`, repeating the request of an unfinished run only follows that run.
    pub fn start_request(&self, context: &Context, rejoin: bool) -> Result<HostRequest, UserError> {
        let attach = self.flags.execution.attach(self.client_handler.is_some());
        Ok(HostRequest::Start { id: new_run_id(), submission: self.submission(context)?, rejoin, attach })
    }

    pub async fn dry_run(&self, context: &Context) -> Result<DryRun, UserError> {
        context.client().call(&HostRequest::Preview(self.submission(context)?)).await
    }
}
