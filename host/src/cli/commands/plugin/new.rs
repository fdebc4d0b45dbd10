//! `tabcouncil plugin new`

use std::path::PathBuf;

use serde_json::json;

use crate::cli::terminal;
use crate::model::{Exit, UserError};
use crate::plugin::{Kind, scaffold};
use crate::request::Context;

/// Write the Rust crate for a new provider or role, with a test and a copy of the SDK
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabcouncil plugin new acme --url https://chat.acme.example/")]
pub struct Args {
    /// The plugin's name
    name: String,
    /// Write a role, not a provider
    #[arg(long)]
    role: bool,
    /// The address of a new, empty chat on the provider's site
    #[arg(long, conflicts_with = "role")]
    url: Option<String>,
    /// Where to write it [default: NAME]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit, UserError> {
        let Self { name, role, url, dir } = self;
        let kind = if role { Kind::Role } else { Kind::Provider };
        let shown = dir.unwrap_or_else(|| name.clone().into());
        let folder = context.reader.cwd().join(&shown);
        let component = scaffold(&folder, &name, kind, url.as_deref())?;
        if context.json() {
            let component = folder.join(component);
            terminal::print_json(
                &json!({ "name": name, "kind": kind, "folder": folder, "component": component }),
            );
        } else {
            terminal::print(&format!(
                "Wrote the {kind} {name}. In {}, edit src/lib.rs, and then:
  rustup target add wasm32-wasip2
  cargo test
  cargo build --release --target wasm32-wasip2
  tabcouncil plugin add {}",
                shown.display(),
                component.display(),
            ));
        }
        Ok(Exit::Success)
    }
}
