//! Takes back what a refine wrote, when the person asks or when a crash cut the writing short.

use std::io::{self, Write};

use super::Service;
use crate::home::Home;
use crate::model::UserError;
use crate::store::{RunRef, Survives};
use crate::workflow::refine::{self, UndoError, Undone};

impl Service {
    pub(super) fn undo(&self, name: &RunRef) -> Result<Undone, UserError> {
        let handles = self.handles.lock();
        let mut run = self.find(&handles, name)?;
        let (number, folder) = (run.number, self.engine.home.run_folder(&run.id));
        if run.status.state.is_active() {
            let hint = format!("run `tabcouncil wait {number}` or `tabcouncil stop {number}` first");
            return Err(UserError::run(format!("run {number} is {}", run.status.state), hint));
        }
        let undone = refine::undo(&folder).map_err(|error| {
            let kept = folder.join("published");
            let hint = match error {
                UndoError::NothingWritten => "`undo` takes back what a refine wrote to --out".into(),
                UndoError::AlreadyUndone => format!("`tabcouncil show {number} --diff | git apply` makes the change again"),
                UndoError::Changed(_) => {
                    format!("nothing was put back; take back your own change first, or copy the old files from {}", kept.display())
                }
                UndoError::Io(_) => format!("fix that and try again; the old files are in {}", kept.display()),
            };
            UserError::run(format!("run {number} cannot be undone: {error}"), hint)
        })?;
        if let Some(ending) = &mut run.status.ending {
            ending.result_mut()["undone"] = true.into();
        }
        self.engine.store.save_run(&run, Survives::PowerCut)?;
        Ok(undone)
    }
}

/// Runs before the host takes a request, so no command sees a project with half of a change in it.
pub(super) fn recover_publications(home: &Home) {
    for folder in home.runs().read_dir().into_iter().flatten().flatten() {
        if let Err(error) = refine::recover(&folder.path()) {
            let _ =
                writeln!(io::stderr(), "cannot put back the files of {}: {error}", folder.path().display());
        }
    }
}
