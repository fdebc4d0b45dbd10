//! The steps of `login` that involve Chrome: finding its profile, checking the sites, and having the person sign in.

use super::questions::Questions;
use crate::browser::{ChromeMode, Discovery, ProfilePath, dedicated_profile, needs_display, was_used};
use crate::chat::profile_in_sign_in;
use crate::cli::commands::smoke::{self, call};
use crate::cli::terminal;
use crate::model::{ChromeSettings, Failure, Outcome, Settings, UserError};
use crate::platform;
use crate::request::Context;
use crate::service::{HostRequest, SiteReport, SiteState, Sites};

const WHY_RESTART: &str = "Sites such as Google refuse a sign-in while a browser is being debugged, so tabcouncil's Chrome \
    has to restart without that. Prompts under way finish first, and runs go on afterwards.";

pub struct SetUp<'a> {
    pub context: &'a Context,
    pub settings: Settings,
    /// `--restart`.
    pub may_restart: bool,
}

/// The Chrome that the sites are checked in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Person,
    /// `running` before this command.
    Tabcouncil {
        running: bool,
    },
}

fn names<'a>(sites: impl IntoIterator<Item = &'a SiteReport>) -> Vec<String> {
    sites.into_iter().map(|site| site.provider.clone()).collect()
}

fn needs_person(site: &SiteReport) -> bool {
    site.signed_in == Some(false) || site.outcome == Some(Outcome::Challenge)
}

