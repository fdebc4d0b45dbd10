//! The state of one pass of a workflow over its run, which the steps of that pass share.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use anyhow::anyhow;
use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::error::RunError;
use super::live::ActiveRun;
use super::record::StepRecord;
use super::replay::{FollowedStep, Replay, StepInput};
use super::scope::RunScope;
use super::shared::Engine;
use super::spec::StepSpec;
use crate::input::secrets::Masks;
use crate::store::Survives;

/// The key under which a run's masks are stored among its effects.
pub const MASKS: &str = "masks";

pub struct Pass {
    pub(super) engine: Arc<Engine>,
    pub(super) live: Arc<ActiveRun>,
    pub scope: RunScope,
    pub(super) deadline: Option<Instant>,
    pub(super) replay: Replay,
    pub(super) masks: Mutex<Masks>,
    pub(super) folder: PathBuf,
    pub(super) replies_seen: AtomicUsize,
    pub(super) steps: TaskTracker,
    /// Fires when the first prompt has been sent, or when the pass ends.
    pub(super) may_warm_tabs: CancellationToken,
}

impl Pass {
    pub(super) fn new(
        engine: Arc<Engine>,
        live: Arc<ActiveRun>,
        scope: RunScope,
        deadline: Option<Instant>,
    ) -> Result<Self, RunError> {
        let replay = Replay::of(engine.steps(live.number)?);
        let id = live.record.lock().id.clone();
        let folder = engine.home.run_folder(&id);
        let masks = Mutex::new(engine.store.effect(live.number, MASKS)?.unwrap_or_else(|| Masks::new(&id)));
        let (replies_seen, steps, may_warm_tabs) = Default::default();
        Ok(Self { engine, live, scope, deadline, replay, masks, folder, replies_seen, steps, may_warm_tabs })
    }

    /// A line that stays in the run's report.
    pub fn warn(&self, text: impl Into<String>) {
        let text = text.into();
        let warnings = &mut self.live.record.lock().status.warnings;
        if !warnings.contains(&text) {
            warnings.push(text);
        }
    }

    pub fn recorded(&self, step: &str) -> Result<Option<StepRecord>, RunError> {
        Ok(self.engine.step(self.live.number, step)?)
    }

    pub(super) fn step_input(&self, spec: &StepSpec) -> Result<StepInput, RunError> {
        let followed = spec.follows.as_deref().map(|id| self.followed(id)).transpose()?;
        Ok(StepInput::new(spec, followed))
    }

    fn followed(&self, id: &str) -> Result<FollowedStep, RunError> {
        let followed = match self.replay.followed(id) {
            Some(followed) => followed,
            None => self.recorded(id)?.and_then(FollowedStep::of),
        };
        Ok(followed.ok_or_else(|| anyhow!("step {id} has no chat to continue"))?)
    }

    /// Records that the run made progress, and so is not stuck.
    pub(super) fn progressed(&self) {
        /// Text arrives many times a second, and being stuck is measured in minutes.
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
