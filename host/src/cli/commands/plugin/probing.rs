//! What `plugin repair` and `plugin learn` share: study a site with one prompt, and prove the file with another.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::json;

use crate::chat::Findings;
use crate::cli::progress::ProgressDisplay;
use crate::cli::terminal;
use crate::engine::{Probe, Probed};
use crate::input::{choices_hint, parse_duration, quoted};
use crate::model::{Exit, Failure, Outcome, Part, Sent, UserError};
use crate::plugin::{Registry, SiteFile};
use crate::request::Context;
use crate::service::HostRequest;

/// An answer of several blocks shows which element holds them all.
const STUDY_PROMPT: &str = "Write one short sentence about rain, then a bulleted list of two colours.";
const PROOF_PROMPT: &str = "In one short sentence, what is two plus three?";
const NOT_ACCEPTED: &str = "the site gives no sign that an answer has ended, and that was not accepted";

#[derive(clap::Args)]
pub struct Options {
    /// For the whole command, such as 90s
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, default_value = "3m")]
    timeout: Duration,
    /// Without asking, approve new origins and accept a site that gives no sign of an answer's end
    #[arg(long, short)]
    pub yes: bool,
}

pub struct Trial<'a> {
    context: &'a Context,
    name: &'a str,
    deadline: std::time::Instant,
    yes: bool,
}

impl<'a> Trial<'a> {
    pub fn begin(context: &'a Context, name: &'a str, options: &Options) -> Self {
        Self { context, name, deadline: std::time::Instant::now() + options.timeout, yes: options.yes }
    }

    /// Sends a prompt with healing on. `draft` stands in for the provider's installed `.toml`.
    pub async fn study(&self, draft: Option<&SiteFile>) -> Result<Result<Probed, Failure>, UserError> {
        terminal::say(&format!("Studying {} with a short prompt.", self.name));
        self.probe(draft, STUDY_PROMPT, true).await
    }

    /// Sends a prompt that `draft` has to get answered with no healing.
    pub async fn prove(
        &self,
        draft: &SiteFile,
        findings: &Findings,
    ) -> Result<Result<(), Failure>, UserError> {
        let nameless = |part: &Part| findings.selectors.get(part).is_some_and(Option::is_none);
        if let Some(part) = [Part::Editor, Part::Answer].into_iter().find(nameless) {
            let detail =
                format!("healing finds the {part}, but no selector tells it from the rest of the page");
            return Ok(Err(Failure::page_changed(part, detail).sent(Sent::Yes)));
        }
        terminal::say("Proving the selectors with another, and no healing.");
        let proved = self.probe(Some(draft), PROOF_PROMPT, false).await?;
        Ok(proved.and_then(|_| findings.settle_ms.map_or(Ok(()), |settle| self.accept_settling(settle))))
    }

    /// Text that has stopped changing is no proof of the end, so only the person can make it count as one.
    fn accept_settling(&self, settle_ms: u32) -> Result<(), Failure> {
        let risk = format!(
            "{} gives no sign that an answer has ended. One can be taken once its text has not changed for {settle_ms} ms, \
             but a longer pause then cuts it short.",
            self.name
        );
        if self.yes || super::add::confirms(&risk, "Accept that for this site?") {
            return Ok(());
        }
        Err(Failure::new(Outcome::Incomplete, NOT_ACCEPTED).sent(Sent::Yes))
    }

    async fn probe(
        &self,
        draft: Option<&SiteFile>,
        prompt: &str,
        study: bool,
    ) -> Result<Result<Probed, Failure>, UserError> {
        let probe = Probe {
            settings: self.context.settings()?,
            provider: self.name.into(),
            draft: draft.map(SiteFile::to_toml),
            prompt: prompt.into(),
            study,
            timeout: self.deadline.saturating_duration_since(std::time::Instant::now()),
        };
        ask_host(self.context, HostRequest::Probe(probe.into())).await
    }

    /// Installs `file`, and tells the person where it is.
    pub async fn install(
        &self,
        registry: &Registry,
        file: &SiteFile,
        heading: &str,
    ) -> Result<Exit, UserError> {
        let text = format!("# {heading}\n{}", file.to_toml());
        let candidate = registry.inspect_site_file(self.name, &text).await?;
        super::add::install(registry, &candidate, false).await?;
        match self.context.json() {
            true => terminal::print_json(&json!({
                "name": self.name, "file": candidate.path, "selectors": file.selectors, "settle_ms": file.settle_ms,
            })),
            false => terminal::print(&format!("{text}\nInstalled as {}.", candidate.path.display())),
        }
        if let Some(settle) = file.settle_ms {
            terminal::say(&format!(
                "This site gives no sign that an answer has ended. One is taken after {settle} ms without change, and marked as one that may be incomplete."
            ));
        }
        Ok(Exit::Success)
    }
}

pub async fn ask_host<T: DeserializeOwned>(context: &Context, request: HostRequest) -> Result<T, UserError> {
    let mut display = ProgressDisplay::new();
    context.client().call_with(&request, |event| display.show(event)).await
}

pub fn known_provider(registry: &Registry, name: &str) -> Result<String, UserError> {
    let (name, known) = (name.to_lowercase(), registry.provider_names());
    if known.contains(&name) {
        return Ok(name);
    }
    let hint = choices_hint(&name, known.iter().map(String::as_str));
    Err(UserError::usage(format!("there is no provider {}", quoted(&name)), hint))
}

/// `hint` is for where the usual remedy of that outcome does not apply.
pub fn report_failure(
    context: &Context,
    name: &str,
    what: &str,
    failure: &Failure,
    hint: Option<String>,
) -> Exit {
    let Failure { outcome, detail, element, sent, .. } = failure;
    let hint = hint.unwrap_or_else(|| match outcome {
        Outcome::SignedOut | Outcome::Challenge => format!("run `tabcouncil login {name}`, then this again"),
        Outcome::Incomplete if detail == NOT_ACCEPTED => {
            "run this in a terminal and answer yes, or add --yes".into()
        }
        Outcome::BrowserLost => "run `tabcouncil doctor`".into(),
        Outcome::PluginFault => "`tabcouncil plugin list` shows the remedy".into(),
        Outcome::PageChanged => {
            format!("write the selectors into {name}.toml by hand, and try them with `plugin check`")
        }
        Outcome::Timeout => "check that the site answers in your browser, or give a longer --timeout".into(),
        _ => "check that the site answers in your browser, then run this again".into(),
    });
    let message = format!("{name} {what} ({outcome}): {detail}");
    match context.json() {
        true => terminal::print_json(&json!({
            "error": { "kind": outcome, "message": message, "hint": hint, "element": element, "sent": sent },
        })),
        false => terminal::print_error(&UserError::plugin(message, hint), false),
    }
    Exit::NoResult
}
