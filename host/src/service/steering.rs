//! What a person can do to a run that exists: reply, resume and stop.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::admission::check_providers;
use super::connection::Subscription;
use super::driver::FinalState;
use super::protocol::{Attach, CallerSettings, Submission};
use super::{RunHandle, Service};
use crate::engine::StepRecord;
use crate::input::{choices_hint, project, quoted, shell_word};
use crate::model::{Reply, RunKind, RunState, Settings, StepState, UserError};
use crate::store::{RunRecord, RunRef, RunStatus, Survives};
use crate::workflow::council;

/// How many of the newest runs are searched for ones that would fit, and how many are named.
const SEARCHED: u32 = 200;
const NAMED: usize = 8;

impl Service {
    /// The run as it stands, which for one being worked on is ahead of the store.
    pub(super) fn find(
        &self,
        handles: &HashMap<u64, RunHandle>,
        name: &RunRef,
    ) -> Result<RunRecord, UserError> {
        let Some(run) = self.engine.store.find_run(name)? else {
            let hint = self.fitting("the newest runs are", "there are no runs yet", |_| true);
            return Err(UserError::run(format!("there is no run {}", quoted(&name.0)), hint));
        };
        Ok(handles.get(&run.number).map_or(run, |handle| handle.live.record.lock().clone()))
    }

    fn fitting(&self, some: &str, none: &str, fits: impl Fn(&RunStatus) -> bool) -> String {
        let runs = self.engine.store.newest_runs(SEARCHED).unwrap_or_default();
        let named = runs.iter().filter(|run| fits(&run.status)).take(NAMED);
        let named: Vec<_> =
            named.map(|run| format!("{} ({}, {})", run.number, run.status.kind, run.status.state)).collect();
        if named.is_empty() { none.into() } else { format!("{some} {}", named.join(", ")) }
    }

    pub(super) async fn reply(
        self: &Arc<Self>,
        name: &RunRef,
        mut reply: Reply,
        caller_settings: CallerSettings,
        rejoin: bool,
        attach: Attach,
    ) -> Result<Subscription, UserError> {
        let scope = self.scope(&caller_settings.settings, &caller_settings.options).await?;
        check_providers(&scope, reply.provider.as_deref().into_iter().chain(scope.exclusions()))?;
        let mut handles = self.handles.lock();
        let mut run = self.find(&handles, name)?;
        // An ask has one chat, so naming its step adds nothing.
        reply.step.take_if(|step| run.status.kind == RunKind::Ask && step == "ask");
        if rejoin && run.status.state.is_active() && run.status.replies.last() == Some(&reply) {
            return Ok(Subscription::to(run, &handles, attach));
        }
        if self.pass_to_asking_steps(&run, &reply)? {
            run.status.ending = None;
            return self.reactivate(&mut handles, run, caller_settings, attach);
        }
        // The usual reply needs no look at the steps, of which a long chat has many.
        let is_plain = reply.step.is_none() && reply.provider.is_none() && reply.tier.is_none();
        if !(is_plain && takes_plain_reply(&run.status))
            && let Some(objection) = objection_to_reply(&run, &self.engine.steps(run.number)?, &reply)
        {
            let fits = |other: &RunStatus| takes_plain_reply(other) && is_in_project_of(&run, other);
            let others = self.fitting("runs that take a reply:", "no run here takes a plain reply now", fits);
            return Err(UserError { hint: format!("{}; {others}", objection.hint), ..objection });
        }
        let now = self.engine.clock.now();
        if let Some(RunHandle { live, .. }) = handles.get(&run.number) {
            self.check_unchanged(run.number, &caller_settings, true)?;
            let mut run = live.record.lock();
            run.status.replies.push(reply);
            touch(&mut run.status, now);
            self.engine.store.save_run(&run, Survives::PowerCut)?;
            return Ok(Subscription::to(run.clone(), &handles, attach));
        }
        if reply.step.is_none() {
            run.status.ending = None;
        }
        run.status.replies.push(reply);
        self.reactivate(&mut handles, run, caller_settings, attach)
    }

