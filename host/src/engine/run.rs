//! What a workflow can do with its run.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::outbound::{self, MASKS};
use super::recipients::{self, Recipients};
use super::replay::{Input, Replay};
use super::route::Route;
use super::{Engine, Halt, Live, RuledOut, StepRecord, StepResult, StepSpec, step};
use crate::input::secrets::Masks;
use crate::model::{Failure, Outcome, Progress, Reply, RunOptions, Settings, StepState, Tier, TierWish};
use crate::plugin::{Brief, Registry, Role};
use crate::store::Survives;

/// The plugins and settings under which a run's steps are routed and framed.
#[derive(Clone)]
pub struct Scope {
    pub registry: Registry,
    pub settings: Settings,
    pub options: RunOptions,
}

/// What a step would send, and where.
#[derive(Debug, Serialize, Deserialize)]
pub struct Preview {
    pub id: String,
    pub role: Option<String>,
    pub depends_on: Vec<String>,
    pub provider: Option<String>,
    pub fallback: Vec<String>,
    /// Those of the above that are passed over if their page shows that it is signed out.
    #[serde(default)]
    pub if_signed_in: Vec<String>,
    #[serde(default)]
    pub ruled_out: Vec<RuledOut>,
    pub tier: Option<Tier>,
    pub prompt: String,
    pub tokens: usize,
    /// How many secrets are masked, and where.
    #[serde(default)]
    pub masked: Vec<String>,
}

impl Scope {
    pub fn excludes(&self, provider: &str) -> bool {
        recipients::is_excluded(&self.settings, &self.options, provider)
    }

    pub fn exclusions(&self) -> impl Iterator<Item = &str> {
        self.options.exclude.iter().chain(&self.settings.exclude).map(String::as_str)
    }

    pub fn plan_may_name(&self, provider: &str) -> bool {
        recipients::plan_may_name(&self.settings, provider)
    }

    pub(super) fn recipients<'a>(&'a self, spec: &'a StepSpec) -> Recipients<'a> {
        Recipients { spec, settings: &self.settings, options: &self.options }
    }

    /// The chain, less what is excluded or has no plugin.
    pub fn usable_providers(&self) -> Vec<String> {
        let mut installed: HashSet<_> = self.registry.provider_names().into_iter().collect();
        self.settings
            .chain
            .iter()
            .filter(|name| installed.remove(*name) && !self.excludes(name))
            .cloned()
            .collect()
    }

    pub(super) async fn role(&self, spec: &StepSpec) -> Result<Option<Arc<Role>>, Failure> {
        match &spec.role {
            Some(name) => self.registry.role(name).await,
            None => Ok(None),
        }
    }

    /// A judge reads the answers, and has no need of the person's uploads.
    pub(super) fn attachments(&self, spec: &StepSpec) -> &[PathBuf] {
        if spec.judging.is_some() { &[] } else { &self.options.attachments }
    }

    pub(super) fn tier(&self, spec: &StepSpec, role: Option<&Role>) -> Option<TierWish> {
        match (spec.tier, self.options.tier) {
            // A chat keeps the model with which it began.
            _ if spec.follows.is_some() => None,
            (Some(TierWish::Required(_)), _) | (Some(_), None) => spec.tier,
            (_, Some(asked)) => Some(TierWish::Required(asked)),
            (None, None) => role?.info().tier.map(TierWish::Preferred),
        }
    }

    /// The providers that a step would try, in order, if none were busy or resting.
    pub async fn route(&self, spec: &StepSpec) -> Vec<String> {
        let role = self.role(spec).await.ok().flatten();
        Route::new(spec, role.as_deref().map(Role::info), self).remaining()
    }

    /// `masks` serves all the steps of one dry run.
    pub async fn preview(&self, spec: &StepSpec, masks: &mut Masks) -> Result<Preview, Failure> {
        let role = self.role(spec).await?;
        let mut prompt = frame(spec, role.as_deref()).await?;
        let route = Route::new(spec, role.as_deref().map(Role::info), self);
        let mut if_signed_in = route.remaining();
        if_signed_in.retain(|provider| !self.recipients(spec).allows_guest(provider));
        let mut order = route.remaining().into_iter();
        let provider = order.next();
        if let Some(name) = &provider {
            prompt = spec.suffixed(&prompt, self.registry.provider(name).await?.site().suffix.as_ref());
        }
        let mut masked = Vec::new();
        if !self.options.allow_secrets {
            let message = outbound::mask(masks, &prompt, self.attachments(spec), spec.explains_masks)
                .map_err(|error| Failure::new(Outcome::Cancelled, format!("{error:#}")))?;
            (prompt, masked) = (message.prompt, message.remarks);
        }
        Ok(Preview {
            id: spec.id.clone(),
            role: spec.role.clone(),
            depends_on: spec.depends_on.clone(),
            provider,
            fallback: order.collect(),
            if_signed_in,
            ruled_out: route.ruled_out,
            tier: self.tier(spec, role.as_deref()).map(TierWish::tier),
            tokens: crate::input::estimate_tokens(&prompt),
            prompt,
            masked,
        })
    }
}

pub(super) fn brief(spec: &StepSpec, earlier_answer: Option<String>) -> Brief {
    Brief { prompt: spec.prompt.clone(), fields: spec.fields.clone(), earlier_answer }
}

pub(super) async fn frame(spec: &StepSpec, role: Option<&Role>) -> Result<String, Failure> {
    match role {
        Some(role) => role.frame(&brief(spec, None)).await,
        None => Ok(spec.prompt.clone()),
    }
}

