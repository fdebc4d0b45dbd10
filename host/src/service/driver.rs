//! Takes a run from the queue to its ending and receipt.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;

use futures::FutureExt;
use tokio::sync::watch;
use tokio::time::Instant;

use super::connection::Subscription;
use super::protocol::{Attach, Detail, RunNotice, Submission};
use super::queue::QueueSlot;
use super::{RunHandle, Service, view};
use crate::engine::{ActiveRun, Run, RunError, StepRecord};
use crate::home::outputs::save_all;
use crate::model::{Ending, Exit, Outcome, Receipt, RunState, RunView, StepState, UserError};
use crate::store::{RunRecord, StoreError, Survives};
use crate::workflow::answer_follow_ups;

pub struct FinalState {
    state: RunState,
    exit: Exit,
    detail: Option<String>,
}

impl FinalState {
    pub fn stopped() -> Self {
        Self { state: RunState::Cancelled, exit: Exit::Stopped, detail: None }
    }

    pub fn expired() -> Self {
        let detail = Some("it was still unfinished after `expire_after`".into());
        Self { state: RunState::Expired, exit: Exit::NoResult, detail }
    }

    fn failed(reason: String) -> Self {
        Self { state: RunState::Failed, exit: Exit::NoResult, detail: Some(reason) }
    }

    fn waiting(question: String) -> Self {
        Self { state: RunState::Waiting, exit: Exit::NeedsPerson, detail: Some(question) }
    }

    fn done(flagged: bool) -> Self {
        Self {
            state: RunState::Done,
            exit: if flagged { Exit::NeedsPerson } else { Exit::Success },
            detail: None,
        }
    }

    fn of(ending: &Ending) -> Self {
        match ending {
            Ending::Done { flagged, .. } => Self::done(*flagged),
            Ending::Failed { reason, .. } => Self::failed(reason.clone()),
            Ending::Waiting { question, .. } => Self::waiting(question.clone()),
        }
    }
}

impl Service {
    /// Starts executing a run that is stored as queued or running.
    pub(super) fn drive(
        self: &Arc<Self>,
        handles: &mut HashMap<u64, RunHandle>,
        mut run: RunRecord,
        submission: Submission,
        attach: Attach,
    ) -> Subscription {
        let slot = self.queue.join(run.number, submission.settings.max_parallel);
        run.status.state = if slot.is_admitted() { RunState::Running } else { RunState::Queued };
        let live = Arc::new(ActiveRun::new(run.clone()));
        let (announce, ended) = watch::channel(None);
        handles.insert(run.number, RunHandle { live: live.clone(), ended });
        let subscription = Subscription::to(run, handles, attach);
        let service = self.clone();
        tokio::spawn(async move {
            let ending = service.run_to_end(&live, &submission, slot).await;
            announce.send_replace(Some(ending.map(Arc::new).map_err(UserError::from)));
            service.index_in_background();
        });
        self.changed.notify_one();
        subscription
    }

    async fn run_to_end(
        &self,
        live: &Arc<ActiveRun>,
        submission: &Submission,
        slot: QueueSlot,
    ) -> Result<RunView, StoreError> {
        let limit = submission.job.time_limit(&submission.options);
        let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
        let turn = live.cancel.run_until_cancelled(slot.admitted());
        match deadline {
            // Out of time, its steps will each fail at once and say why.
            Some(deadline) => drop(tokio::time::timeout_at(deadline, turn).await),
            None => drop(turn.await),
        }
        loop {
            let replies = live.record.lock().status.replies.len();
            let pass = AssertUnwindSafe(self.pass(live, submission, deadline)).catch_unwind().await;
            let pass =
                pass.unwrap_or_else(|_| Err(anyhow::anyhow!("tabcouncil has a bug; see host.log").into()));
            let mut handles = self.handles.lock();
            let mut run = live.record.lock();
            if pass.is_ok() && run.status.replies.len() > replies {
                run.status.ending = None;
                continue;
            }
            handles.remove(&run.number);
            self.changed.notify_one();
            let final_state = match pass {
                Ok(final_state) => final_state,
                Err(RunError::Cancelled) if run.status.stopping => FinalState::stopped(),
                Err(RunError::Cancelled) => FinalState::expired(),
                Err(RunError::Waiting(question)) => FinalState::waiting(question),
                Err(RunError::Fault(error)) => FinalState::failed(format!("{error:#}")),
                Err(RunError::Store(error)) => return Err(error),
            };
            return self.conclude(&mut run, final_state);
        }
    }

    async fn pass(
        &self,
        live: &Arc<ActiveRun>,
        submission: &Submission,
        deadline: Option<Instant>,
    ) -> Result<FinalState, RunError> {
        {
            let mut run = live.record.lock();
            run.status.state = RunState::Running;
            self.engine.store.save_run(&run, Survives::Crash)?;
        }
        let scope = self.run_scope(submission).await.map_err(anyhow::Error::from)?;
        let run = Run::new(self.engine.clone(), live.clone(), scope, deadline)?;
        let final_state = work(&run, live, submission).await;
        run.settle().await;
        if let Some(folder) = &submission.options.save {
            self.save_outputs(&run, folder)?;
        }
        final_state
    }

