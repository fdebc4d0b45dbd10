//! Removing a run, so that none of its text stays in the home folder.

use std::io;

use super::Service;
use super::protocol::{Removed, Submission};
use crate::model::{RunState, UserError};
use crate::store::{RunRecord, RunRef, StoreError};

impl Removed {
    /// For a run that is unfinished.
    pub fn refusal(number: u64, state: RunState) -> UserError {
        UserError::run(format!("run {number} is {state}"), format!("run `tabcouncil stop {number}` first"))
    }
}

impl Service {
    pub(super) fn remove(&self, name: &RunRef) -> Result<Removed, UserError> {
        let (store, home) = (&self.engine.store, &self.engine.home);
        let handles = self.handles.lock();
        let RunRecord { number, id, status } = self.find(&handles, name)?;
        if status.state.is_unfinished() {
            return Err(Removed::refusal(number, status.state));
        }
        let submission = store.request::<Submission>(number).ok();
        let subject = submission.map(|submission| submission.job.workflow().subject().to_owned());
        let messages =
            subject.into_iter().chain(status.replies.into_iter().map(|reply| reply.text)).collect();

        self.release_tabs(&store.steps(number)?);
        unless_absent(std::fs::remove_dir_all(home.run_folder(&id)))?;
        // A panic's message can quote the text that it was working on.
        unless_absent(std::fs::File::options().write(true).truncate(true).open(home.host_log()).map(drop))?;
        store.remove_run(number)?;
        let leftovers = store.erase_deleted().err().map(|error| error.to_string());
        Ok(Removed { number, messages, leftovers })
    }
}

fn unless_absent(result: io::Result<()>) -> Result<(), StoreError> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
        _ => Ok(()),
    }
}
