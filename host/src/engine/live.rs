//! A run while the host is working on it: what its steps and its callers share.

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{broadcast, mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::live_answers::LiveAnswers;
use crate::model::Progress;
use crate::store::RunRecord;

pub struct ActiveRun {
    pub number: u64,
    pub record: Mutex<RunRecord>,
    pub cancel: CancellationToken,
    pub answers: LiveAnswers,
    news: broadcast::Sender<Progress>,
    runner: Mutex<Option<mpsc::Sender<ClientRequest>>>,
}

/// Work that only the caller may do, such as running its own command.
pub struct ClientRequest {
    pub request: Value,
    pub done: oneshot::Sender<Value>,
}

impl ActiveRun {
    pub fn new(record: RunRecord) -> Self {
        Self {
            number: record.number,
            record: Mutex::new(record),
            cancel: CancellationToken::new(),
            answers: LiveAnswers::default(),
            news: broadcast::Sender::new(256),
            runner: Mutex::default(),
        }
    }

    pub fn tell(&self, progress: Progress) {
        // Nobody need be listening.
        let _ = self.news.send(progress);
    }

    pub fn listen(&self) -> broadcast::Receiver<Progress> {
        self.news.subscribe()
    }

    /// Makes this caller the one that handles client requests, until it drops the receiver.
    pub fn accept_client_requests(&self) -> mpsc::Receiver<ClientRequest> {
        let (sender, receiver) = mpsc::channel(1);
        *self.runner.lock() = Some(sender);
        receiver
    }

    pub(super) async fn request_from_client(&self, request: Value) -> Option<Value> {
        let runner = self.runner.lock().clone()?;
        let (done, result) = oneshot::channel();
        runner.send(ClientRequest { request, done }).await.ok()?;
        result.await.ok()
    }
}