    pub(super) async fn resume(
        self: &Arc<Self>,
        name: &RunRef,
        redo: &[String],
        accept: &[String],
        caller_settings: CallerSettings,
        attach: Attach,
    ) -> Result<Subscription, UserError> {
        let scope = self.scope(&caller_settings.settings, &caller_settings.options).await?;
        check_providers(&scope, scope.exclusions())?;
        let mut handles = self.handles.lock();
        let mut run = self.find(&handles, name)?;
        let number = run.number;
        if handles.contains_key(&number) && redo.is_empty() && accept.is_empty() {
            self.check_unchanged(number, &caller_settings, false)?;
            return Ok(Subscription::to(run, &handles, attach));
        }
        let mut steps: Vec<StepRecord> = self.engine.steps(number)?;
        let gains_judge = caller_settings.options.judge.is_some()
            && matches!(run.status.kind, RunKind::Plan | RunKind::Council)
            && !steps.iter().any(|step| step.is_unlisted);
        let whole = run.status.state == RunState::Done
            && steps.iter().all(|step| step.view.state == StepState::Done)
            && !gains_judge;
        if handles.contains_key(&number)
            || run.status.state == RunState::Expired
            || (whole && redo.is_empty())
        {
            let cut_short =
                |status: &RunStatus| matches!(status.state, RunState::Failed | RunState::Cancelled);
            let others = self.fitting("runs to resume:", "no run has failed or been stopped", cut_short);
            return Err(UserError::run(
                format!("run {number} is {}, so there is nothing to resume", run.status.state),
                format!("`--redo STEP` asks a step of a run that has ended again; {others}"),
            ));
        }
        for id in accept {
            let index = step_index(number, &steps, id)?;
            if redo.contains(id) || !steps[index].accept() {
                return Err(UserError::run(
                    format!("step {id} of run {number} has no text to accept"),
                    "--accept takes a step that ended as `incomplete` with some text, and that is not asked afresh",
                ));
            }
        }
        for id in redo {
            let index = step_index(number, &steps, id)?;
            steps[index].redo();
        }
        // A failed step that later replies have superseded must not be retried.
        let first_retried = match run.status.replies.iter().filter(|reply| reply.step.is_none()).count() {
            0 => 0,
            replies => {
                let last_round = format!("{}{}", council::ROUND, replies + 1);
                let opening = steps.iter().position(|step| step.view.id.ends_with(&last_round));
                opening.unwrap_or(steps.len().saturating_sub(1))
            }
        };
        steps[first_retried..].iter_mut().for_each(StepRecord::retry);
        let changed = steps.iter().filter(|step| !step.has_ended());
        self.engine.store.save_steps(
            number,
            changed.map(|step| (step.view.id.as_str(), step)),
            Survives::Crash,
        )?;
        run.status.ending = None;
        self.reactivate(&mut handles, run, caller_settings, attach)
    }

    /// An active run keeps its settings, so a request to send less is refused rather than ignored.
    fn check_unchanged(
        &self,
        number: u64,
        caller_settings: &CallerSettings,
        adds_text: bool,
    ) -> Result<(), UserError> {
        let Submission { settings, options, .. } = self.engine.store.request(number)?;
        let mut excluded = caller_settings.options.exclude.iter().chain(&caller_settings.settings.exclude);
        let change =
            if excluded.any(|name| !options.exclude.contains(name) && !settings.exclude.contains(name)) {
                "exclude another provider"
            } else if caller_settings.options.only && !options.only {
                "take --only"
            } else if adds_text && options.allow_secrets && !caller_settings.options.allow_secrets {
                "mask this reply, since it began with --allow-secrets"
            } else {
                return Ok(());
            };
        Err(UserError::run(
            format!("run {number} is at work, and cannot now {change}"),
            format!("run `tabcouncil wait {number}` or `tabcouncil stop {number}` first"),
        ))
    }

    fn reactivate(
        self: &Arc<Self>,
        handles: &mut HashMap<u64, RunHandle>,
        mut run: RunRecord,
        caller_settings: CallerSettings,
        attach: Attach,
    ) -> Result<Subscription, UserError> {
        let store = &self.engine.store;
        let submission = with_caller_settings(store.request(run.number)?, caller_settings);
        store.replace_request(run.number, &submission)?;
        (run.status.state, run.status.detail) = (RunState::Queued, None);
        touch(&mut run.status, self.engine.clock.now());
        store.save_run(&run, Survives::PowerCut)?;
        Ok(self.drive(handles, run, submission, attach))
    }

    pub(super) fn stop(&self, name: Option<&RunRef>, directory: &Path) -> Result<Subscription, UserError> {
        let handles = self.handles.lock();
        let nothing = |message: String, named: Option<&RunRecord>| {
            let unfinished = |other: &RunStatus| {
                other.state.is_unfinished() && named.is_none_or(|run| is_in_project_of(run, other))
            };
            UserError::run(
                message,
                self.fitting(
                    "runs that can be stopped:",
                    if named.is_some() { "no run here is unfinished" } else { "no run is unfinished" },
                    unfinished,
                ),
            )
        };
        let mut run = match name {
            Some(name) => self.find(&handles, name)?,
            None => (self.engine.store.unfinished_runs()?.into_iter())
                .rfind(|run| run.status.directory == directory)
                .ok_or_else(|| nothing("no unfinished run was started from this directory".into(), None))?,
        };
        if let Some(RunHandle { live, .. }) = handles.get(&run.number) {
            let mut record = live.record.lock();
            record.status.stopping = true;
            // A full disk must not make a run unstoppable.
            let _ = self.engine.store.save_run(&record, Survives::PowerCut);
            live.cancel.cancel();
        } else if run.status.state.is_unfinished() {
            self.conclude(&mut run, FinalState::stopped())?;
        } else {
            return Err(nothing(format!("run {} is already {}", run.number, run.status.state), Some(&run)));
        }
        Ok(Subscription::to(run, &handles, Attach::Watch))
    }
}

