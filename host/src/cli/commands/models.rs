//! `tabcouncil models`

use super::smoke::call;
use crate::chat::ListedModel;
use crate::cli::terminal;
use crate::model::{Exit, UserError};
use crate::render;
use crate::request::Context;
use crate::service::{HostRequest, ListingError, SiteModels, Sites};

/// List the models, efforts and modes that your account can choose on each site; nothing is sent or changed
///
/// A star marks your current choice. Exits 2 if a site that you named cannot be read or, with none named, if no site can.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil models\n  tabcouncil models claude --json")]
pub struct Args {
    /// The sites to look at [default: those in the chain]
    #[arg(value_name = "PROVIDER")]
    providers: Vec<String>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let were_named = !self.providers.is_empty();
        let request =
            HostRequest::Models(Box::new(Sites { settings: context.settings()?, providers: self.providers }));
        let sites: Vec<SiteModels> = call(context, &request).await?;
        match context.json() {
            true => terminal::print_json(&sites),
            false => terminal::print(&render::lines(sites.iter().map(text))),
        }
        let read = sites.iter().filter(|site| site.error.is_none()).count();
        Ok(if read == sites.len() || (read > 0 && !were_named) { Exit::Success } else { Exit::NoResult })
    }
}

pub(super) fn text(SiteModels { provider, controls, error }: &SiteModels) -> String {
    if let Some(ListingError { outcome, detail, remedy }) = error {
        let remedy = remedy.as_ref().map(|remedy| format!(" (run `{remedy}`)")).unwrap_or_default();
        return format!("{provider}\n  {outcome}: {detail}{remedy}");
    }
    let name = |ListedModel { option, .. }: &ListedModel| {
        let (star, lock) =
            (if option.current { "*" } else { "" }, if option.available { "" } else { " (locked)" });
        format!("{}{star}{lock}", option.name)
    };
    let pickers = controls.models.chunk_by(|one, other| one.kind == other.kind);
    let mut rows =
        Vec::from_iter(pickers.map(|models| (&*models[0].kind, Vec::from_iter(models.iter().map(name)))));
    if rows.is_empty() {
        rows.push(("model", vec!["no choice".into()]));
    }
    rows.extend((!controls.modes.is_empty()).then(|| ("modes", controls.modes.clone())));
    let rows = rows.into_iter().map(|(kind, names)| format!("  {kind:<6}  {}", names.join(", ")));
    render::lines([provider.clone()].into_iter().chain(rows))
}
