//! `tabcouncil smoke`

use serde_json::json;

use crate::cli::progress::ProgressDisplay;
use crate::cli::{Context, render, terminal};
use crate::model::{Exit, Outcome, UserError};
use crate::service::{Request, SiteReport, Sites};

/// See which sites are reachable, signed in and ready; nothing is sent
///
/// Exits 2 if a site that you named is not ready or, with none named, if no site is.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil smoke\n  tabcouncil smoke kimi gemini")]
pub struct Args {
    /// The sites to look at [default: those in the chain]
    #[arg(value_name = "PROVIDER")]
    providers: Vec<String>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        visit(context, self.providers, Request::Smoke).await
    }
}

/// Has the host visit the sites, and prints what it says of each.
pub(super) async fn visit(
    context: &Context,
    providers: Vec<String>,
    request: fn(Box<Sites>) -> Request,
) -> Result<Exit, UserError> {
    let were_named = !providers.is_empty();
    let request = request(Box::new(Sites { settings: context.settings()?, providers }));
    let mut display = ProgressDisplay::new();
    let sites: Vec<SiteReport> = context.client().call_with(&request, |event| display.show(event)).await?;
    let ok = if were_named { sites.iter().all(|site| site.ok) } else { sites.iter().any(|site| site.ok) };
    match context.json() {
        true => terminal::print_json(&json!({ "ok": ok, "sites": sites })),
        false => terminal::print(&text(&sites)),
    }
    Ok(if ok { Exit::Success } else { Exit::NoResult })
}

fn text(sites: &[SiteReport]) -> String {
    let is_lost =
        |site: &SiteReport| site.outcome == Some(Outcome::BrowserLost) && site.detail == sites[0].detail;
    let width = sites.iter().map(|site| site.provider.len()).max().unwrap_or(0);
    let line = |site: &SiteReport| {
        let outcome = site.outcome.map(|outcome| format!("{outcome}: ")).unwrap_or_default();
        let remedy = site.remedy.as_ref().map(|remedy| format!(" (run `{remedy}`)")).unwrap_or_default();
        format!("{outcome}{}{remedy}", site.detail)
    };
    match sites.iter().all(is_lost) {
        true => render::lines(sites.iter().take(1).map(line)),
        false => render::lines(sites.iter().map(|site| format!("{:<width$}  {}", site.provider, line(site)))),
    }
}
