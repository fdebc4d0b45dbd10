//! `tabcouncil plugin`

mod add;
mod check;
mod learn;
mod list;
mod new;
mod probing;
mod remove;
mod repair;
mod test;
mod update;

use crate::model::{Exit, UserError};
use crate::plugin::{Plugins, Registry};
use crate::request::Context;

/// List, write, test, install and mend providers and roles
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabcouncil plugin list")]
pub struct Args {
    #[command(subcommand)]
    action: PluginAction,
}

#[derive(clap::Subcommand)]
enum PluginAction {
    List(list::Args),
    New(new::Args),
    Check(check::Args),
    Test(test::Args),
    Add(add::Args),
    Update(update::Args),
    Remove(remove::Args),
    Repair(repair::Args),
    Learn(learn::Args),
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        match self.action {
            PluginAction::List(args) => args.run(context).await,
            PluginAction::New(args) => args.run(context),
            PluginAction::Check(args) => args.run(context).await,
            PluginAction::Test(args) => args.run(context).await,
            PluginAction::Repair(args) => args.run(context).await,
            PluginAction::Learn(args) => args.run(context).await,
            PluginAction::Add(args) => args.run(context).await,
            PluginAction::Update(args) => args.run(context).await,
            PluginAction::Remove(args) => args.run(context).await,
        }
    }
}

/// This process's own view of the plugin folders. A running host sees the same files, and notices what is changed.
pub(super) async fn registry(context: &Context) -> Result<Registry, UserError> {
    Plugins::new(&context.home).registry(&context.settings()?.plugin_folders).await
}
