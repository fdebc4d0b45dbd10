//! `list`, `show`, `wait` and `stop`: requests about runs that exist.

use std::time::Duration;

use serde::Deserialize;

use super::context::Context;
use super::values;
use crate::input::parse_duration;
use crate::model::{RunView, UserError};
use crate::service::{Detail, Request};
use crate::store::RunRef;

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
    pub fn host_request(&self, context: &Context, is_short: bool) -> Request {
        let limit = self.limit.or(is_short.then_some(SHORT_LIST));
        match context.reader.is_confined() {
            true => Request::ListInProject { project: context.reader.cwd().into(), limit },
            false => Request::List { limit },
        }
    }
}

#[derive(Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct ShowRequest {
    /// The run's number or id
    pub run: String,
    /// A step's id
    pub step: Option<String>,
}

impl ShowRequest {
    /// If a step is named, the run has only that step.
    pub async fn fetch(&self, context: &Context) -> Result<RunView, UserError> {
        let run = context.find_run(self.run.clone()).await?;
        let detail = self.step.clone().map_or(Detail::Usual, Detail::Step);
        context.client().call(&Request::Show { run, detail }).await
    }
}

#[derive(Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct WaitRequest {
    /// The run's number or id
    pub run: String,
    /// Give up waiting after this long, with exit status 4; the run goes on
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    #[serde(deserialize_with = "values::duration")]
    pub timeout: Option<Duration>,
}

#[derive(Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct StopRequest {
    /// The run's number or id [default: the newest unfinished run started from this directory]
    pub run: Option<String>,
}

impl StopRequest {
    pub async fn host_request(self, context: &Context) -> Result<Request, UserError> {
        let run = match context.reader.is_confined() {
            true => Some(context.find_in_project(self.run).await?),
            false => self.run.map(RunRef),
        };
        Ok(Request::Stop { run, directory: context.reader.cwd().into() })
    }
}
