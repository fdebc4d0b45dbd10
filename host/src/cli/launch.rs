//! Starting a run from the command line, and staying with it.

use serde::Serialize;

use super::progress::ProgressDisplay;
use super::render::{self, Focus};
use super::{Context, RunFlags, terminal};
use crate::input::{FileSet, estimate_tokens};
use crate::model::{Exit, RunView, UserError};
use crate::service::{DryRun, Errands, Event, Followed, Request, Submission, new_run_id};
use crate::store::RunRef;
use crate::workflow::Job;

/// A run that is ready to start. Each command that starts one turns its arguments into this.
pub struct Launch {
    pub job: Job,
    pub flags: RunFlags,
    /// The files that went into the job's prompts.
    pub files: Vec<FileEntry>,
    /// They stay with the run.
    pub warnings: Vec<String>,
    /// What the command chose, and why. Said once.
    pub notes: Vec<String>,
    pub errands: Option<Errands>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct FileEntry {
    pub path: String,
    pub bytes: usize,
    pub tokens: usize,
}

impl Launch {
    pub fn new(job: Job, flags: RunFlags) -> Self {
        Self { job, flags, files: Vec::new(), warnings: Vec::new(), notes: Vec::new(), errands: None }
    }

    /// Lists files that the job holds, and warns of those that were skipped.
    pub fn listing(mut self, files: &FileSet) -> Self {
        for file in &files.files {
            if self.files.iter().all(|listed| listed.path != file.path) {
                let (bytes, tokens) = (file.text.len(), estimate_tokens(&file.text));
                self.files.push(FileEntry { path: file.path.clone(), bytes, tokens });
            }
        }
        self.warnings.extend(files.skipped.iter().map(ToString::to_string));
        self
    }

    pub fn submission(&self, context: &Context) -> Result<Box<Submission>, UserError> {
        Ok(Box::new(Submission {
            job: self.job.clone(),
            settings: context.settings()?,
            options: self.flags.options(context)?,
            directory: context.reader.cwd().into(),
            warnings: self.warnings.clone(),
        }))
    }

    pub fn request(&self, context: &Context, rejoin: bool) -> Result<Request, UserError> {
        let attach = self.flags.conduct.attach(self.errands.is_some());
        Ok(Request::Start { id: new_run_id(), submission: self.submission(context)?, rejoin, attach })
    }

    pub async fn dry_run(&self, context: &Context) -> Result<DryRun, UserError> {
        context.client().call(&Request::Preview(self.submission(context)?)).await
    }

    pub async fn go(mut self, context: &Context) -> Result<Exit, UserError> {
        self.notes.extend(context.reader.take_notes());
        if !self.flags.dry_run {
            let request = self.request(context, false)?;
            return attend(context, request, &self.notes, self.errands.as_ref(), Focus::Run).await;
        }
        let dry_run = self.dry_run(context).await?;
        match context.json() {
            true => terminal::print_json(&render::dry_run_json(&self, &dry_run)),
            false => terminal::print(&render::dry_run(&self, &dry_run)),
        }
        Ok(Exit::Success)
    }
}

/// Sends a request that sets a run going, shows its progress and prints how it ends.
pub async fn attend(
    context: &Context,
    request: Request,
    notes: &[String],
    errands: Option<&Errands>,
    focus: Focus,
) -> Result<Exit, UserError> {
    let followed = stay_with(context, request, notes, errands).await?;
    Ok(followed.map_or(Exit::Stopped, |followed| conclude(context, followed, focus)))
}

/// Ctrl-C stops the run. A second one leaves without waiting for that, and gives None.
pub async fn stay_with(
    context: &Context,
    request: Request,
    notes: &[String],
    errands: Option<&Errands>,
) -> Result<Option<Followed>, UserError> {
    let client = context.client();
    let (accepted, mut number) = tokio::sync::watch::channel(None);
    let mut display = ProgressDisplay::new();
    let hear = |event: Event| {
        let first =
            matches!(&event, Event::Accepted(run) if accepted.send_replace(Some(run.number)).is_none());
        display.show(event);
        notes.iter().filter(|_| first).for_each(|note| display.line(note));
    };
    let interrupted = async {
        let _ = tokio::signal::ctrl_c().await;
        let stop = async {
            let run =
                number.wait_for(Option::is_some).await.ok().and_then(|number| *number).map(RunRef::from);
            let _ = client.call::<RunView>(&Request::Stop { run, directory: Default::default() }).await;
            std::future::pending::<()>().await;
        };
        tokio::select! { () = stop => {}, _ = tokio::signal::ctrl_c() => {} }
    };
    tokio::select! {
        biased;
        () = interrupted => Ok(None),
        followed = client.follow(request, hear, errands) => followed.map(Some),
    }
}

pub fn conclude(context: &Context, followed: Followed, focus: Focus) -> Exit {
    match followed {
        Followed::Ended(run) => {
            print_run(context, &run, focus);
            run.exit()
        }
        Followed::HostStopped => {
            terminal::say(
                "the host was stopped; the run carries on with the next command, such as `tabcouncil list`",
            );
            Exit::StillRunning
        }
    }
}

pub fn print_run(context: &Context, run: &RunView, focus: Focus) {
    if context.json() {
        terminal::print_json(run);
        render::receipt(run).inspect(|line| terminal::say(line));
    } else {
        let text = render::run(run, focus);
        terminal::print(&text.result);
        terminal::say(&text.aside);
    }
}
