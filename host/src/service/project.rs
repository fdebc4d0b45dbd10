//! The runs of one project, for a caller that may see no others.

use std::path::Path;

use super::Service;
use crate::input::{project, quoted};
use crate::model::UserError;
use crate::store::{RunRecord, RunRef};

impl Service {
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
