//! The host's end of one caller's connection.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use serde::Serialize;
use tokio::sync::{broadcast, mpsc};

use super::RunHandle;
use super::protocol::{Accepted, Attach, Event, Frame};
use super::wire::Wire;
use crate::engine::ClientRequest;
use crate::model::{ErrorKind, Progress, RunView, StepState, UserError};
use crate::store::RunRecord;

pub struct Caller(pub Wire);

/// A caller's subscription to a run. It is made before the run can advance, so that no update is missed.
pub struct Subscription {
    pub run: RunRecord,
    watch: Option<RunWatcher>,
}

struct RunWatcher {
    handle: RunHandle,
    updates: broadcast::Receiver<Progress>,
    client_requests: Option<mpsc::Receiver<ClientRequest>>,
}

impl Subscription {
    pub fn to(run: RunRecord, handles: &HashMap<u64, RunHandle>, attach: Attach) -> Self {
        let watch = handles.get(&run.number).filter(|_| attach != Attach::No).map(|handle| RunWatcher {
            updates: handle.live.listen(),
            client_requests: (attach == Attach::Assist).then(|| handle.live.accept_client_requests()),
            handle: handle.clone(),
        });
        Self { run, watch }
    }
}

fn gone(error: io::Error) -> UserError {
    UserError::new(ErrorKind::Host, format!("the caller left: {error}"), "run the command again")
}

impl Caller {
    pub async fn send(&mut self, event: Event) -> Result<(), UserError> {
        self.0.write(&Frame::Event(event)).await.map_err(gone)
    }

    /// Waits until the caller hangs up.
    pub async fn left(&mut self) -> UserError {
        while let Ok(_ignored) = self.0.read::<serde_json::Value>().await {}
        gone(io::ErrorKind::UnexpectedEof.into())
    }

    /// Does some work for the caller, passing on what it has to say. The work is dropped if the caller leaves.
    pub async fn with_progress<T: Serialize, Work: Future<Output = Result<T, UserError>>>(
        &mut self,
        work: impl FnOnce(Arc<dyn Fn(String) + Send + Sync>) -> Work,
    ) -> Result<String, UserError> {
        let (sender, mut lines) = mpsc::unbounded_channel();
        let mut work = std::pin::pin!(work(Arc::new(move |text| drop(sender.send(text)))));
        loop {
            tokio::select! {
                biased;
                Some(text) = lines.recv() => {
                    let progress = Progress { step: None, state: StepState::Running, text, passing: false };
                    self.send(Event::Progress(progress)).await?;
                }
                done = &mut work => return super::handlers::encode(&done?),
                error = self.left() => return Err(error),
            }
        }
    }

    /// Passes on a run's progress until it ends. None if it is not being watched.
    pub async fn follow(
        &mut self,
        subscription: Subscription,
        now: u64,
    ) -> Result<Option<Arc<RunView>>, UserError> {
        let Subscription { run, watch } = subscription;
        let accepted = Accepted { number: run.number, run_id: run.id.clone(), state: run.status.state };
        self.send(Event::Accepted(accepted)).await?;
        let Some(RunWatcher { mut handle, mut updates, mut client_requests }) = watch else {
            return Ok(None);
        };
        if run.status.is_stuck(now) {
            self.send(Event::Progress(super::timers::reminder(&run))).await?;
        }
        let mut open_request = None;
        loop {
            tokio::select! {
                biased;
                // A caller too slow to keep up only misses some progress.
                progress = updates.recv() => if let Ok(progress) = progress {
                    self.send(Event::Progress(progress)).await?;
                },
                _ = handle.ended.changed() => return handle.ended.borrow().clone().transpose(),
                Some(ClientRequest { request, done }) = async { client_requests.as_mut()?.recv().await }, if open_request.is_none() => {
                    open_request = Some(done);
                    self.send(Event::ClientRequest(request)).await?;
                }
                result = self.0.read() => {
                    let result = result.map_err(gone)?;
                    open_request.take().map(|done| done.send(result));
                }
            }
        }
    }
}
