//! Finds a run by where it was started.

use std::path::Path;

use super::Service;
use crate::input::{project, quoted};
use crate::model::UserError;
use crate::store::{RunRecord, RunRef};

impl Service {
    pub(super) fn find_last(&self, directory: &Path) -> Result<u64, UserError> {
        self.engine.store.newest_run_from(directory)?.map(|run| run.number).ok_or_else(|| {
            let hint = "start one with `tabcouncil ask`, or name one by its number from `tabcouncil list`";
            UserError::run("there is no `last`: no run was started from this directory", hint)
        })
    }

    /// The number of the run that is named, or else of the newest unfinished one.
    pub(super) fn find_in_project(&self, folder: &Path, name: Option<&RunRef>) -> Result<u64, UserError> {
        let store = &self.engine.store;
        let is_ours = |run: &RunRecord| project::contains(folder, &run.status.directory);
        let found = match name {
            Some(name) => store.find_run(name)?.filter(is_ours),
            None => store.unfinished_runs()?.into_iter().rfind(is_ours),
        };
        // Another project's run is refused in the same words as one that does not exist.
        found.map(|run| run.number).ok_or_else(|| {
            let which = name.map_or("unfinished run".into(), |name| format!("run {}", quoted(&name.0)));
            UserError::run(format!("there is no {which} in this project"), "`list` shows this project's runs")
        })
    }
}
