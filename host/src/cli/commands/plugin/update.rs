//! `tabcouncil plugin update`

use serde::Serialize;
use serde_json::json;

use super::add::{FetchOptions, confirm_and_install};
use crate::cli::terminal;
use crate::input::{choices_hint, quoted};
use crate::model::{Exit, UserError};
use crate::plugin::{FetchedFile, FileVersion, Registry, Update};
use crate::render;
use crate::request::Context;

/// Fetch again the plugins that came from an address, show what changed, and swap them in
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil plugin update\n  tabcouncil plugin update kimi")]
pub struct Args {
    /// A plugin's name, or the name of one of its files [default: all that came from an address]
    name: Option<String>,
    /// Also replace a file that was changed here, keeping it as FILE.previous
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: FetchOptions,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum UpdateResult {
    Updated,
    Unchanged,
    Failed,
}

/// What became of one file.
#[derive(Serialize)]
struct UpdateReport<'a> {
    name: &'a str,
    file: &'a std::path::Path,
    url: &'a url::Url,
    result: UpdateResult,
    old: Option<FileVersion>,
    new: Option<FileVersion>,
    diff: Option<String>,
    error: Option<UserError>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let registry = super::registry(context).await?;
        let files = self.chosen(&registry, registry.fetched_files().await?)?;
        let show = |text: &str| if context.json() { terminal::say(text) } else { terminal::print(text) };
        if files.is_empty() {
            show("No plugin came from an address, so there is nothing to fetch.");
        }
        let mut reports = Vec::new();
        for file in &files {
            let report = self.update(&registry, file, &show).await;
            if let Some(error) = report.error.as_ref().filter(|_| !context.json()) {
                terminal::print_error(error, false);
            }
            reports.push(report);
        }
        let error = reports.iter().find_map(|report| report.error.as_ref());
        if context.json() {
            terminal::print_json(&match error {
                Some(error) => json!({ "updates": reports, "error": error }),
                None => json!({ "updates": reports }),
            });
        }
        Ok(if error.is_some() { Exit::BadInput } else { Exit::Success })
    }

    fn chosen(&self, registry: &Registry, files: Vec<FetchedFile>) -> Result<Vec<FetchedFile>, UserError> {
        let Some(name) = self.name.as_ref().map(|name| name.to_lowercase()) else { return Ok(files) };
        let (named, others): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| file.name == name || file.file.ends_with(&name));
        if !named.is_empty() {
            return Ok(named);
        }
        let exists = registry.provider_names().contains(&name) || registry.role_names().contains(&name);
        let hint = match exists || others.is_empty() {
            true => {
                "install one with `tabcouncil plugin add URL`; built-in plugins come with tabcouncil".into()
            }
            false => choices_hint(&name, others.iter().map(|file| file.name.as_str())),
        };
        Err(UserError::plugin(format!("no plugin {} came from an address", quoted(&name)), hint))
    }

    async fn update<'a>(
        &self,
        registry: &Registry,
        installed: &'a FetchedFile,
        show: &impl Fn(&str),
    ) -> UpdateReport<'a> {
        let FetchedFile { name, file, url, .. } = installed;
        let result = UpdateResult::Failed;
        let mut report =
            UpdateReport { name, file, url, result, old: None, new: None, diff: None, error: None };
        match registry.fetch_update(installed, self.options.timeout).await {
            Ok(update) => {
                match self.apply(registry, installed, &update, show).await {
                    Ok(result) => report.result = result,
                    Err(error) => report.error = Some(error),
                }
                (report.old, report.new) = (Some(update.old), Some(update.new));
                report.diff = update.diff.filter(|diff| !diff.is_empty());
            }
            Err(error) => report.error = Some(error),
        }
        report
    }

    async fn apply(
        &self,
        registry: &Registry,
        installed: &FetchedFile,
        update: &Update,
        show: &impl Fn(&str),
    ) -> Result<UpdateResult, UserError> {
        let label = installed.file.file_name().unwrap_or_default().display();
        if update.new.sha256 == update.old.sha256 {
            // The person may have made the same change by hand, which is then no longer a local one.
            if installed.edited {
                confirm_and_install(registry, &update.candidate, self.options.yes).await?;
            }
            show(&format!("{label} is up to date."));
            return Ok(UpdateResult::Unchanged);
        }
        if update.new.sha256 == installed.sha256 && !self.force {
            show(&format!("{label} has not changed at its address, and keeps your local changes."));
            return Ok(UpdateResult::Unchanged);
        }
        show(&format!("{label}, from {}\n{}", installed.url, changes(update)));
        if installed.edited && !self.force {
            return Err(UserError::plugin(
                format!("{label} has local changes, which the update would replace; it was left as it is"),
                format!(
                    "`tabcouncil plugin update {label} --force` replaces it, and keeps it as {label}.previous"
                ),
            ));
        }
        confirm_and_install(registry, &update.candidate, self.options.yes).await?;
        show(&format!("Updated the {} {}.", update.candidate.kind, installed.name));
        Ok(UpdateResult::Updated)
    }
}

fn changes(Update { candidate, old, new, diff }: &Update) -> String {
    let line = |label, FileVersion { version, sha256 }: &FileVersion| {
        let version = version.as_ref().map(|version| format!("version {version}, ")).unwrap_or_default();
        format!("  {label:<9}  {version}sha256:{sha256}")
    };
    let origins = match candidate.origins.is_empty() {
        true => String::new(),
        false => format!("  origins    {}", candidate.origins.join(", ")),
    };
    render::lines([line("installed", old), line("fetched", new), origins, diff.clone().unwrap_or_default()])
}
