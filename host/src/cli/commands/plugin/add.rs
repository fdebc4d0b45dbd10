//! `tabcouncil plugin add`, and the approval that each way of installing goes through.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;

use crate::cli::terminal;
use crate::input::parse_duration;
use crate::model::{Exit, UserError};
use crate::plugin::{CheckedPluginFile, Registry, download, parse_address};
use crate::render;
use crate::request::Context;

/// Check a plugin from a file or an address, ask about its origins, and install it; a running host takes it up at once
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tabcouncil plugin add ~/Downloads/kimi.toml\n  tabcouncil plugin add https://example.org/fixes/kimi.toml"
)]
pub struct Args {
    /// A .wasm component, a PROVIDER.toml or a ROLE.md, or the https:// address of one
    #[arg(value_name = "FILE|URL")]
    file: PathBuf,
    #[command(flatten)]
    options: FetchOptions,
}

#[derive(clap::Args)]
pub struct FetchOptions {
    /// Approve new origins without asking
    #[arg(long, short)]
    pub yes: bool,
    /// For each download, such as 90s
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, default_value = "2m")]
    pub timeout: Duration,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let address =
            self.file.to_str().filter(|text| text.contains("://")).map(parse_address).transpose()?;
        let registry = super::registry(context).await?;
        let candidate = match &address {
            Some(url) => registry.inspect_download(&download(url, self.options.timeout).await?).await?,
            None => registry.inspect_file(&self.local_file(context)?).await?,
        };
        let CheckedPluginFile { name, kind, origins, path, sha256, .. } = &candidate;
        let works_on = match origins.is_empty() {
            true => String::new(),
            false => format!("It works on {}.", origins.join(", ")),
        };
        let facts = render::lines([
            address
                .as_ref()
                .map(|url| format!("Fetched the {kind} {name} from {url}\nsha256:{sha256}"))
                .unwrap_or_default(),
            works_on,
        ]);
        // The person must see what was fetched before they are asked about it.
        let is_asked = !self.options.yes && !candidate.unapproved.is_empty();
        let shows_first = address.is_some() && (is_asked || context.json());
        if shows_first {
            terminal::say(&facts);
        }
        confirm_and_install(&registry, &candidate, self.options.yes).await?;
        match context.json() {
            true => terminal::print_json(&json!({
                "name": name, "kind": kind, "file": path, "origins": origins, "sha256": sha256, "url": address,
            })),
            false => terminal::print(&render::lines([
                format!("Added the {kind} {name} as {}.", path.display()),
                if shows_first { String::new() } else { facts },
            ])),
        }
        Ok(Exit::Success)
    }

    fn local_file(&self, context: &Context) -> Result<PathBuf, UserError> {
        let (path, text) = (context.reader.resolve(&self.file)?, self.file.to_string_lossy());
        let is_host = |first: &str| first.starts_with(char::is_alphanumeric) && first.contains('.');
        if !path.exists() && text.split_once('/').is_some_and(|(first, _)| is_host(first)) {
            let message = format!("{} cannot be used: there is no such file", path.display());
            return Err(UserError::plugin(message, "if you meant an address, start it with https://"));
        }
        Ok(path)
    }
}

/// Installs someone's file, once the person has approved each origin that is new for its name.
pub async fn confirm_and_install(
    registry: &Registry,
    candidate: &CheckedPluginFile,
    yes: bool,
) -> Result<(), UserError> {
    confirm(registry, &candidate.name, &candidate.unapproved, yes).await?;
    install(registry, candidate, yes).await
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
    let request = format!(
        "{name} asks to work on:\n  {}\nIt will be able to read and click there, signed in as you, and your prompts can go there.",
        origins.join("\n  ")
    );
    confirms(&request, "Allow it?")
}

/// False where there is no terminal to ask at.
pub fn confirms(explanation: &str, question: &str) -> bool {
    if !(std::io::stdin().is_terminal() && std::io::stderr().is_terminal()) {
        return false;
    }
    terminal::say(explanation);
    dialoguer::Confirm::new()
        .with_prompt(question)
        .default(false)
        .wait_for_newline(true)
        .interact()
        .unwrap_or(false)
}
