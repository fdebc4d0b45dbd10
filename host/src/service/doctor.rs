//! The checks of `doctor` that only the host can make.

use super::Service;
use super::protocol::BUILD;
use crate::engine::Scope;
use crate::model::{Check, RunOptions, Settings, UserError};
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
}

async fn plugins(Scope { registry, .. }: &Scope) -> Vec<Check> {
    let (providers, roles) = (registry.provider_names().len(), registry.role_names().len());
    match registry.problems().await.as_slice() {
        [] => vec![Check::ok("plugins", format!("{providers} providers and {roles} roles"))],
        problems => problems
            .iter()
            .map(|problem| Check::warn("plugins", problem.to_string(), &problem.remedy))
            .collect(),
    }
}

fn chain(scope: &Scope) -> Check {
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
