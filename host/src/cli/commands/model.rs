//! `tabcouncil model`

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use crate::cli::{Context, terminal};
use crate::input::expand_home;
use crate::local_model::{self, BYTES, NAME, Presence, Source};
use crate::model::{Exit, UserError};

const HUB: &str = "https://huggingface.co";

/// Install or remove the local model, with which plans and panels compare answers by meaning
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil model install\n  tabcouncil model status")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download it (574 MB) from Hugging Face, or from the mirror in HF_ENDPOINT. This also mends a damaged copy
    #[command(
        after_help = "Examples:\n  tabcouncil model install\n  tabcouncil model install --from ~/Downloads/model"
    )]
    Install {
        /// Copy model.safetensors and tokenizer.json from this folder, and download nothing
        #[arg(long, value_name = "FOLDER")]
        from: Option<PathBuf>,
    },
    /// Say whether it is installed and whole
    #[command(after_help = "Example:\n  tabcouncil model status")]
    Status,
    /// Delete it. Answers are then compared by their words alone
    #[command(after_help = "Example:\n  tabcouncil model remove")]
    Remove,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let folder = context.home.local_model();
        let path = folder.display().to_string();
        let (status, changed) = match self.action {
            Action::Install { from } => (Presence::Installed, install(&folder, from.as_deref()).await?),
            Action::Status => (local_model::presence(&folder), false),
            Action::Remove => (Presence::Absent, local_model::remove(&folder)?),
        };
        let is_off = context.settings().is_ok_and(|settings| settings.local_model.is_none());
        if context.json() {
            terminal::print_json(
                &json!({ "model": NAME, "status": status, "path": path, "changed": changed, "enabled": !is_off }),
            );
            return Ok(Exit::Success);
        }
        terminal::print(&match status {
            Presence::Installed if is_off => {
                format!("installed in {path}, but `local_model = false` in config.toml switches it off")
            }
            Presence::Installed => format!("installed in {path}; plans and panels use it"),
            Presence::Damaged => format!("damaged in {path}; `tabcouncil model install` mends it"),
            Presence::Absent if changed => format!("removed {path}"),
            Presence::Absent => "not installed; `tabcouncil model install` downloads it".into(),
        });
        Ok(Exit::Success)
    }
}

async fn install(folder: &Path, from: Option<&Path>) -> Result<bool, UserError> {
    let hub = std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.trim().is_empty());
    let from = from.map(expand_home);
    let source = from.as_deref().map_or(Source::Hub(hub.as_deref().map_or(HUB, str::trim)), Source::Folder);
    let style =
        ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left");
    let bar = ProgressBar::new(BYTES).with_style(style.expect("the template is fixed"));
    let first_bytes = std::sync::Once::new();
    let installed = local_model::install(folder, source, |bytes| {
        first_bytes
            .call_once(|| terminal::say(&format!("getting {NAME} ({} MB)", BYTES.div_ceil(1_000_000))));
        bar.set_position(bytes);
    });
    let installed = installed.await;
    bar.finish_and_clear();
    installed
}
