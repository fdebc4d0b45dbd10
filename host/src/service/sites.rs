//! The requests that open sites and send nothing: those of `smoke` and `login`.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::Service;
use super::admission::check_providers;
use crate::browser::{ProfilePath, Say};
use crate::chat::{ChatSession, Readiness, SignIn, profile_in_sign_in};
use crate::clock::{format_millis, millis};
use crate::engine::RunScope;
use crate::model::{ChromeSettings, Failure, Outcome, RunOptions, Settings, UserError};

pub const SIGN_IN_IS_OPEN: &str =
    "the Chrome that `tabcouncil login` opened is still running; sign in there, then quit it";

/// Providers by name; with none, those of the chain.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sites {
    pub settings: Settings,
    pub providers: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SiteState {
    SignedIn,
    /// Signed out, on a site that answers all the same.
    Guest,
    SignedOut,
    /// Runs pass it over, since it has hit a limit.
    Resting,
    /// The site gives no sign of who is signed in.
    Unknown,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SiteReport {
    pub provider: String,
    /// For `smoke`, ready for a prompt; for `login`, signed in or opened.
    pub ok: bool,
    /// `None` if the page could not be judged.
    pub state: Option<SiteState>,
    /// What is known of that, also for a site that is resting.
    pub signed_in: Option<bool>,
    /// Why it is not `ok`.
    pub outcome: Option<Outcome>,
    pub detail: String,
    pub remedy: Option<String>,
    pub ms: u64,
}

impl SiteReport {
    pub fn of(provider: &str, result: Result<String, Failure>) -> Self {
        let outcome = result.as_ref().err().map(|failure| failure.outcome);
        let remedy = match outcome {
            Some(Outcome::SignedOut | Outcome::Challenge) => Some(format!("tabcouncil login {provider}")),
            Some(Outcome::PageChanged) => Some(format!("tabcouncil plugin check {provider}")),
            Some(Outcome::PluginFault) => Some("tabcouncil plugin list".into()),
            Some(Outcome::BrowserLost) => Some("tabcouncil doctor".into()),
            _ => None,
        };
        let (state, signed_in) = match outcome {
            Some(Outcome::SignedOut) => (Some(SiteState::SignedOut), Some(false)),
            Some(Outcome::RateLimited) => (Some(SiteState::Resting), None),
            _ => (None, None),
        };
        let detail = result.unwrap_or_else(|failure| failure.detail);
        Self {
            provider: provider.into(),
            ok: outcome.is_none(),
            state,
            signed_in,
            outcome,
            detail,
            remedy,
            ms: 0,
        }
    }

    fn of_ready(provider: &str, Readiness { sign_in, healed }: &Readiness, rest: Option<Duration>) -> Self {
        let parts: Vec<_> = healed.iter().map(ToString::to_string).collect();
        let ready = match parts.is_empty() {
            true => "ready".into(),
            false => format!("ready, but only by healing: {}", parts.join(", ")),
        };
        let signed_out = |detail| Err(Failure::new(Outcome::SignedOut, detail));
        let (state, result) = match (sign_in, rest) {
            (SignIn::Guest, _) => {
                (SiteState::Guest, signed_out("not signed in, though the site answers guests"))
            }
            (SignIn::SignedOut, _) => (SiteState::SignedOut, signed_out("the page asks for a sign-in")),
            (_, Some(rest)) => {
                let detail = format!(
                    "it hit a limit, so runs that do not name it pass it over for {}",
                    format_millis(millis(rest))
                );
                (SiteState::Resting, Err(Failure::new(Outcome::RateLimited, detail)))
            }
            (SignIn::SignedIn, None) => (SiteState::SignedIn, Ok(ready)),
            (SignIn::Unknown, None) => {
                let healing = if parts.is_empty() {
                    String::new()
                } else {
                    format!("; found by healing: {}", parts.join(", "))
                };
                (
                    SiteState::Unknown,
                    Ok(format!("the editor shows, with no sign of whether you are signed in{healing}")),
                )
            }
        };
        let signed_in = (*sign_in != SignIn::Unknown).then_some(*sign_in == SignIn::SignedIn);
        Self { state: Some(state), signed_in, ..Self::of(provider, result) }
    }

    fn timed(self, started: Instant) -> Self {
        Self { ms: millis(started.elapsed()), ..self }
    }
}

impl Service {
    pub(super) async fn smoke(&self, sites: &Sites, say: Say<'_>) -> Result<Vec<SiteReport>, UserError> {
        let (scope, names) = self.chosen(sites).await?;
        let session = self.connect_now(&sites.settings.chrome, say).await;
        let (scope, session) = (&scope, &session);
        let probes = names.iter().map(|name| async move {
            let started = Instant::now();
            let probed = async {
                let session = session.clone()?;
                let readiness = session.probe(&scope.registry.provider(name).await?).await?;
                Ok(SiteReport::of_ready(name, &readiness, self.engine.rest_left(&session, scope, name)))
            };
            probed.await.unwrap_or_else(|failure| SiteReport::of(name, Err(failure))).timed(started)
        });
        Ok(futures::future::join_all(probes).await)
    }

    /// Brings each site to the front of the Chrome that is in use.
    pub(super) async fn show_sites(&self, sites: &Sites, say: Say<'_>) -> Result<Vec<SiteReport>, UserError> {
        let (scope, names) = self.chosen(sites).await?;
        let session = self.connect_now(&sites.settings.chrome, say).await;
        if session.as_ref().is_ok_and(|session| session.chrome().headless) {
            say("this Chrome is headless, so it has no window to sign in at".into());
        }
        let mut reports = Vec::new();
        for name in names {
            let started = Instant::now();
            let shown = async {
                let provider = scope.registry.provider(&name).await?;
                session.clone()?.show(&provider).await?;
                Ok(format!("opened {}", provider.site().start_url))
            };
            reports.push(SiteReport::of(&name, shown.await).timed(started));
        }
        Ok(reports)
    }

    /// Opens the sites on our own profile with no debugging. Gives that Chrome's process, if it can be asked to quit.
    pub(super) async fn open_sign_in_window(
        &self,
        sites: &Sites,
        say: Say<'_>,
    ) -> Result<Result<Option<u32>, Failure>, UserError> {
        let (scope, names) = self.chosen(sites).await?;
        let opened = async {
            let providers =
                futures::future::try_join_all(names.iter().map(|name| scope.registry.provider(name))).await?;
            let urls = providers.iter().map(|provider| provider.site().start_url.clone()).collect();
            let opened = self.engine.chats.open_for_sign_in(&sites.settings.chrome, urls, say).await;
            opened.map_err(|why| Failure::new(Outcome::BrowserLost, why))
        };
        Ok(opened.await)
    }

    pub(super) async fn chrome_profile(
        &self,
        settings: &ChromeSettings,
        say: Say<'_>,
    ) -> Result<ProfilePath, Failure> {
        self.connect_now(settings, say).await?.current_profile().await
    }

    /// A run waits for the person to finish signing in, but a check says that at once.
    pub(super) async fn connect_now(
        &self,
        settings: &ChromeSettings,
        say: Say<'_>,
    ) -> Result<ChatSession, Failure> {
        self.engine.chats.forget_refusals();
        match profile_in_sign_in(settings) {
            Some(_) => Err(Failure::new(Outcome::BrowserLost, SIGN_IN_IS_OPEN)),
            None => self.engine.chats.connect(settings, say).await,
        }
    }

    pub(super) async fn chosen(&self, sites: &Sites) -> Result<(RunScope, Vec<String>), UserError> {
        let scope = self.scope(&sites.settings, &RunOptions::default()).await?;
        let names: indexmap::IndexSet<_> = sites.providers.iter().map(|name| name.to_lowercase()).collect();
        check_providers(&scope, names.iter().map(String::as_str))?;
        let names = if names.is_empty() { scope.usable_providers() } else { names.into_iter().collect() };
        if names.is_empty() {
            return Err(UserError::config(
                "no provider is left in the chain",
                "name one, or see `chain` and `exclude` in the config file",
            ));
        }
        Ok((scope, names))
    }
}
