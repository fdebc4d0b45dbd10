//! What a workflow can do with its run.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::Instant;

use super::error::RunError;
use super::live::ActiveRun;
use super::outbound::mask_durably;
use super::outputs::input_files;
use super::pass::Pass;
use super::record::StepRecord;
use super::route::Route;
use super::scope::RunScope;
use super::shared::Engine;
use super::spec::{StepResult, StepSpec};
use super::step;
use crate::model::{Progress, Reply, StepState};
use crate::plugin::Role;
use crate::store::Survives;

/// One pass of a workflow over its run. A crash, a reply or a resume starts another pass from the top, so a
/// workflow must make the same calls when it gets the same results.
#[derive(Clone)]
pub struct Run(Arc<Pass>);

impl std::ops::Deref for Run {
    type Target = Pass;

    fn deref(&self) -> &Pass {
        &self.0
    }
}

impl Run {
    pub fn new(
        engine: Arc<Engine>,
        live: Arc<ActiveRun>,
        scope: RunScope,
        deadline: Option<Instant>,
    ) -> Result<Self, RunError> {
        Pass::new(engine, live, scope, deadline).map(Arc::new).map(Self)
    }

    /// The run's own private folder, which may not exist yet. `tmp` inside it goes when the run expires.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// tabcouncil's home folder.
    pub fn home(&self) -> &Path {
        self.engine.home.root()
    }

    /// The working directory from which the run was started.
    pub fn directory(&self) -> PathBuf {
        self.live.record.lock().status.directory.clone()
    }

    pub fn number(&self) -> u64 {
        self.live.number
    }

    pub fn usable_providers(&self) -> Vec<String> {
        self.scope.usable_providers()
    }

    /// Runs a step, or returns what the journal has for it.
    pub async fn step(&self, mut spec: StepSpec) -> Result<StepResult, RunError> {
        spec.input_files = input_files(self, &spec)?;
        let input = self.step_input(&spec)?;
        let result = match self.replay.result(&spec.id, &input.hash) {
            Some(result) => result,
            // A task of its own, so that a step journals its end even if the workflow stops waiting for it.
            None => self
                .steps
                .spawn(step::run(self.0.clone(), spec, input))
                .await
                .map_err(anyhow::Error::from)??,
        };
        match result.question {
            Some(question) if self.scope.options.is_slow => Err(RunError::Waiting(question)),
            _ => Ok(result),
        }
    }

    /// Shows steps that are sure to come as pending, and gets the tabs of the later ones ready.
    pub fn expect(&self, specs: &[StepSpec]) -> Result<(), RunError> {
        let mut fresh = Vec::new();
        for spec in specs {
            if self.recorded(&spec.id)?.is_none() {
                fresh.push((spec, StepRecord::pending(spec)));
            }
        }
        let records = fresh.iter().map(|(spec, record)| (spec.id(), record));
        self.engine.store.save_steps(self.live.number, records, Survives::Crash)?;
        let mut kinds = HashSet::new();
        let later = fresh.into_iter().map(|(spec, _)| spec).filter(|spec| !spec.depends_on.is_empty());
        let later = later.filter(|spec| kinds.insert((&spec.primary, &spec.preferred, &spec.role)));
        tokio::spawn(self.clone().warm(later.cloned().collect()));
        Ok(())
    }

    /// Compiles a role that a later step will need, while the sites are writing.
    pub fn preload_role(&self, name: &'static str) {
        let (registry, may_start) = (self.scope.registry.clone(), self.may_warm_tabs.clone());
        tokio::spawn(async move {
            may_start.cancelled().await;
            // A fault in it is reported by the step that uses it.
            let _ = registry.role(name).await;
        });
    }

    async fn warm(self, specs: Vec<StepSpec>) -> Option<()> {
        specs.first()?;
        // Until then, loading other sites would only hold up the first prompt.
        self.may_warm_tabs.cancelled().await;
        if self.steps.is_closed() {
            return None;
        }
        let settings = &self.scope.settings;
        let session = self.engine.chats.connect(&settings.chrome, &|_| ()).await.ok()?;
        let leases = self.engine.leases.for_chrome(session.key(), settings.tabs_per_provider);
        for spec in specs {
            let role = self.scope.role(&spec).await.ok().flatten();
            let route = Route::new(&spec, role.as_deref().map(Role::info), &self.scope);
            if let [name] = &route.next(|name| leases.rest_left(name).is_some())[..]
                && let Ok(provider) = self.scope.registry.provider(name).await
                && leases.is_free(name)
                && !self.live.cancel.is_cancelled()
            {
                session.warm(provider);
            }
        }
        Some(())
    }

    /// Does something once, however often the workflow is replayed. A crash can fall between the effect and its
    /// record, so it must be harmless to repeat straight away.
    pub fn once<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        effect: impl FnOnce() -> anyhow::Result<T>,
    ) -> Result<T, RunError> {
        if let Some(value) = self.engine.store.effect(self.live.number, key)? {
            return Ok(value);
        }
        let value = effect()?;
        self.engine.store.save_effect(self.live.number, key, &value)?;
        Ok(value)
    }

    /// Has the attached caller do something, once. None if there is no caller that can.
    pub async fn ask_caller(&self, key: &str, request: Value) -> Result<Option<Value>, RunError> {
        if let Some(value) = self.engine.store.effect(self.live.number, key)? {
            return Ok(Some(value));
        }
        let Some(value) = self.unless_stopped(self.live.request_from_client(request)).await? else {
            return Ok(None);
        };
        self.engine.store.save_effect(self.live.number, key, &value)?;
        Ok(Some(value))
    }

    /// For a text that is to be shortened before it is sent: once cut in two, a secret might not be recognised.
    pub async fn masked(&self, text: &str) -> Result<String, RunError> {
        let (run, text) = (self.clone(), text.to_owned());
        if run.scope.options.allow_secrets {
            return Ok(text);
        }
        let masking = tokio::task::spawn_blocking(move || mask_durably(&run.0, &text, &[], false));
        Ok(masking.await.map_err(anyhow::Error::from)??.prompt)
    }

    /// Puts back the secrets whose masks an answer holds.
    pub fn unmask(&self, text: &str) -> String {
        self.masks.lock().restore(text)
    }

    pub fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| deadline <= Instant::now())
    }

    pub async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T, RunError> {
        self.live.cancel.run_until_cancelled(work).await.ok_or(RunError::Cancelled)
    }

    /// The person's next reply that names no step. Call it only where the workflow would otherwise end: anywhere
    /// else, a replay would see a reply that the first pass did not.
    pub fn take_reply(&self) -> Option<Reply> {
        let record = self.live.record.lock();
        let mut replies = record.status.replies.iter().filter(|reply| reply.step.is_none());
        let reply = replies.nth(self.replies_seen.load(Ordering::Relaxed))?;
        self.replies_seen.fetch_add(1, Ordering::Relaxed);
        Some(reply.clone())
    }

    /// A line of progress about the run as a whole.
    pub fn say(&self, text: impl Into<String>) {
        self.live.tell(Progress { step: None, state: StepState::Running, text: text.into(), passing: false });
    }

    /// The ids of the listed steps that any pass has begun, oldest first.
    pub fn step_ids(&self) -> Result<Vec<String>, RunError> {
        let steps: Vec<StepRecord> = self.engine.steps(self.live.number)?;
        Ok(steps.into_iter().filter(|step| !step.is_unlisted).map(|step| step.view.id).collect())
    }

    /// Waits until every step that was started has journalled its end.
    pub async fn settle(&self) {
        self.steps.close();
        self.may_warm_tabs.cancel();
        self.steps.wait().await;
    }
}
