//! `tabcouncil plugin check`

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::json;

use super::probing::{ask_host, known_provider, report_failure};
use crate::chat::{Survey, survey_saved};
use crate::cli::terminal;
use crate::model::{Exit, Failure, Part, Site, UserError, limits};
use crate::render;
use crate::request::Context;
use crate::service::HostRequest;

/// Always in the report, even for a provider that has no selector for them.
const MAIN_PARTS: [Part; 3] = [Part::Editor, Part::Send, Part::Answer];
/// Pages are saved with their pictures inside.
const PAGE_BYTES: u64 = 128 * limits::MIB as u64;

/// Show which of a provider's selectors match, on its live page or a saved one; nothing is sent
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tabcouncil plugin check kimi\n  tabcouncil plugin check kimi --page chat.html"
)]
pub struct Args {
    /// The provider
    name: String,
    /// Read this saved page, and its last answer, with its scripts and the network off
    #[arg(long, value_name = "FILE")]
    page: Option<PathBuf>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let (settings, registry) = (context.settings()?, super::registry(context).await?);
        let name = known_provider(&registry, &self.name)?;
        let surveyed: Result<Survey, Failure> = match &self.page {
            Some(file) => {
                let html = read_page(&context.reader.resolve(file)?)?;
                survey_saved(&settings.chrome, &site_of(&registry, &name).await?, &html).await
            }
            None => {
                ask_host(context, HostRequest::Survey { settings: settings.into(), provider: name.clone() })
                    .await?
            }
        };
        let mut survey = match surveyed {
            Ok(survey) => survey,
            Err(failure) => {
                return Ok(report_failure(context, &name, "could not be checked", &failure, None));
            }
        };
        for part in MAIN_PARTS {
            survey.found.entry(part).or_default();
        }
        let lacks_editor = self.page.is_none() && survey.found[&Part::Editor].is_none();
        match context.json() {
            true => terminal::print_json(&json!(survey)),
            false => terminal::print(&text(&name, &survey, self.page.is_some())),
        }
        if lacks_editor {
            terminal::say(&format!("No selector finds the editor. Try: tabcouncil plugin repair {name}"));
        }
        Ok(Exit::Success)
    }
}

/// A saved page is on no origin, so the provider needs no approval to read it.
async fn site_of(registry: &crate::plugin::Registry, name: &str) -> Result<Site, UserError> {
    registry.site(name).await.map_err(|reason| {
        UserError::plugin(
            format!("{name} cannot be used: {reason}"),
            "`tabcouncil plugin list` shows the remedy",
        )
    })
}

fn read_page(path: &std::path::Path) -> Result<String, UserError> {
    let name = path.display().to_string();
    let unreadable =
        |error| UserError::input(format!("cannot read {name}: {error}"), "give a saved HTML page");
    if std::fs::metadata(path).map_err(unreadable)?.len() > PAGE_BYTES {
        return Err(UserError::limit(format!("{name} is past the limit of 128 MiB"), "save it as HTML only"));
    }
    let html = crate::input::decode(&std::fs::read(path).map_err(unreadable)?, &name)?;
    if !html.contains('<') || html.starts_with("From: <Saved by") {
        let hint = "in Chrome, save the chat as \"Webpage, Complete\" and give its .html file";
        return Err(UserError::input(format!("{name} is not an HTML page"), hint));
    }
    Ok(html)
}

fn text(name: &str, survey: &Survey, is_saved: bool) -> String {
    let (found, missing): (BTreeMap<_, _>, BTreeMap<_, _>) =
        survey.found.iter().partition(|(_, css)| css.is_some());
    let mut lines = vec![format!("{name}, layout {}", survey.layout)];
    lines.extend(
        found
            .iter()
            .map(|(part, css)| format!("  {:<18} {}", part.to_string(), css.as_deref().unwrap_or(""))),
    );
    if !missing.is_empty() {
        let parts: Vec<_> = missing.keys().map(ToString::to_string).collect();
        lines.push(format!("Not on this page: {}", parts.join(", ")));
    }
    lines.push(match &survey.answer {
        Some(answer) => format!("\nThe last answer:\n\n{answer}"),
        None if !survey.outputs.is_empty() => "The last answer has no text.".into(),
        None if is_saved => "No answer was found.".into(),
        None => "A new chat shows no turns, and often no send control. To check those, save a chat and use --page.".into(),
    });
    lines.extend(survey.outputs.iter().map(|output| format!("Output ({}): {}", output.kind, output.title)));
    lines.extend(survey.incomplete.iter().map(|why| format!("\nThis answer is not whole: {why}.")));
    render::lines(lines)
}
