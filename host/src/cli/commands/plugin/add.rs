//! `tabcouncil plugin add`, and the approval that each way of installing goes through.

use std::io::IsTerminal;
use std::path::PathBuf;

use serde_json::json;

use crate::cli::terminal;
use crate::model::{Exit, UserError};
use crate::plugin::{CheckedPluginFile, Registry};
use crate::request::Context;

/// Check a plugin file, ask about its origins, and install it; a running host takes it up at once
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabcouncil plugin add ~/Downloads/kimi.toml")]
pub struct Args {
    /// A .wasm component, a PROVIDER.toml or a ROLE.md
    file: PathBuf,
    /// Approve its origins without asking
    #[arg(long, short)]
    yes: bool,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let registry = super::registry(context).await?;
        let candidate = registry.inspect_file(&context.reader.resolve(&self.file)?).await?;
        confirm(&registry, &candidate.name, &candidate.unapproved, self.yes).await?;
        install(&registry, &candidate, self.yes).await?;
        let CheckedPluginFile { name, kind, origins, path, .. } = &candidate;
        match context.json() {
            true => {
                terminal::print_json(&json!({ "name": name, "kind": kind, "file": path, "origins": origins }))
            }
            false if origins.is_empty() => {
                terminal::print(&format!("Added the {kind} {name} as {}.", path.display()))
            }
            false => terminal::print(&format!(
                "Added the {kind} {name} as {}.\nIt works on {}.",
                path.display(),
                origins.join(", ")
            )),
        }
        Ok(Exit::Success)
    }
}

/// Installs a checked file, once the person has approved its new origins.
pub async fn install(registry: &Registry, candidate: &CheckedPluginFile, yes: bool) -> Result<(), UserError> {
    approve(registry, &candidate.name, &candidate.origins, yes).await?;
    if let Some(kept) = registry.install(candidate).await? {
        terminal::say(&format!("The file that it replaces is kept as {}.", kept.display()));
    }
    Ok(())
}

/// Has the person approve those of `origins` that are new for the provider `name`, and returns those.
pub async fn approve(
    registry: &Registry,
    name: &str,
    origins: &[String],
    yes: bool,
) -> Result<Vec<String>, UserError> {
    let new = registry.unapproved(name, origins).await;
    confirm(registry, name, &new, yes).await.map(|()| new)
}

/// Shows `origins` to the person, and records their approval.
async fn confirm(registry: &Registry, name: &str, origins: &[String], yes: bool) -> Result<(), UserError> {
    if origins.is_empty() {
        return Ok(());
    }
    let listed = origins.join(", ");
    if yes {
        terminal::say(&format!("Approved for {name}: {listed}"));
    } else if !ask(name, origins) {
        return Err(UserError::plugin(
            format!("{name} asks for {listed}, and that was not approved; nothing was changed"),
            "run this in a terminal and answer yes, or add --yes",
        ));
    }
    registry.grant(name, origins).await
}

fn ask(name: &str, origins: &[String]) -> bool {
    if !(std::io::stdin().is_terminal() && std::io::stderr().is_terminal()) {
        return false;
    }
    terminal::say(&format!(
        "{name} asks to work on:\n  {}\nIt will be able to read and click there, signed in as you, and your prompts can go there.",
        origins.join("\n  ")
    ));
    dialoguer::Confirm::new()
        .with_prompt("Allow it?")
        .default(false)
        .wait_for_newline(true)
        .interact()
        .unwrap_or(false)
}
