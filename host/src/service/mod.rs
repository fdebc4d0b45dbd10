//! The background host, one for each home folder, and the client through which commands reach it.

mod admission;
mod client;
mod connection;
mod controls;
mod doctor;
mod driver;
mod greeting;
mod handlers;
mod launch;
mod live_text;
mod models;
mod probing;
mod project;
mod protocol;
mod questions;
mod queue;
mod removal;
mod search;
mod server;
mod sites;
mod steering;
mod timers;
mod undo;
mod unreachable;
mod view;
mod wire;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{Notify, broadcast, watch};
use tokio_util::sync::CancellationToken;

pub use client::{Client, ClientHandler, FollowOutcome, HostState};
pub use launch::relaunch_detached;
pub use models::{ListingError, SiteModels};
pub use protocol::{
    Accepted, Attach, CallerSettings, Detail, DryRun, Event, HostRequest, HostStatus, Removed, RunNotice,
    Submission, Verification, new_run_id,
};
pub use server::serve;
pub use sites::{SiteReport, SiteState, Sites};
pub use unreachable::not_responding;
pub use wire::Unparsed;

use crate::engine::{ActiveRun, Engine};
use crate::model::{RunView, UserError};

struct Service {
    engine: Arc<Engine>,
    /// The runs being worked on. A run's state changes only while this is held.
    handles: Mutex<HashMap<u64, RunHandle>>,
    queue: queue::Queue,
    notices: broadcast::Sender<RunNotice>,
    /// A run or a caller came or went, so the timers need another look.
    changed: Notify,
    callers: Mutex<usize>,
    /// A host of another version is to take over, so a caller that is cut off may start one.
    retiring: CancellationToken,
    /// `host stop` was run.
    leaving: CancellationToken,
}

#[derive(Clone)]
struct RunHandle {
    live: Arc<ActiveRun>,
    ended: watch::Receiver<Option<Result<Arc<RunView>, UserError>>>,
}
