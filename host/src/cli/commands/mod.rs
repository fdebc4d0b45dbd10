//! One file for each command, and one for those that start a run. An `Args` struct's documentation is its help.

mod chat;
mod completions;
mod doctor;
mod host;
mod list;
mod login;
mod mcp;
mod models;
mod plugin;
mod remove;
mod reply;
mod report;
mod resume;
mod search;
mod show;
mod skill;
mod smoke;
mod snapshot;
mod start;
mod stop;
mod undo;
mod usage;
mod verify;
mod wait;
mod watch;

use crate::model::{Exit, UserError};
use crate::request::Context;

pub use mcp::McpServer;

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Start(Box<start::StartCommand>),
    Chat(chat::Args),
    List(list::Args),
    Search(search::Args),
    Show(show::Args),
    Wait(wait::Args),
    Watch(watch::Args),
    Reply(reply::Args),
    Stop(stop::Args),
    Resume(resume::Args),
    Undo(undo::Args),
    Remove(remove::Args),
    Report(report::Args),
    Verify(verify::Args),
    Usage(usage::Args),
    Plugin(plugin::Args),
    Login(login::Args),
    Smoke(smoke::Args),
    Models(models::Args),
    Doctor(doctor::Args),
    Snapshot(snapshot::Args),
    Mcp(mcp::Args),
    Skill(skill::Args),
    Host(host::Args),
    Completions(completions::Args),
}

impl Command {
    /// Only the host has enough to do for several threads.
    pub(super) fn runtime(&self) -> tokio::runtime::Builder {
        match self {
            Self::Host(args) if args.serves() => host::runtime(),
            _ => tokio::runtime::Builder::new_current_thread(),
        }
    }

    pub(super) async fn run(self, context: &Context, serve_mcp: impl McpServer) -> Result<Exit, UserError> {
        match self {
            Self::Start(command) => command.run(context).await,
            Self::Chat(args) => args.run(context).await,
            Self::List(args) => args.run(context).await,
            Self::Search(args) => args.run(context).await,
            Self::Usage(args) => args.run(context).await,
            Self::Show(args) => args.run(context).await,
            Self::Wait(args) => args.run(context).await,
            Self::Watch(args) => args.run(context).await,
            Self::Reply(args) => args.run(context).await,
            Self::Stop(args) => args.run(context).await,
            Self::Resume(args) => args.run(context).await,
            Self::Undo(args) => args.run(context).await,
            Self::Remove(args) => args.run(context).await,
            Self::Verify(args) => args.run(context).await,
            Self::Plugin(args) => args.run(context).await,
            Self::Login(args) => args.run(context).await,
            Self::Models(args) => args.run(context).await,
            Self::Smoke(args) => args.run(context).await,
            Self::Doctor(args) => args.run(context).await,
            Self::Report(args) => args.run(context).await,
            Self::Snapshot(args) => args.run(context),
            Self::Mcp(args) => args.run(context, serve_mcp).await,
            Self::Skill(args) => args.run(context),
            Self::Host(args) => args.run(context).await,
            Self::Completions(args) => Ok(args.run()),
        }
    }
}
