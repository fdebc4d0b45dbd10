//! The checks of `doctor` that only the host can make.

use super::Service;
use super::protocol::BUILD;
use super::sites::SIGN_IN_IS_OPEN;
use crate::browser::{Desktop, Discovery, Installation, NO_DISPLAY, needs_display, uses_pipe};
use crate::chat::profile_in_sign_in;
use crate::engine::RunScope;
use crate::model::{Check, ChromeSettings, RunOptions, Settings, UserError};
use crate::store::damaged_databases;

impl Service {
    pub(super) async fn doctor(&self, settings: &Settings) -> Result<Vec<Check>, UserError> {
        let home = self.engine.home.root().display();
        let mut checks =
            vec![Check::ok("host", format!("pid {}, version {}, in {home}", std::process::id(), *BUILD))];
        checks.push(match self.engine.store.check_writable().map_err(UserError::from) {
            Ok(()) => Check::ok("store", self.engine.home.database().display().to_string()),
            Err(error) => Check::fail("store", error.message, error.hint),
        });
        checks.extend(damaged_databases(&self.engine.home).iter().map(|kept| {
            let detail = format!("a damaged database is kept as {}", kept.display());
            Check::warn(
                "store",
                detail,
                "delete it, with its -wal and -shm files, if you do not need its runs",
            )
        }));
        match self.scope(settings, &RunOptions::default()).await {
            Ok(scope) => {
                checks.extend(plugins(&scope).await);
                checks.push(chain(&scope));
            }
            Err(error) => checks.push(Check::fail("plugins", error.message, error.hint)),
        }
        checks.push(self.check_chrome(&settings.chrome).await);
        Ok(checks)
    }

    /// It starts no Chrome, and raises no approval dialog.
    async fn check_chrome(&self, settings: &ChromeSettings) -> Check {
        if profile_in_sign_in(settings).is_some() {
            return Check::warn("chrome", "runs are waiting for a sign-in", SIGN_IN_IS_OPEN);
        }
        let discovery = Discovery::search(settings).await;
        let Some(source) = discovery.source() else {
            return match Discovery::advice(settings) {
                Some(advice) => Check::fail("chrome", format!("cannot reach {}", discovery.tried()), advice),
                None => self.check_launch(settings).await,
            };
        };
        if discovery.asks_person() {
            return Check::ok(
                "chrome",
                format!("found through {source}; it asks you to allow each new connection"),
            );
        }
        let found = match self.engine.chats.connect(settings, &|_| ()).await {
            Ok(session) => format!("{}, found through {source}", session.chrome().product),
            Err(failure) => {
                return Check::fail(
                    "chrome",
                    failure.detail,
                    "restart Chrome, or give its address with --cdp",
                );
            }
        };
        if discovery.found_ours() && discovery.has_open_port() && uses_pipe(settings) {
            let remedy = "quit that Chrome; the next one is started with no port";
            return Check::warn(
                "chrome",
                format!("{found}, which any user of this computer can reach"),
                remedy,
            );
        }
        Check::ok("chrome", found)
    }

    async fn check_launch(&self, settings: &ChromeSettings) -> Check {
        let failed = |why: &str| {
            let (cause, remedy) = why.split_once("; ").unwrap_or((why, "run `tabcouncil login`"));
            Check::fail("chrome", cause, remedy)
        };
        match Installation::find(settings) {
            Err(why) => failed(&why),
            Ok(_)
                if needs_display(settings)
                    && !Desktop::find(&self.engine.home.desktop()).await.has_display() =>
            {
                failed(NO_DISPLAY)
            }
            Ok(found) => {
                let (program, profile) = (found.program.display(), found.usable_profile(&settings.profile));
                let detail = format!(
                    "none is running with debugging on; {program} will be started on {}",
                    profile.display()
                );
                Check::ok("chrome", detail)
            }
        }
    }
}

async fn plugins(RunScope { registry, .. }: &RunScope) -> Vec<Check> {
    let (providers, roles) = (registry.provider_names().len(), registry.role_names().len());
    match registry.problems().await.as_slice() {
        [] => vec![Check::ok("plugins", format!("{providers} providers and {roles} roles"))],
        problems => problems
            .iter()
            .map(|problem| Check::warn("plugins", problem.to_string(), &problem.remedy))
            .collect(),
    }
}

fn chain(scope: &RunScope) -> Check {
    const REMEDY: &str =
        "set `chain` and `exclude` in the config file to names from `tabcouncil plugin list`";
    let (usable, installed) = (scope.usable_providers(), scope.registry.provider_names());
    let mut named = scope.settings.chain.iter().chain(&scope.settings.exclude);
    match named.find(|name| !installed.contains(name)) {
        _ if usable.is_empty() => Check::fail("chain", "no provider is left in it", REMEDY),
        Some(name) => Check::warn("chain", format!("{name} has no plugin"), REMEDY),
        None => Check::ok("chain", usable.join(", ")),
    }
}
