//! Finds out whether a host is there and answers. A frozen one still accepts connections, so only its hello counts.

use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::launch::{host_is_alive, socket_folder};
use super::protocol::Hello;
use super::unreachable::cannot_connect;
use super::wire::Wire;
use crate::home::Home;
use crate::model::UserError;
use crate::platform;

/// A host says hello within milliseconds. This leaves room for a machine that is swapping.
pub const SILENCE_LIMIT: Duration = Duration::from_secs(10);
/// The same for a caller whose own time is up, and so how far a frozen host can carry it past that.
const OVERDUE_SILENCE_LIMIT: Duration = Duration::from_secs(3);
/// Between checks on a host that is at work: rare enough to cost nothing.
const CHECK_INTERVAL: Duration = Duration::from_secs(5);
/// No event tells that a host which is starting or leaving has done so.
const RETRY_INTERVAL: Duration = Duration::from_millis(20);
/// Waits are counted in these, so that the time for which the caller itself was suspended counts as only one.
const TICK: Duration = Duration::from_millis(250);

pub enum Greeting {
    Answered(Wire, Hello),
    /// The process is alive, and has not answered.
    Silent {
        pid: Option<u32>,
    },
    Absent,
}

/// When the caller's own time limit runs out, if it has one.
#[derive(Clone, Copy, Default)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    pub fn after(limit: Option<Duration>) -> Self {
        Self(limit.and_then(|limit| Instant::now().checked_add(limit)))
    }

    pub fn earlier(self, other: Self) -> Self {
        Self(self.0.into_iter().chain(other.0).min())
    }

    /// Waits for `usual`, or once the deadline has passed, only for `overdue` in all.
    pub async fn wait(self, usual: Duration, overdue: Duration) {
        let mut waited = Duration::ZERO;
        while waited < if self.0.is_some_and(|end| end <= Instant::now()) { overdue } else { usual } {
            sleep(TICK).await;
            waited += TICK;
        }
    }
}

/// Never starts a host.
pub async fn greet(home: &Home, deadline: Deadline) -> Result<Greeting, UserError> {
    let mut pid = None;
    let answer = async {
        loop {
            match platform::connect(&socket_folder(home)).await {
                Ok(stream) => {
                    pid = platform::peer_process(&stream);
                    let mut wire = Wire::new(stream);
                    if let Ok(hello) = wire.read().await {
                        return Ok(Greeting::Answered(wire, hello));
                    }
                    pid = None;
                }
                Err(error) if matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem) => {
                    return Err(cannot_connect(home, &error));
                }
                Err(_) => {}
            }
            if !host_is_alive(home) {
                return Ok(Greeting::Absent);
            }
            sleep(RETRY_INTERVAL).await;
        }
    };
    tokio::select! {
        biased;
        greeting = answer => greeting,
        () = deadline.wait(SILENCE_LIMIT, OVERDUE_SILENCE_LIMIT) => Ok(Greeting::Silent { pid }),
    }
}

/// Returns, with the host's process id, only if the host stops answering.
pub async fn until_silent(home: &Home, deadline: Deadline) -> Option<u32> {
    loop {
        deadline.wait(CHECK_INTERVAL, TICK).await;
        if let Ok(Greeting::Silent { pid }) = greet(home, deadline).await {
            return pid;
        }
    }
}