pub(super) fn step_index(run: u64, steps: &[StepRecord], id: &str) -> Result<usize, UserError> {
    steps.iter().position(|step| step.view.id == id).ok_or_else(|| {
        let hint = choices_hint(id, steps.iter().map(|step| step.view.id.as_str()));
        UserError::run(format!("run {run} has no step {}", quoted(id)), hint)
    })
}

/// A hint can reach an MCP client, which must learn nothing of other projects' runs.
fn is_in_project_of(run: &RunRecord, other: &RunStatus) -> bool {
    project::contains(&run.status.directory, &other.directory)
}

fn takes_plain_reply(status: &RunStatus) -> bool {
    match status.kind {
        RunKind::Task => status.state != RunState::Expired,
        RunKind::Ask | RunKind::Council => status.state == RunState::Done,
        _ => status.state == RunState::Waiting,
    }
}

fn objection_to_reply(run: &RunRecord, steps: &[StepRecord], reply: &Reply) -> Option<UserError> {
    let (number, RunStatus { kind, state, ending, .. }) = (run.number, &run.status);
    let object = |why: &str, hint: String| Some(UserError::run(format!("run {number} {why}"), hint));
    let resume = format!("run `tabcouncil resume {number}` first");
    let answered = || {
        steps
            .iter()
            .filter(|step| step.view.answer.is_some() && !step.is_unlisted)
            .map(|step| step.view.id.as_str())
    };
    let to_worker = *kind == RunKind::Task && reply.step.is_none();
    match (&reply.step, kind) {
        _ if *state == RunState::Expired => object("has expired", "start it again".into()),
        _ if to_worker => None,
        _ if reply.provider.is_some() || reply.tier.is_some() => object(
            "stays with the chat that it has",
            "only a task can move to another provider or tier".into(),
        ),
        _ if state.is_active() => {
            object(&format!("is still {state}"), format!("run `tabcouncil wait {number}` first"))
        }
        (Some(id), _) => match step_index(number, steps, id) {
            Err(unknown) => Some(unknown),
            Ok(index) if steps[index].view.answer.is_none() => {
                object(&format!("has no answer in step {id}"), resume)
            }
            Ok(_) if ending.is_none() => object("was cut short", resume),
            Ok(_) => None,
        },
        _ if answered().next().is_none() && *state != RunState::Waiting => {
            object("has no answer to reply to", resume)
        }
        (None, RunKind::Council) if ending.is_none() && run.status.replies.is_empty() => {
            object("was cut short", resume)
        }
        (None, RunKind::Ask | RunKind::Council) => None,
        (None, _) if *state == RunState::Waiting => None,
        (None, _) => object(
            "has a chat for each step",
            format!(
                "add --step and one of: {}",
                Vec::from_iter(answered().take(NAMED).map(shell_word)).join(", ")
            ),
        ),
    }
}

fn touch(status: &mut RunStatus, now: u64) {
    (status.touched_at, status.progressed_at, status.reminded) = (now, now, false);
}

/// The new caller's settings, but nothing that the first one ruled out or relied on is lost.
fn with_caller_settings(
    mut submission: Submission,
    CallerSettings { settings, options }: CallerSettings,
) -> Submission {
    fn joined<T: PartialEq>(mut new: Vec<T>, old: Vec<T>) -> Vec<T> {
        let kept: Vec<_> = old.into_iter().filter(|item| !new.contains(item)).collect();
        new.extend(kept);
        new
    }
    let (old, old_options) = (submission.settings, submission.options);
    submission.settings = Settings {
        plugin_folders: joined(
            settings.plugin_folders,
            old.plugin_folders.into_iter().filter(|f| f.is_dir()).collect(),
        ),
        exclude: joined(settings.exclude, old.exclude),
        judge: settings.judge && old.judge,
        ..settings
    };
    submission.settings.chrome.endpoint = submission.settings.chrome.endpoint.take().or(old.chrome.endpoint);
    submission.options = old_options.continued_with(options);
    submission
}