impl SetUp<'_> {
    fn sites(&self, providers: &[String]) -> Box<Sites> {
        Box::new(Sites { settings: self.settings.clone(), providers: providers.into() })
    }

    async fn owner(&self) -> Owner {
        let discovery = Discovery::search(&self.settings.chrome).await;
        match discovery.source() {
            Some(_) if discovery.found_ours() => Owner::Tabcouncil { running: true },
            None if Discovery::advice(&self.settings.chrome).is_none() => {
                Owner::Tabcouncil { running: false }
            }
            _ => Owner::Person,
        }
    }

    async fn check(&self, providers: &[String]) -> Result<Vec<SiteReport>, UserError> {
        call(self.context, &HostRequest::Smoke(self.sites(providers))).await
    }

    async fn show(&self, providers: &[String]) -> Result<Vec<SiteReport>, UserError> {
        call(self.context, &HostRequest::Login(self.sites(providers))).await
    }

    async fn open_window(&self, providers: &[String]) -> Result<Result<Option<u32>, Failure>, UserError> {
        call(self.context, &HostRequest::SignInWindow(self.sites(providers))).await
    }

    /// Keeps to the profile that Chrome is using, once the person has agreed to it. `own` is the address of their Chrome.
    pub async fn choose_profile(
        &mut self,
        own: Option<String>,
        mut questions: Option<&mut Questions>,
    ) -> Result<Result<(), Failure>, UserError> {
        let endpoint = own.clone().or(self.settings.chrome.endpoint.clone());
        let request =
            HostRequest::ChromeProfile(Box::new(ChromeSettings { endpoint, ..self.settings.chrome.clone() }));
        loop {
            let profile = match call::<Result<ProfilePath, Failure>>(self.context, &request).await? {
                Ok(profile) => profile,
                Err(failure) => return Ok(Err(failure)),
            };
            let has_siblings = profile.has_siblings();
            if let Some(questions) = questions.as_deref_mut().filter(|_| has_siblings)
                && !questions
                    .confirm(&format!("Chrome has several profiles. Use {}?", profile.name()), true)
                    .await?
            {
                questions
                    .line("Bring a window of the profile that you want to the front, then press Enter.")
                    .await?;
                continue;
            }
            if has_siblings || own.is_some() {
                self.settings.chrome.chosen_profile = Some(profile.0);
            }
            return Ok(Ok(()));
        }
    }

    /// Checks the sites and opens those that need the person, without waiting for them.
    pub async fn without_questions(&self, providers: &[String]) -> Result<Vec<SiteReport>, UserError> {
        let owner = self.owner().await;
        let mut sites = self.check(providers).await?;
        if smoke::has_no_chrome(&sites) {
            return Ok(sites);
        }
        let (were_named, has_account) =
            (!providers.is_empty(), sites.iter().any(|site| site.signed_in == Some(true)));
        let to_open = names(sites.iter().filter(|site| were_named || site.signed_in != Some(true)));
        let needs_window = sites.iter().any(needs_person) && (were_named || !has_account);
        let opened = match owner {
            _ if to_open.is_empty() => Vec::new(),
            Owner::Tabcouncil { running } if self.may_restart || (needs_window && !running) => {
                let window = self
                    .open_window(&to_open)
                    .await?
                    .map(|_| "opened in a Chrome with no debugging".to_owned());
                if window.is_ok() {
                    terminal::say("Sign in there and quit that Chrome. Then run `tabcouncil login` again.");
                }
                to_open.iter().map(|name| SiteReport::of(name, window.clone())).collect()
            }
            // Nobody has said that they have an account on the rest.
            Owner::Tabcouncil { .. } if !were_named && has_account => Vec::new(),
            _ => {
                if owner != Owner::Person && needs_window {
                    terminal::say(&format!("{WHY_RESTART} To allow that, run `tabcouncil login --restart`."));
                }
                self.show(&to_open).await?
            }
        };
        for (site, opened) in sites.iter_mut().filter(|site| to_open.contains(&site.provider)).zip(opened) {
            *site = SiteReport {
                state: site.state,
                signed_in: site.signed_in,
                ms: site.ms + opened.ms,
                ..opened
            };
        }
        Ok(sites)
    }

    /// Checks the sites, and has the person sign in until they are content. With `is_remedy`, the one site is opened
    /// whatever it shows, since a check may come up only on a send.
    pub async fn with_questions(
        &self,
        questions: &mut Questions,
        providers: &[String],
        is_remedy: bool,
    ) -> Result<Vec<SiteReport>, UserError> {
        let chrome = &self.settings.chrome;
        let is_ours = self.owner().await != Owner::Person;
        let is_new = !was_used(&dedicated_profile(chrome)) && needs_display(chrome);
        let mut has_tried = is_ours && (is_new || self.may_restart || profile_in_sign_in(chrome).is_some());
        if has_tried && let Err(failure) = self.sign_in_window(questions, providers).await? {
            return Ok(report(
                providers.iter().map(|name| SiteReport::of(name, Err(failure.clone()))).collect(),
            ));
        }
        let mut sites = self.check_and_ask(questions, providers).await?;
        let mut is_unmended = is_remedy && !has_tried;
        while !smoke::has_no_chrome(&sites) {
            let pending = names(sites.iter().filter(|site| needs_person(site) || is_unmended));
            let list = pending.join(", ");
            // A human check often passes in the tab that met it, which spares a restart.
            let needs_window =
                is_ours && (has_tried || sites.iter().any(|site| site.signed_in == Some(false)));
            let question = match needs_window {
                true => format!("\n{WHY_RESTART}\nRestart it now, for {list}?"),
                false => format!("\nOpen {list} in Chrome now?"),
            };
            let is_wanted = is_remedy && !has_tried && !needs_window;
            if pending.is_empty()
                || !(is_wanted || questions.confirm(&question, !has_tried || is_unmended).await?)
            {
                break;
            }
            if !needs_window {
                report(self.show(&pending).await?);
                questions.line("Sign in, or pass the check, in Chrome. Then press Enter.").await?;
            } else if let Err(failure) = self.sign_in_window(questions, &pending).await? {
                terminal::say(&failure.detail);
                break;
            }
            // A check that comes up only on a send does not show on the start page, so only the person can tell.
            is_unmended =
                is_remedy && is_ours && !needs_window && !questions.confirm("Did that work?", true).await?;
            has_tried = true;
            let again = self.check_and_ask(questions, &pending).await?;
            for (site, again) in sites.iter_mut().filter(|site| pending.contains(&site.provider)).zip(again) {
                *site = again;
            }
        }
        Ok(sites)
    }

    async fn check_and_ask(
        &self,
        questions: &mut Questions,
        providers: &[String],
    ) -> Result<Vec<SiteReport>, UserError> {
        terminal::say("\nChecking the sites. Nothing is sent.");
        let mut sites = report(self.check(providers).await?);
        let is_unclear = |site: &&mut SiteReport| {
            site.signed_in.is_none() && matches!(site.state, Some(SiteState::Unknown | SiteState::Resting))
        };
        for site in sites.iter_mut().filter(is_unclear) {
            let question = format!("Are you signed in to {} in this Chrome?", site.provider);
            site.signed_in = Some(questions.confirm(&question, false).await?);
        }
        Ok(sites)
    }

    /// Returns once the person has finished in a Chrome with no debugging, and it has quit.
    async fn sign_in_window(
        &self,
        questions: &mut Questions,
        providers: &[String],
    ) -> Result<Result<(), Failure>, UserError> {
        let pid = match self.open_window(providers).await? {
            Ok(pid) => pid,
            Err(failure) => return Ok(Err(failure)),
        };
        let profile = dedicated_profile(&self.settings.chrome);
        let finish = if pid.is_some() { "press Enter here, or quit that Chrome" } else { "quit that Chrome" };
        let mut question =
            format!("\nA Chrome window is open. Sign in to {} there.\nThen {finish}.", providers.join(", "));
        let mut quit = std::pin::pin!(ChromeMode::SignIn.ended(&profile));
        let mut pid = pid;
        loop {
            tokio::select! {
                () = &mut quit => return Ok(Ok(())),
                line = questions.line(&question) => drop(line?),
            }
            // Once only: Chrome takes a second signal as an order to stop without saving.
            pid.take().map(platform::chrome::ask_to_quit);
            question = "Waiting for that Chrome to quit.".into();
        }
    }
}

fn report(sites: Vec<SiteReport>) -> Vec<SiteReport> {
    terminal::print(&smoke::text(&sites));
    sites
}
