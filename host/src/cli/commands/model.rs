//! `tabcouncil model`

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use crate::cli::{Context, terminal};
use crate::input::expand_home;
use crate::local_model::{self, Model, Presence, READER, SCREEN, Source};
use crate::model::{Exit, UserError};

const HUB: &str = "https://huggingface.co";
pub const WITHOUT_SCREEN: &str =
    "the screening model is missing or damaged, so panels are slower and miss more";

/// Install or remove the local model, with which plans and panels compare answers by meaning
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil model install\n  tabcouncil model status")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download it (798 MB) from Hugging Face, or from the mirror in HF_ENDPOINT. This also mends a damaged copy
    #[command(
        after_help = "Examples:\n  tabcouncil model install\n  tabcouncil model install --from ~/Downloads/model"
    )]
    Install {
        /// Copy the files from this folder, such as the one that `model status` names on another machine, and download nothing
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
        let (status, screen, changed) = match self.action {
            Action::Install { from } => {
                let changed = install(&READER, &folder, from.as_deref()).await?;
                match install(&SCREEN, &folder, from.as_deref()).await {
                    Ok(screen_changed) => {
                        (Presence::Installed, Presence::Installed, changed || screen_changed)
                    }
                    Err(error) => {
                        terminal::say(&format!("warning: {}; {}", error.message, error.hint));
                        (Presence::Installed, SCREEN.presence(&folder), changed)
                    }
                }
            }
            Action::Status => (READER.presence(&folder), SCREEN.presence(&folder), false),
            Action::Remove => (Presence::Absent, Presence::Absent, local_model::remove(&folder)?),
        };
        let is_off = context.settings().is_ok_and(|settings| settings.local_model.is_none());
        if context.json() {
            terminal::print_json(
                &json!({ "model": READER.name, "status": status, "screen": screen, "path": path, "changed": changed, "enabled": !is_off }),
            );
            return Ok(Exit::Success);
        }
        terminal::print(&match status {
            Presence::Installed if is_off => {
                format!("installed in {path}, but `local_model = false` in config.toml switches it off")
            }
            Presence::Installed if screen != Presence::Installed => {
                format!("installed in {path}, but {WITHOUT_SCREEN}; `tabcouncil model install` gets it")
            }
            Presence::Installed => format!("installed in {path}; plans and panels use it"),
            Presence::Damaged => format!("damaged in {path}; `tabcouncil model install` mends it"),
            Presence::Absent if changed => format!("removed {path}"),
            Presence::Absent => "not installed; `tabcouncil model install` downloads it".into(),
        });
        Ok(Exit::Success)
    }
}

async fn install(model: &Model, folder: &Path, from: Option<&Path>) -> Result<bool, UserError> {
    let hub = std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.trim().is_empty());
    let from = from.map(expand_home);
    let source = from.as_deref().map_or(Source::Hub(hub.as_deref().map_or(HUB, str::trim)), Source::Folder);
    let style =
        ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left");
    let bar = ProgressBar::new(model.bytes()).with_style(style.expect("the template is fixed"));
    let first_bytes = std::sync::Once::new();
    let installed = model.install(folder, source, |bytes| {
        first_bytes.call_once(|| {
            terminal::say(&format!("getting {} ({} MB)", model.name, model.bytes().div_ceil(1_000_000)))
        });
        bar.set_position(bytes);
    });
    let installed = installed.await;
    bar.finish_and_clear();
    installed
}