    /// A copy that fails leaves the run as it is, since the outputs are still in its own folder.
    fn save_outputs(&self, run: &Run, folder: &Path) -> Result<(), StoreError> {
        let steps: Vec<StepRecord> = self.engine.steps(run.number())?;
        match save_all(steps.iter().flat_map(|step| &step.view.outputs), folder) {
            Ok(lines) => lines.into_iter().for_each(|line| run.say(line)),
            Err(UserError { message, hint, .. }) => run.warn(format!("{message}; {hint}")),
        }
        Ok(())
    }

    /// Ends a run that is not, or no longer, being worked on.
    pub(super) fn conclude(
        &self,
        run: &mut RunRecord,
        final_state: FinalState,
    ) -> Result<RunView, StoreError> {
        let (store, now) = (&self.engine.store, self.engine.clock.now());
        let mut steps: Vec<StepRecord> = self.engine.steps(run.number)?;
        if final_state.state != RunState::Waiting {
            let state =
                if final_state.state == RunState::Failed { StepState::Failed } else { StepState::Cancelled };
            let mut unended: Vec<_> = steps.iter_mut().filter(|step| !step.has_ended()).collect();
            unended.iter_mut().for_each(|step| step.abandon(state));
            store.save_steps(
                run.number,
                unended.iter().map(|step| (step.view.id.as_str(), &**step)),
                Survives::Crash,
            )?;
        }
        let status = &mut run.status;
        let listed = || steps.iter().filter(|step| !step.is_unlisted);
        let used = listed().filter_map(|step| Some((step.view.id.clone(), step.view.provider_used.clone()?)));
        let needs_person = matches!(final_state.state, RunState::Done | RunState::Failed)
            && is_waiting_for_person(&steps, final_state.state);
        let receipt = Receipt {
            run_id: run.id.clone(),
            seq: status.receipt.as_ref().map_or(0, |earlier| earlier.seq) + 1,
            skill: "tabcouncil".into(),
            exit: if needs_person { Exit::NeedsPerson } else { final_state.exit },
            nodes: listed().count(),
            failed: listed().filter(|step| step.has_ended() && step.view.answer.is_none()).count(),
            providers_used: used.collect(),
            total_ms: now.saturating_sub(status.touched_at),
        };
        (status.state, status.detail, status.receipt) =
            (final_state.state, final_state.detail, Some(receipt.clone()));
        (status.progressed_at, status.reminded, status.stopping) = (now, false, false);
        store.end_run(run, &receipt, &view::of(run, &steps, &Detail::Summary, now))?;
        if final_state.state == RunState::Expired {
            self.release_tabs(&steps);
            let _ = std::fs::remove_dir_all(self.engine.home.run_folder(&run.id).join("tmp"));
        }
        let view = view::of(run, &steps, &Detail::Usual, now);
        if self.notices.receiver_count() > 0 {
            let _ = self.notices.send(RunNotice::Ended(Box::new(view.clone())));
        }
        Ok(view)
    }

    pub(super) fn release_tabs(&self, steps: &[StepRecord]) {
        let bookmarks: Vec<_> = steps.iter().flat_map(StepRecord::bookmarks).cloned().collect();
        let engine = self.engine.clone();
        tokio::spawn(async move {
            for bookmark in &bookmarks {
                engine.chats.release(bookmark).await;
            }
        });
    }
}

/// Whether a site waits for the person's choice. In a run that is done, a later turn of the chat may have settled that.
fn is_waiting_for_person(steps: &[StepRecord], state: RunState) -> bool {
    let waits = |step: &StepRecord| step.view.failed_as(Outcome::NeedsPerson);
    steps.iter().any(|step| waits(step) && (state == RunState::Failed || step.view.follows.is_none()))
}

/// The workflow, unless it has already ended, and then the replies to single steps.
async fn work(run: &Run, live: &ActiveRun, submission: &Submission) -> Result<FinalState, RunError> {
    let earlier = live.record.lock().status.ending.clone();
    let only_follow_ups = earlier.is_some();
    let ending = match earlier {
        Some(ending) => ending,
        None => submission.job.workflow().run(run).await?,
    };
    let final_state = FinalState::of(&ending);
    let follow_ups: Vec<_> = {
        let status = &mut live.record.lock().status;
        status.ending = Some(ending);
        status.replies.iter().filter_map(|reply| Some((reply.step.clone()?, reply.text.clone()))).collect()
    };
    let failure = answer_follow_ups(run, &follow_ups).await?;
    Ok(match failure {
        _ if !only_follow_ups || final_state.state != RunState::Done => final_state,
        Some(reason) => FinalState::failed(reason),
        None => FinalState::done(false),
    })
}
