//! One file for each command. An `Args` struct's documentation is the command's help.

pub mod ask;
mod chat;
mod completions;
pub mod council;
pub mod doctor;
mod host;
mod list;
mod login;
mod mcp;
pub mod panel;
mod plugin;
pub mod refine;
mod remove;
pub mod reply;
mod report;
mod resume;
pub mod run;
mod show;
mod skill;
mod smoke;
mod snapshot;
mod stop;
pub mod task;
mod verify;
mod wait;

use super::Context;
use crate::model::{Exit, UserError};

#[derive(clap::Subcommand)]
pub enum Command {
    Ask(ask::Args),
    Council(council::Args),
    Run(run::Args),
    Panel(panel::Args),
    Refine(refine::Args),
    Task(task::Args),
    Chat(chat::Args),
    List(list::Args),
    Show(show::Args),
    Wait(wait::Args),
    Reply(reply::Args),
    Stop(stop::Args),
    Resume(resume::Args),
    Remove(remove::Args),
    Report(report::Args),
    Verify(verify::Args),
    Plugin(plugin::Args),
    Login(login::Args),
    Smoke(smoke::Args),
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

    pub(super) async fn run(self, context: &Context) -> Result<Exit, UserError> {
        match self {
            Self::Ask(args) => args.launch(context)?.go(context).await,
            Self::Council(args) => args.launch(context)?.go(context).await,
            Self::Run(args) => args.launch(context)?.go(context).await,
            Self::Panel(args) => args.launch(context)?.go(context).await,
            Self::Refine(args) => args.launch(context)?.go(context).await,
            Self::Task(args) => args.launch(context)?.go(context).await,
            Self::Chat(args) => args.run(context).await,
            Self::List(args) => args.run(context).await,
            Self::Show(args) => args.run(context).await,
            Self::Wait(args) => args.run(context).await,
            Self::Reply(args) => args.run(context).await,
            Self::Stop(args) => args.run(context).await,
            Self::Resume(args) => args.run(context).await,
            Self::Remove(args) => args.run(context).await,
            Self::Verify(args) => args.run(context).await,
            Self::Plugin(args) => args.run(context).await,
            Self::Login(args) => args.run(context).await,
            Self::Smoke(args) => args.run(context).await,
            Self::Doctor(args) => args.run(context).await,
            Self::Report(args) => args.run(context).await,
            Self::Snapshot(args) => args.run(context),
            Self::Mcp(args) => args.run(context).await,
            Self::Skill(args) => args.run(context),
            Self::Host(args) => args.run(context).await,
            Self::Completions(args) => Ok(args.run()),
        }
    }
}
