//! `tabcouncil login`

mod choices;
mod questions;
mod set_up;

use questions::Questions;
use set_up::SetUp;

use super::smoke;
use crate::cli::terminal;
use crate::config::ConfigEdit;
use crate::model::{ChromeSettings, Exit, UserError};
use crate::request::Context;
use crate::service::SiteReport;

/// Set up: choose your sites and a Chrome, sign in, and save those sites as `chain`
///
/// It asks its questions only at a terminal. With one PROVIDER, it opens that site for a sign-in or a human check.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tabcouncil login\n  tabcouncil login gemini chatgpt claude\n  tabcouncil login kimi"
)]
pub struct Args {
    /// The sites that you have [default: asked for, or those in the chain]
    #[arg(value_name = "PROVIDER")]
    providers: Vec<String>,
    /// Change nothing in config.toml
    #[arg(long)]
    no_save: bool,
    /// Restart tabcouncil's own Chrome with no debugging for the sign-in, without asking
    #[arg(long)]
    restart: bool,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let mut questions = Questions::at_terminal().filter(|_| !context.json());
        let mut set_up = SetUp { context, settings: context.settings()?, may_restart: self.restart };
        let chrome_before = set_up.settings.chrome.clone();
        let sites = match &mut questions {
            Some(questions) => self.at_terminal(&mut set_up, questions).await?,
            None => set_up.without_questions(&self.providers).await?,
        };
        let signed_in = sites.iter().filter(|site| site.signed_in == Some(true));
        let signed_in: Vec<_> = signed_in.map(|site| site.provider.clone()).collect();
        let exit = match questions {
            Some(_) if signed_in.is_empty() => Exit::NoResult,
            Some(_) => Exit::Success,
            None => smoke::print(context, &sites, !self.providers.is_empty()),
        };
        if !signed_in.is_empty() {
            if !self.no_save {
                self.save(&mut set_up, &chrome_before, &signed_in, questions.as_mut()).await?;
            }
            terminal::say("Next, try: tabcouncil ask \"Why is the sky blue?\"");
        } else if !smoke::has_no_chrome(&sites) {
            terminal::say(
                "No site is known to be signed in, so nothing was saved. Once one is, run `tabcouncil login` again.",
            );
        }
        Ok(exit)
    }

    /// One name mends one site, and leaves the rest of the set-up alone.
    fn is_remedy(&self) -> bool {
        self.providers.len() == 1
    }

    async fn at_terminal(
        &self,
        set_up: &mut SetUp<'_>,
        questions: &mut Questions,
    ) -> Result<Vec<SiteReport>, UserError> {
        let providers = match self.providers.is_empty() {
            true => choices::ask_sites(questions, &set_up.settings).await?,
            false => self.providers.clone(),
        };
        if !self.is_remedy() {
            let is_named = set_up.settings.chrome.endpoint.is_some();
            let own = if is_named {
                None
            } else {
                choices::ask_chrome(questions, &mut set_up.settings.chrome).await?
            };
            if (is_named || own.is_some())
                && let Err(failure) = set_up.choose_profile(own, Some(questions)).await?
            {
                terminal::say(&failure.detail);
                return Ok(providers.iter().map(|name| SiteReport::of(name, Err(failure.clone()))).collect());
            }
        }
        set_up.with_questions(questions, &providers, self.is_remedy()).await
    }

    async fn save(
        &self,
        set_up: &mut SetUp<'_>,
        chrome_before: &ChromeSettings,
        signed_in: &[String],
        questions: Option<&mut Questions>,
    ) -> Result<(), UserError> {
        let context = set_up.context;
        if self.is_remedy() {
            let name = &signed_in[0];
            if !set_up.settings.chain_is_set || set_up.settings.chain.contains(name) {
                return Ok(());
            }
            let Some(questions) = questions else {
                terminal::say(&format!(
                    "{name} is not in `chain`. To add it, run `tabcouncil login {name}` at a terminal."
                ));
                return Ok(());
            };
            if !questions
                .confirm(&format!("Add {name} to `chain`, so that runs may use it unasked?"), false)
                .await?
            {
                return Ok(());
            }
        } else if set_up.settings.chrome.chosen_profile.is_none() {
            // The sites have just been checked in this profile. If a sign-in window is open, there is none to ask for.
            let _ = set_up.choose_profile(None, None).await?;
        }
        ConfigEdit { add_to_chain: signed_in, chrome_before, chrome_after: &set_up.settings.chrome }
            .save(&context.home)?;
        let (chain, file) = (context.settings()?.chain.join(", "), context.home.config_file());
        terminal::say(&format!("\nRuns will use {chain}. That is `chain` in {}.", file.display()));
        Ok(())
    }
}