/// One pass of a workflow over its run. A crash, a reply or a resume starts another pass from the top, so a
/// workflow must make the same calls when it gets the same results.
#[derive(Clone)]
pub struct Run(Arc<Pass>);

pub struct Pass {
    pub(super) engine: Arc<Engine>,
    pub(super) live: Arc<Live>,
    pub scope: Scope,
    pub(super) deadline: Option<Instant>,
    pub(super) replay: Replay,
    pub(super) masks: Mutex<Masks>,
    folder: PathBuf,
    replies_seen: AtomicUsize,
    steps: TaskTracker,
    /// Fires when a site has begun to work, or when the pass ends.
    pub(super) lull: CancellationToken,
}

impl std::ops::Deref for Run {
    type Target = Pass;

    fn deref(&self) -> &Pass {
        &self.0
    }
}

impl Run {
    pub fn new(
        engine: Arc<Engine>,
        live: Arc<Live>,
        scope: Scope,
        deadline: Option<Instant>,
    ) -> Result<Self, Halt> {
        let replay = Replay::of(engine.store.steps(live.number)?);
        let id = live.record.lock().id.clone();
        let folder = engine.home.run_folder(&id);
        let masks = Mutex::new(engine.store.effect(live.number, MASKS)?.unwrap_or_else(|| Masks::new(&id)));
        let (replies_seen, steps, lull) = Default::default();
        Ok(Self(Arc::new(Pass {
            engine,
            live,
            scope,
            deadline,
            replay,
            masks,
            folder,
            replies_seen,
            steps,
            lull,
        })))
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
    pub async fn step(&self, spec: StepSpec) -> Result<StepResult, Halt> {
        let input = Input::of(self, &spec)?;
        if let Some(result) = self.replay.result(&spec.id, &input.hash) {
            return Ok(result);
        }
        // A task of its own, so that a step journals its end even if the workflow stops waiting for it.
        let task = self.steps.spawn(step::run(self.clone(), spec, input));
        task.await.map_err(anyhow::Error::from)?
    }

    /// Shows steps that are sure to come as pending, and gets the tabs of the later ones ready.
    pub fn expect(&self, specs: &[StepSpec]) -> Result<(), Halt> {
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

    async fn warm(self, specs: Vec<StepSpec>) -> Option<()> {
        specs.first()?;
        // Until then, loading other sites would only hold up the first prompt.
        self.lull.cancelled().await;
        if self.steps.is_closed() {
            return None;
        }
        let settings = &self.scope.settings;
        let session = self.engine.chats.connect(&settings.chrome, &|_| ()).await.ok()?;
        let desk = self.engine.leases.desk(session.key(), settings.tabs_per_provider);
        for spec in specs {
            let role = self.scope.role(&spec).await.ok().flatten();
            let route = Route::new(&spec, role.as_deref().map(Role::info), &self.scope);
            if let [name] = &route.next(|name| desk.rest_left(name).is_some())[..]
                && let Ok(provider) = self.scope.registry.provider(name).await
                && desk.is_free(name)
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
    ) -> Result<T, Halt> {
        if let Some(value) = self.engine.store.effect(self.live.number, key)? {
            return Ok(value);
        }
        let value = effect()?;
        self.engine.store.save_effect(self.live.number, key, &value)?;
        Ok(value)
    }

    /// Has the attached caller do something, once. None if there is no caller that can.
    pub async fn ask_caller(&self, key: &str, request: Value) -> Result<Option<Value>, Halt> {
        if let Some(value) = self.engine.store.effect(self.live.number, key)? {
            return Ok(Some(value));
        }
        let Some(value) = self.unless_stopped(self.live.send_on_errand(request)).await? else {
            return Ok(None);
        };
        self.engine.store.save_effect(self.live.number, key, &value)?;
        Ok(Some(value))
    }

    /// Puts back the secrets whose masks an answer holds.
    pub fn unmask(&self, text: &str) -> String {
        self.masks.lock().restore(text)
    }

    pub fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| deadline <= Instant::now())
    }

    pub async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T, Halt> {
        self.live.cancel.run_until_cancelled(work).await.ok_or(Halt::Cancelled)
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

    /// A line that stays in the run's report.
    pub fn warn(&self, text: impl Into<String>) {
        let text = text.into();
        let warnings = &mut self.live.record.lock().status.warnings;
        if !warnings.contains(&text) {
            warnings.push(text);
        }
    }

    pub fn recorded(&self, step: &str) -> Result<Option<StepRecord>, Halt> {
        Ok(self.engine.store.step(self.live.number, step)?)
    }

    /// The ids of the listed steps that any pass has begun, oldest first.
    pub fn step_ids(&self) -> Result<Vec<String>, Halt> {
        let steps: Vec<StepRecord> = self.engine.store.steps(self.live.number)?;
        Ok(steps.into_iter().filter(|step| !step.is_unlisted).map(|step| step.view.id).collect())
    }

    /// Waits until every step that was started has journalled its end.
    pub async fn settle(&self) {
        self.steps.close();
        self.lull.cancel();
        self.steps.wait().await;
    }

    /// Notes that the run got somewhere, and so is not stuck.
    pub(super) fn progressed(&self) {
        const SAVE_EVERY_MS: u64 = 5000;
        let now = self.engine.clock.now();
        let mut record = self.live.record.lock();
        let before = std::mem::replace(&mut record.status.progressed_at, now);
        record.status.reminded = false;
        if now / SAVE_EVERY_MS != before / SAVE_EVERY_MS {
            // If the store is failing, the step's next write will say so.
            let _ = self.engine.store.save_run(&record, Survives::Crash);
        }
    }
}
