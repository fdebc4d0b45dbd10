//! The requests that open sites and send nothing: `smoke`, `login`, and what `doctor` asks of Chrome.

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::Service;
use super::admission::check_providers;
use crate::browser::{Discovery, EXECUTABLE_REMEDY, Say, find_executable};
use crate::chat::{Readiness, Session};
use crate::clock::millis;
use crate::engine::Scope;
use crate::model::{Check, ChromeSettings, Failure, Outcome, RunOptions, Settings, UserError};
use crate::platform::chrome::has_display;

/// Providers by name; with none, those of the chain.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sites {
    pub settings: Settings,
    pub providers: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SiteReport {
    pub provider: String,
    /// For `smoke`, ready for a prompt; for `login`, opened.
    pub ok: bool,
    /// Why not.
    pub outcome: Option<Outcome>,
    pub detail: String,
    pub remedy: Option<String>,
    pub ms: u64,
}

impl SiteReport {
    fn of(provider: &str, result: Result<String, Failure>, started: Instant) -> Self {
        let outcome = result.as_ref().err().map(|failure| failure.outcome);
        let remedy = match outcome {
            Some(Outcome::SignedOut | Outcome::Challenge) => Some(format!("tabcouncil login {provider}")),
            Some(Outcome::PageChanged) => Some(format!("tabcouncil plugin check {provider}")),
            Some(Outcome::PluginFault) => Some("tabcouncil plugin list".into()),
            Some(Outcome::BrowserLost) => Some("tabcouncil doctor".into()),
            _ => None,
        };
        let detail = result.unwrap_or_else(|failure| failure.detail);
        Self {
            provider: provider.into(),
            ok: outcome.is_none(),
            outcome,
            detail,
            remedy,
            ms: millis(started.elapsed()),
        }
    }
}

impl Service {
    pub(super) async fn smoke(&self, sites: &Sites, say: Say<'_>) -> Result<Vec<SiteReport>, UserError> {
        let (scope, names) = self.chosen(sites).await?;
        let session = self.engine.chats.connect(&sites.settings.chrome, say).await;
        let (scope, session) = (&scope, &session);
        let probes = names.iter().map(|name| async move {
            let started = Instant::now();
            let probed = async { session.clone()?.probe(&scope.registry.provider(name).await?).await };
            SiteReport::of(name, probed.await.and_then(describe), started)
        });
        Ok(futures::future::join_all(probes).await)
    }

    pub(super) async fn login(&self, sites: &Sites, say: Say<'_>) -> Result<Vec<SiteReport>, UserError> {
        let (scope, names) = self.chosen(sites).await?;
        let session = self.engine.chats.connect(&sites.settings.chrome, say).await;
        if session.as_ref().is_ok_and(|session| session.chrome().headless) {
            say("this Chrome is headless, so there is no window to sign in at; quit it, and set `headless = false` \
                 under [chrome] in config.toml"
                .into());
        }
        let mut reports = Vec::new();
        for name in names {
            let started = Instant::now();
            reports.push(SiteReport::of(&name, show(&session, &scope, &name).await, started));
        }
        Ok(reports)
    }

    async fn chosen(&self, sites: &Sites) -> Result<(Scope, Vec<String>), UserError> {
        let scope = self.scope(&sites.settings, &RunOptions::default()).await?;
        let mut names: Vec<_> = sites.providers.iter().map(|name| name.to_lowercase()).collect();
        check_providers(&scope, names.iter().map(String::as_str))?;
        if names.is_empty() {
            names = scope.usable_providers();
        }
        if names.is_empty() {
            return Err(UserError::config(
                "no provider is left in the chain",
                "name one, or see `chain` and `exclude` in the config file",
            ));
        }
        Ok((scope, names))
    }

    /// It starts no Chrome, and raises no approval dialog.
    pub(super) async fn check_chrome(&self, settings: &ChromeSettings) -> Check {
        let discovery = Discovery::search(settings).await;
        let Some(source) = discovery.source() else {
            return match settings.endpoint {
                Some(_) => {
                    Check::fail("chrome", format!("cannot reach {}", discovery.tried()), Discovery::advice())
                }
                None => check_launch(settings),
            };
        };
        if discovery.asks_person() {
            return Check::ok(
                "chrome",
                format!("found through {source}; it asks you to allow each new connection"),
            );
        }
        match self.engine.chats.connect(settings, &|_| ()).await {
            Ok(session) => {
                Check::ok("chrome", format!("{}, found through {source}", session.chrome().product))
            }
            Err(failure) => {
                Check::fail("chrome", failure.detail, "restart Chrome, or give its address with --cdp")
            }
        }
    }
}

fn check_launch(settings: &ChromeSettings) -> Check {
    let profile = settings.profile.display();
    match find_executable(settings) {
        Err(why) => Check::fail("chrome", why, EXECUTABLE_REMEDY),
        Ok(path) if !settings.headless && !has_display() => Check::fail(
            "chrome",
            format!("none is running, and there is no display to start {} on", path.display()),
            "set `headless = true` under [chrome] in config.toml, or give --cdp",
        ),
        Ok(path) => Check::ok(
            "chrome",
            format!("none is running with debugging on; {} will be started on {profile}", path.display()),
        ),
    }
}

fn describe(Readiness { signed_out, healed, .. }: Readiness) -> Result<String, Failure> {
    let parts: Vec<_> = healed.iter().map(ToString::to_string).collect();
    match parts.is_empty() {
        _ if signed_out => {
            Err(Failure::new(Outcome::SignedOut, "not signed in, though the site may answer guests"))
        }
        true => Ok("ready".into()),
        false => Ok(format!("ready, but only by healing: {}", parts.join(", "))),
    }
}

async fn show(session: &Result<Session, Failure>, scope: &Scope, name: &str) -> Result<String, Failure> {
    let provider = scope.registry.provider(name).await?;
    session.clone()?.show(&provider).await?;
    Ok(format!("opened {}", provider.site().start_url))
}
