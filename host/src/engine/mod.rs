//! The durable step, on which every workflow is built: a role frames a prompt, a provider is leased, the send is
//! journalled, the answer is judged, and a failure falls back.

mod attempt;
mod journal;
mod leases;
mod live;
mod outbound;
mod probe;
mod recipients;
mod record;
mod replay;
mod route;
mod run;
mod spec;
mod step;

pub use live::{Errand, Live};
pub use probe::{Probe, Probed, Say};
pub use recipients::{Restriction, RuledOut};
pub use record::StepRecord;
pub use run::{Preview, Run, Scope};
pub use spec::{StepResult, StepSpec};

use std::time::Duration;

use crate::chat::{ChatSession, Chats};
use crate::clock::Clock;
use crate::home::Home;
use crate::plugin::Plugins;
use crate::store::{Store, StoreError};

/// What all runs of one host share.
pub struct Engine {
    pub home: Home,
    pub store: Store,
    pub chats: Chats,
    pub plugins: Plugins,
    pub clock: Clock,
    leases: leases::Leases,
}

impl Engine {
    pub fn open(home: &Home, clock: Clock) -> Result<Self, StoreError> {
        Ok(Self {
            home: home.clone(),
            store: Store::open(home)?,
            chats: Chats::new(home),
            plugins: Plugins::new(home),
            clock,
            leases: leases::Leases::default(),
        })
    }

    /// For how much longer runs pass over a provider that has hit a limit.
    pub fn rest_left(&self, session: &ChatSession, scope: &Scope, provider: &str) -> Option<Duration> {
        self.leases.desk(session.key(), scope.settings.tabs_per_provider).rest_left(provider)
    }
}

/// Why a workflow cannot go on. A step that merely gets no answer is not one of these.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
    #[error("stopped")]
    Cancelled,
    /// Nothing more can be journalled. The run stays unfinished, and is taken up by a later command.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The run fails, with this as its reason.
    #[error(transparent)]
    Fault(#[from] anyhow::Error),
}
