//! Looks after unfinished runs: takes up those that a dead host left, reminds of stuck ones and expires old ones.

use std::sync::Arc;

use super::Service;
use super::driver::FinalState;
use super::protocol::{Attach, RunNotice};
use crate::clock::{format_millis, millis};
use crate::model::{Progress, StepState};
use crate::store::{RunRecord, StoreError, Survives};

impl Service {
    /// Returns when a timer is next due, in milliseconds since 1970.
    pub(super) fn check_timers(&self) -> Result<Option<u64>, StoreError> {
        let handles = self.handles.lock();
        let now = self.engine.clock.now();
        let mut due = Vec::new();
        for mut stored in self.engine.store.unfinished_runs()? {
            let live = handles.get(&stored.number).map(|handle| &handle.live);
            let mut held = live.map(|live| live.record.lock());
            let run = held.as_deref_mut().unwrap_or(&mut stored);
            if now >= run.status.expires_at() {
                match live {
                    Some(live) => live.cancel.cancel(),
                    None => drop(self.conclude(run, FinalState::expired())?),
                }
                continue;
            }
            if run.status.is_stuck(now) && !run.status.reminded {
                run.status.reminded = true;
                self.engine.store.save_run(run, Survives::Crash)?;
                let _ = self
                    .notices
                    .send(RunNotice::Stuck { number: run.number, title: run.status.title.clone() });
                live.inspect(|live| live.tell(reminder(run)));
            }
            due.extend(
                [run.status.stuck_at(), run.status.expires_at()].into_iter().filter(|time| *time > now),
            );
        }
        Ok(due.into_iter().min())
    }

    /// Restarts each run that is stored as active, but that this host is not executing.
    pub(super) fn restart_interrupted_runs(self: &Arc<Self>) -> Result<(), StoreError> {
        self.check_timers()?;
        let mut handles = self.handles.lock();
        for mut run in self.engine.store.unfinished_runs()? {
            if !run.status.state.is_active() || handles.contains_key(&run.number) {
                continue;
            }
            if run.status.stopping {
                self.conclude(&mut run, FinalState::stopped())?;
            } else {
                let submission = self.engine.store.request(run.number)?;
                self.drive(&mut handles, run, submission, Attach::No);
            }
        }
        Ok(())
    }
}

pub(super) fn reminder(run: &RunRecord) -> Progress {
    let (number, quiet) = (run.number, format_millis(millis(run.status.stuck_after)));
    let text = format!("run {number} is stuck: no progress for {quiet}; `tabcouncil stop {number}` ends it");
    Progress { step: None, state: StepState::Running, text, passing: false }
}
