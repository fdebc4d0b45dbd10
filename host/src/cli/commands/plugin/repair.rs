//! `tabcouncil plugin repair`

use serde_json::json;

use super::probing::{Options, Trial, known_provider, report_failure};
use crate::cli::terminal;
use crate::model::{Exit, UserError};
use crate::plugin::repair_heading;
use crate::request::Context;

/// Mend a provider whose site has changed: write its new selectors to PROVIDER.toml (sends two short prompts)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabcouncil plugin repair kimi")]
pub struct Args {
    /// The provider
    name: String,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let registry = super::registry(context).await?;
        let name = known_provider(&registry, &self.name)?;
        if let Ok(site) = registry.site(&name).await {
            super::add::approve(&registry, &name, &site.origins, self.options.yes).await?;
        }
        let failed = |failure| Ok(report_failure(context, &name, "was not repaired", &failure, None));
        let trial = Trial::begin(context, &name, &self.options);
        let studied = match trial.study(None).await? {
            Ok(studied) => studied,
            Err(failure) => return failed(failure),
        };
        if !studied.healed {
            match context.json() {
                true => terminal::print_json(
                    &json!({ "name": name, "file": null, "selectors": {}, "settle_ms": null }),
                ),
                false => terminal::print(&format!(
                    "{name} answered with its own selectors; there is nothing to repair."
                )),
            }
            return Ok(Exit::Success);
        }
        let mut file = registry.installed_site_file(&name).unwrap_or_default();
        studied.findings.add_to(&mut file);
        if let Err(failure) = trial.prove(&file, &studied.findings).await? {
            return failed(failure);
        }
        let version = registry.site(&name).await.map(|site| site.version).unwrap_or_default();
        trial.install(&registry, &file, &repair_heading(&version)).await
    }
}
