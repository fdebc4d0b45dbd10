//! Answers each kind of request with its JSON.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::connection::{Caller, Subscription};
use super::protocol::{BUILD, Detail, Event, HostRequest, HostStatus, Verification};
use super::steering::step_index;
use super::{Service, view};
use crate::engine::StepRecord;
use crate::input::project;
use crate::model::{Receipt, RunView, UserError};
use crate::store::{RunRef, StoreError};

pub fn encode(response: &impl Serialize) -> Result<String, UserError> {
    Ok(serde_json::to_string(response).map_err(StoreError::from)?)
}

impl Service {
    pub(super) async fn handle(
        self: &Arc<Self>,
        request: HostRequest,
        caller: &mut Caller,
    ) -> Result<String, UserError> {
        match request {
            HostRequest::Start { id, submission, rejoin, attach } => {
                self.report(self.start(id, *submission, rejoin, attach).await?, caller).await
            }
            HostRequest::Preview(submission) => caller.with_progress(|_| self.preview(*submission)).await,
            HostRequest::Wait { run, attach } => {
                let subscription = {
                    let handles = self.handles.lock();
                    Subscription::to(self.find(&handles, &run)?, &handles, attach)
                };
                self.report(subscription, caller).await
            }
            HostRequest::Show { run, detail } => encode(&self.show(&run, &detail)?),
            HostRequest::Reply { run, reply, caller_settings, rejoin, attach } => {
                self.report(self.reply(&run, reply, *caller_settings, rejoin, attach).await?, caller).await
            }
            HostRequest::Resume { run, redo, accept, caller_settings, attach } => {
                self.report(self.resume(&run, &redo, &accept, *caller_settings, attach).await?, caller).await
            }
            HostRequest::Stop { run, directory } => {
                self.report(self.stop(run.as_ref(), &directory)?, caller).await
            }
            HostRequest::List { limit } => self.list(limit, None),
            HostRequest::ListInProject { project, limit } => self.list(limit, Some(&project)),
            HostRequest::FindInProject { project, run } => {
                encode(&self.find_in_project(&project, run.as_ref())?)
            }
            HostRequest::FindLast { directory } => encode(&self.find_last(&directory)?),
            HostRequest::Search { words, limit } => encode(&self.search(words, limit).await?),
            HostRequest::Usage(periods) => {
                encode(&self.engine.store.usage(periods, self.engine.clock.now())?)
            }
            HostRequest::Remove { run } => encode(&self.remove(&run)?),
            HostRequest::Undo { run } => encode(&self.undo(&run)?),
            HostRequest::Verify { receipt } => encode(&self.verify(&receipt)?),
            HostRequest::Doctor(settings) => caller.with_progress(|_| self.doctor(&settings)).await,
            HostRequest::Smoke(sites) => {
                caller.with_progress(|say| async move { self.smoke(&sites, &*say).await }).await
            }
            HostRequest::Models(sites) => {
                caller.with_progress(|say| async move { self.models(&sites, &*say).await }).await
            }
            HostRequest::Login(sites) => {
                caller.with_progress(|say| async move { self.show_sites(&sites, &*say).await }).await
            }
            HostRequest::SignInWindow(sites) => {
                caller.with_progress(|say| async move { self.open_sign_in_window(&sites, &*say).await }).await
            }
            HostRequest::ChromeProfile(settings) => {
                caller
                    .with_progress(|say| async move { Ok(self.chrome_profile(&settings, &*say).await) })
                    .await
            }
            HostRequest::Survey { settings, provider } => {
                caller.with_progress(|say| self.survey(&settings, &provider, say)).await
            }
            HostRequest::Probe(probe) => caller.with_progress(|say| self.probe(*probe, say)).await,
            HostRequest::LiveText { run } => self.send_live_text(run, caller).await,
            HostRequest::TestProvider(test) => {
                caller.with_progress(|say| self.test_provider(&test, say)).await
            }
            HostRequest::Observe => self.observe(caller).await,
            HostRequest::Status | HostRequest::Shutdown => encode(&self.status()),
            HostRequest::Retire => {
                let idle = self.handles.lock().is_empty() && *self.callers.lock() == 1;
                if idle {
                    self.retiring.cancel();
                }
                encode(&idle)
            }
        }
    }

