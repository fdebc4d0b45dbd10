//! `tabcouncil plugin learn`

use url::Url;

use super::probing::{Options, Trial, report_failure};
use crate::cli::terminal;
use crate::input::quoted;
use crate::model::{Exit, Failure, Outcome, Part, UserError};
use crate::plugin::{Registry, SiteFile};
use crate::request::Context;

/// Add a chat site from its address: work out its parts and write NAME.toml (sends two short prompts)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabcouncil plugin learn local --url http://127.0.0.1:8080")]
pub struct Args {
    /// What to call the provider
    name: String,
    /// The page on which a new, empty chat opens
    #[arg(long)]
    url: String,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let (name, url) = (self.name.to_lowercase(), address(&self.url)?);
        let registry = super::registry(context).await?;
        check_is_free(&registry, &name)?;
        let draft = SiteFile { url: Some(url.clone()), ..SiteFile::default() };
        let origins = registry.inspect_site_file(&name, &draft.to_toml()).await?.origins;
        let granted = super::add::approve(&registry, &name, &origins, self.options.yes).await?;

        let trial = Trial::begin(context, &name, &self.options);
        let learnt = tokio::select! {
            learnt = learn(&trial, draft) => learnt,
            _ = tokio::signal::ctrl_c() => Ok(Err(Failure::new(Outcome::Cancelled, "stopped"))),
        };
        let file = match learnt {
            Ok(Ok(file)) => file,
            unlearnt => {
                registry.revoke(&name, Some(&granted)).await?;
                let failure = unlearnt?.expect_err("it was not learnt");
                let exit = report_failure(context, &name, "was not learnt", &failure, hint(&failure, &url));
                return Ok(if failure.outcome == Outcome::Cancelled { Exit::Stopped } else { exit });
            }
        };
        let exit = trial.install(&registry, &file, "From `tabcouncil plugin learn`.").await?;
        terminal::say(&format!("Try: tabcouncil ask --provider {name} \"Hello\""));
        Ok(exit)
    }
}

async fn learn(trial: &Trial<'_>, mut file: SiteFile) -> Result<Result<SiteFile, Failure>, UserError> {
    let findings = match trial.study(Some(&file)).await? {
        Ok(studied) => studied.findings,
        Err(failure) => return Ok(Err(failure)),
    };
    findings.add_to(&mut file);
    Ok(trial.prove(&file, &findings).await?.map(|()| file))
}

fn address(text: &str) -> Result<String, UserError> {
    let is_local = ["localhost", "127.", "[::1]"].iter().any(|start| text.starts_with(start));
    let scheme = match text.contains("://") {
        true => "",
        false if is_local => "http://",
        false => "https://",
    };
    match Url::parse(&format!("{scheme}{text}")) {
        Ok(url) if !url.username().is_empty() || url.password().is_some() => Err(UserError::usage(
            "--url holds a name or a password, which would be written to a file that people share",
            "leave them out, and sign in in the browser",
        )),
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url.into()),
        _ => Err(UserError::usage(
            format!("{} is not the address of a web page", quoted(text)),
            "give --url as it stands in the address bar, such as https://chat.example.com/",
        )),
    }
}

/// A site that was learnt can be learnt again; any other plugin keeps its name.
fn check_is_free(registry: &Registry, name: &str) -> Result<(), UserError> {
    if registry.has_component(name) || registry.role_names().iter().any(|role| role == name) {
        let hint = format!("choose another name, or mend a provider with `tabcouncil plugin repair {name}`");
        return Err(UserError::usage(format!("there is already a plugin named {name}"), hint));
    }
    Ok(())
}

fn hint(failure: &Failure, url: &str) -> Option<String> {
    match (failure.outcome, failure.element) {
        (Outcome::SignedOut | Outcome::Challenge, _) => Some(format!(
            "get to the chat at {url} in the Chrome that tabcouncil uses, then run this again with the address that it shows"
        )),
        (_, Some(Part::Editor)) => {
            Some(format!("{url} does not look like a chat page; give the address at which a new chat opens"))
        }
        (Outcome::Cancelled, _) => Some("no file was written".into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_may_be_given_as_people_say_it() {
        assert_eq!(address("chat.example.com").unwrap(), "https://chat.example.com/");
        assert_eq!(address("localhost:8080/#/new").unwrap(), "http://localhost:8080/#/new");
        for bad in ["file:///tmp/chat.html", "", "two words", "https://me:secret@chat.example.com/"] {
            assert!(address(bad).is_err(), "{bad}");
        }
    }
}
