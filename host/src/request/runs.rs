//! `list`, `show`, `wait`, `stop` and `undo`: requests about runs that exist.

use std::time::Duration;

use serde::Deserialize;

use super::context::Context;
use super::format::FormatFlags;
use super::values;
use crate::input::parse_duration;
use crate::model::{RunView, UserError};
use crate::service::{Detail, HostRequest};
use crate::workflow::refine::{Undone, patch_file};

/// About a screenful.
pub const SHORT_LIST: u32 = 20;

#[derive(Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct ListRequest {
    /// Show this many finished runs beside the unfinished ones [default: 20 on a terminal, else all]
    #[arg(long, value_name = "N")]
    pub limit: Option<u32>,
    /// Show every run
    #[arg(long, conflicts_with = "limit")]
    pub all: bool,
}

impl ListRequest {
    /// `is_short` applies [`SHORT_LIST`] where no limit is given.
    pub fn host_request(&self, context: &Context, is_short: bool) -> HostRequest {
        let limit = self.limit.or(is_short.then_some(SHORT_LIST));
        match context.reader.is_confined() {
            true => HostRequest::ListInProject { project: context.reader.cwd().into(), limit },
            false => HostRequest::List { limit },
        }
    }
}

#[derive(Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct ShowRequest {
    /// The run's number or id, or `last`
    pub run: String,
    /// A step's id
    pub step: Option<String>,
    /// Print a refine's change, written or not, as a patch for `git apply`
    #[arg(long, conflicts_with = "step")]
    pub diff: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub format: FormatFlags,
}

impl ShowRequest {
    /// For `--diff`. It is in the encodings of the files that it changes.
    pub async fn patch(&self, context: &Context) -> Result<Vec<u8>, UserError> {
        let RunView { run_id, number, .. } = self.fetch(context).await?;
        let file = patch_file(&context.home.run_folder(&run_id));
        std::fs::read(&file).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => UserError::run(
                format!("run {number} has no diff"),
                format!("a refine has one once it has a draft; `tabcouncil show {number}` says where the run stands"),
            ),
            _ => UserError::run(format!("cannot read {}: {error}", file.display()), "check its permissions"),
        })
    }

    /// If a step is named, the run has only that step.
    pub async fn fetch(&self, context: &Context) -> Result<RunView, UserError> {
        let run = context.find_run(self.run.clone()).await?;
        let detail = self.step.clone().map_or(Detail::Usual, Detail::Step);
        context.client().call(&HostRequest::Show { run, detail }).await
    }
}

#[derive(Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct WaitRequest {
    /// The run's number or id, or `last`
    pub run: String,
    /// Give up waiting after this long, with exit status 4; the run goes on
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    #[serde(deserialize_with = "values::duration")]
    pub timeout: Option<Duration>,
    #[command(flatten)]
    #[serde(flatten)]
    pub format: FormatFlags,
}

#[derive(Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct StopRequest {
    /// The run's number or id, or `last` [default: the newest unfinished run started from this directory]
    pub run: Option<String>,
}

impl StopRequest {
    pub async fn host_request(self, context: &Context) -> Result<HostRequest, UserError> {
        let run = match self.run {
            Some(name) => Some(context.find_run(name).await?),
            None if context.reader.is_confined() => Some(context.find_in_project(None).await?),
            None => None,
        };
        Ok(HostRequest::Stop { run, directory: context.reader.cwd().into() })
    }
}

#[derive(Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct UndoRequest {
    /// The run's number or id, or `last`
    pub run: String,
}

impl UndoRequest {
    pub async fn send(self, context: &Context) -> Result<Undone, UserError> {
        let run = context.find_run(self.run).await?;
        context.client().call(&HostRequest::Undo { run }).await
    }
}