    async fn report(&self, subscription: Subscription, caller: &mut Caller) -> Result<String, UserError> {
        let (run, now) = (subscription.run.clone(), self.engine.clock.now());
        match caller.follow(subscription, now).await? {
            Some(ended) => encode(&*ended),
            None => encode(&view::of(&run, &self.engine.steps(run.number)?, &Detail::Usual, now)),
        }
    }

    fn show(&self, name: &RunRef, detail: &Detail) -> Result<RunView, UserError> {
        let handles = self.handles.lock();
        let run = self.find(&handles, name)?;
        let steps: Vec<StepRecord> = self.engine.steps(run.number)?;
        drop(handles);
        if let Detail::Step(id) = detail {
            step_index(run.number, &steps, id)?;
        }
        Ok(view::of(&run, &steps, detail, self.engine.clock.now()))
    }

    fn list(&self, limit: Option<u32>, project: Option<&Path>) -> Result<String, UserError> {
        let is_listed = |folder: &Path| project.is_none_or(|project| project::contains(project, folder));
        let store = &self.engine.store;
        let (mut runs, mut unfinished) = {
            let _steady = self.handles.lock();
            (store.finished_summaries(limit, project.map(|_| &is_listed as _))?, store.unfinished_runs()?)
        };
        unfinished.retain(|run| is_listed(&run.status.directory));
        // One may have ended, or even been removed, since.
        for run in unfinished.iter().filter_map(|run| self.show(&run.number.into(), &Detail::Summary).ok()) {
            runs.push((run.number, encode(&run)?));
        }
        runs.sort_by_key(|(number, _)| std::cmp::Reverse(*number));
        Ok(format!("[{}]", runs.iter().map(|(_, json)| json.as_str()).collect::<Vec<_>>().join(",")))
    }

    fn verify(&self, text: &str) -> Result<Verification, UserError> {
        let forged = |detail: String| Ok(Verification { genuine: false, detail, receipt: None });
        let quoted = text.rsplit(Receipt::PREFIX).next().unwrap_or(text).trim().trim_matches('`');
        let claimed = serde_json::Deserializer::from_str(quoted).into_iter::<serde_json::Value>().next();
        let claimed = claimed.and_then(Result::ok).filter(|claimed| claimed.is_object());
        let run_id = match &claimed {
            Some(claimed) => claimed["run_id"].as_str().unwrap_or_default(),
            None if quoted.starts_with("ac-") => quoted,
            None => return forged("that is neither a run id nor a whole receipt line".into()),
        };
        let mut issued = self.engine.store.receipts(run_id)?;
        if issued.is_empty() {
            return forged("no receipt was issued here for that run id".into());
        }
        issued
            .retain(|receipt| claimed.as_ref().is_none_or(|claimed| *claimed == serde_json::json!(receipt)));
        let Some(receipt) = issued.pop() else {
            return forged(format!("run {run_id} is real, but its receipts say something else"));
        };
        let detail = format!("run {run_id} ended with exit {}", u8::from(receipt.exit));
        Ok(Verification { genuine: true, detail, receipt: Some(receipt) })
    }

    async fn observe(&self, caller: &mut Caller) -> Result<String, UserError> {
        let mut notices = self.notices.subscribe();
        loop {
            tokio::select! {
                notice = notices.recv() => if let Ok(notice) = notice {
                    caller.send(Event::Notice(notice)).await?;
                },
                error = caller.left() => return Err(error),
            }
        }
    }

    fn status(&self) -> HostStatus {
        let mut active_runs: Vec<_> = self.handles.lock().keys().copied().collect();
        active_runs.sort_unstable();
        let home = self.engine.home.root().into();
        HostStatus { running: true, pid: std::process::id(), version: BUILD.clone(), home, active_runs }
    }
}
