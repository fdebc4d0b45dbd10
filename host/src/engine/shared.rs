//! What all runs of one host share.

use std::time::Duration;

use super::leases::LeaseTable;
use super::record::StepRecord;
use super::scope::RunScope;
use crate::chat::{ChatSession, Chats};
use crate::clock::Clock;
use crate::home::Home;
use crate::plugin::Plugins;
use crate::store::{Store, StoreError};

pub struct Engine {
    pub home: Home,
    pub store: Store,
    pub chats: Chats,
    pub plugins: Plugins,
    pub clock: Clock,
    pub(super) leases: LeaseTable,
}

impl Engine {
    pub fn open(home: &Home, clock: Clock) -> Result<Self, StoreError> {
        let engine = Self {
            home: home.clone(),
            store: Store::open(home)?,
            chats: Chats::new(home),
            plugins: Plugins::new(home),
            clock,
            leases: LeaseTable::default(),
        };
        engine.restore_rests()?;
        Ok(engine)
    }

    /// A run's steps, in the order in which they first appeared.
    pub fn steps(&self, run: u64) -> Result<Vec<StepRecord>, StoreError> {
        let runs = self.home.runs();
        Ok(self.store.steps::<StepRecord>(run)?.into_iter().map(|step| step.found_in(&runs)).collect())
    }

    pub(super) fn step(&self, run: u64, id: &str) -> Result<Option<StepRecord>, StoreError> {
        Ok(self.store.step::<StepRecord>(run, id)?.map(|step| step.found_in(&self.home.runs())))
    }

    /// For how much longer runs pass over a provider that has hit a limit.
    pub fn rest_left(&self, session: &ChatSession, scope: &RunScope, provider: &str) -> Option<Duration> {
        self.leases.for_chrome(session.key(), scope.settings.tabs_per_provider).rest_left(provider)
    }
}
