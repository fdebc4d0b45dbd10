//! `reply`: more text for a run that has already started.

use super::check::CheckFlag;
use super::context::Context;
use super::flags::ExecutionFlags;
use super::values::{self, provider_name};
use crate::model::{Reply, Tier, UserError};
use crate::service::{ClientHandler, HostRequest};

#[derive(Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct ReplyRequest {
    /// The run's number or id, or `last`
    pub run: String,
    /// What to say, or - for standard input
    #[arg(required_unless_present_any = ["provider", "tier"])]
    pub text: Option<String>,
    /// The step whose chat to continue; a plan or a panel needs one, and without one a council asks every member
    #[arg(long)]
    pub step: Option<String>,
    /// Give a task to this provider, in a new chat
    #[arg(long, value_parser = provider_name)]
    #[serde(deserialize_with = "values::provider")]
    pub provider: Option<String>,
    /// Give a task to a model of this tier, in a new chat
    #[arg(long)]
    pub tier: Option<Tier>,
    /// Put these text files into the reply; can be repeated
    #[arg(long, value_name = "GLOB")]
    pub file: Vec<String>,
    /// Do not read piped input beside the reply
    #[arg(long)]
    pub no_stdin: bool,
    #[command(flatten)]
    #[serde(skip)]
    pub check: CheckFlag,
    #[command(flatten)]
    #[serde(flatten)]
    pub execution: ExecutionFlags,
}

/// A reply whose files are read, ready to go to the host.
pub struct PreparedReply {
    pub request: HostRequest,
    /// Which files were skipped, or were not UTF-8.
    pub notes: Vec<String>,
    pub client_handler: Option<ClientHandler>,
}

impl ReplyRequest {
    /// With `rejoin`, repeating the reply that the run is still at work on only follows the run.
    pub async fn prepare(self, context: &Context, rejoin: bool) -> Result<PreparedReply, UserError> {
        if self.text.is_none() && self.provider.is_none() && self.tier.is_none() {
            return Err(UserError::usage("the reply is empty", "give `text`, `provider` or `tier`"));
        }
        let client_handler = self.check.client_handler(context, &self.execution)?;
        let run = context.find_run(self.run).await?;
        let text = self.text.map(|text| context.reader.text(&text)).transpose()?.unwrap_or_default();
        let files = context.files(&self.file, self.no_stdin)?;
        let reply = Reply {
            text: files.append_to(&text)?,
            step: self.step,
            provider: self.provider,
            tier: self.tier,
        };
        let (caller_settings, attach) =
            (self.execution.caller_settings(context)?, self.execution.attach(client_handler.is_some()));
        let mut notes = context.reader.take_notes();
        notes.extend(files.skipped.iter().map(ToString::to_string));
        Ok(PreparedReply {
            request: HostRequest::Reply { run, reply, caller_settings, rejoin, attach },
            notes,
            client_handler,
        })
    }
}
