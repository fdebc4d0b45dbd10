//! `tabcouncil smoke`

use serde::de::DeserializeOwned;
use serde_json::json;

use crate::cli::progress::ProgressDisplay;
use crate::cli::terminal;
use crate::model::{Exit, Outcome, UserError};
use crate::render;
use crate::request::Context;
use crate::service::{HostRequest, SiteReport, SiteState, Sites};

/// See which sites are signed in, answer only as a guest, are signed out or are resting; nothing is sent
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
        let were_named = !self.providers.is_empty();
        let request =
            HostRequest::Smoke(Box::new(Sites { settings: context.settings()?, providers: self.providers }));
        let sites: Vec<SiteReport> = call(context, &request).await?;
        Ok(print(context, &sites, were_named))
    }
}

/// Sends a request, and shows what the host says meanwhile.
pub(super) async fn call<T: DeserializeOwned>(
    context: &Context,
    request: &HostRequest,
) -> Result<T, UserError> {
    let mut display = ProgressDisplay::new();
    context.client().call_with(request, |event| display.show(event)).await
}

pub(super) fn print(context: &Context, sites: &[SiteReport], were_named: bool) -> Exit {
    let ok = if were_named { sites.iter().all(|site| site.ok) } else { sites.iter().any(|site| site.ok) };
    match context.json() {
        true => terminal::print_json(&json!({ "ok": ok, "sites": sites })),
        false => terminal::print(&text(sites)),
    }
    if ok { Exit::Success } else { Exit::NoResult }
}

pub(super) fn has_no_chrome(sites: &[SiteReport]) -> bool {
    sites.iter().all(|site| site.outcome == Some(Outcome::BrowserLost) && site.detail == sites[0].detail)
}

pub(super) fn text(sites: &[SiteReport]) -> String {
    if has_no_chrome(sites) {
        return render::lines(
            sites.iter().take(1).map(|site| format!("{}: {}", Outcome::BrowserLost, site.detail)),
        );
    }
    let width = sites.iter().map(|site| site.provider.len()).max().unwrap_or(0);
    render::lines(sites.iter().map(|site| {
        let label = match site.state {
            Some(SiteState::SignedIn) => "signed in: ".into(),
            Some(SiteState::Guest) => "guest: ".into(),
            Some(SiteState::SignedOut) => "signed out: ".into(),
            Some(SiteState::Resting) => "resting: ".into(),
            Some(SiteState::Unknown) => "cannot tell: ".into(),
            None => site.outcome.map(|outcome| format!("{outcome}: ")).unwrap_or_default(),
        };
        let remedy = site.remedy.as_ref().map(|remedy| format!(" (run `{remedy}`)")).unwrap_or_default();
        format!("{:<width$}  {label}{}{remedy}", site.provider, site.detail)
    }))
}
