//! One DevTools connection, shared by all runs. It attaches to nothing unasked, and every command has a deadline.

use std::collections::HashMap;
use std::time::Duration;

use chromiumoxide::error::CdpError;
use chromiumoxide::types::{CallId, EventMessage, Message, MethodId, Response};
use chromiumoxide::{Command, Connection, Method};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::transport::{Incoming, Outgoing, Transport};
use crate::model::{Failure, Outcome};

/// Longer than a busy page blocks its thread, so a command that takes this long has hung.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(30);
pub(super) const SESSION_NOT_FOUND: i64 = -32001;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BrowserError {
    #[error("the connection to Chrome was lost")]
    Disconnected,
    #[error("the tab was closed")]
    TabClosed,
    #[error("the tab crashed")]
    TabCrashed,
    #[error("Chrome did not answer {0} in time")]
    Unanswered(String),
    /// The page was replaced by another while we were talking to it.
    #[error("the page was reloaded")]
    Navigated,
    #[error("the page could not be loaded: {0}")]
    Unreachable(String),
    #[error("Chrome refused a command: {0}")]
    Refused(String),
    #[error("our script failed in the page: {0}")]
    Script(String),
    #[error("{0}")]
    WrongProfile(String),
}

impl From<BrowserError> for Failure {
    fn from(error: BrowserError) -> Self {
        use BrowserError::*;
        let outcome = match error {
            Disconnected | TabClosed | TabCrashed | Unanswered(_) | Refused(_) | WrongProfile(_) => {
                Outcome::BrowserLost
            }
            Navigated | Unreachable(_) | Script(_) => Outcome::SiteError,
        };
        Self::new(outcome, error.to_string())
    }
}

/// Left untyped, so that an event, field or value from a newer Chrome passes unnoticed.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Event {
    pub method: String,
    session_id: Option<String>,
    #[serde(default)]
    pub params: Value,
}

impl Method for Event {
    fn identifier(&self) -> MethodId {
        self.method.clone().into()
    }
}

impl EventMessage for Event {
    fn session_id(&self) -> Option<&str> {
        self.session_id.as_deref()
    }
}

/// Gets a session's events in order, on the connection's task. It is dropped when the session ends.
pub(super) type EventHandler = Box<dyn FnMut(Event) + Send>;
type ResponseSender = oneshot::Sender<Result<Value, BrowserError>>;

enum Instruction {
    Call { method: MethodId, session: Option<String>, params: Value, reply: ResponseSender },
    Listen { session: String, listener: EventHandler },
}

#[derive(Clone)]
pub struct Cdp(mpsc::UnboundedSender<Instruction>);

/// For listeners, which must not keep their own connection open.
pub(super) struct WeakCdp(mpsc::WeakUnboundedSender<Instruction>);

impl WeakCdp {
    pub fn upgrade(&self) -> Option<Cdp> {
        self.0.upgrade().map(Cdp)
    }
}

impl Cdp {
    /// In approval mode this returns only once the person has answered Chrome's question.
    pub(super) async fn connect(url: &str) -> Result<Self, CdpError> {
        Ok(Self::over(Transport::WebSocket(Connection::connect(url).await?.into())))
    }

    /// Over Chrome's debugging pipe, or the socket that it is relayed to.
    pub(super) fn over_stream(incoming: Incoming, outgoing: Outgoing) -> Self {
        Self::over(Transport::Stream { incoming, outgoing, calls: 0 })
    }

    fn over(transport: Transport) -> Self {
        let (instructions, inbox) = mpsc::unbounded_channel();
        tokio::spawn(Router { transport, calls: HashMap::new(), listeners: HashMap::new() }.run(inbox));
        Self(instructions)
    }

    pub(super) fn downgrade(&self) -> WeakCdp {
        WeakCdp(self.0.downgrade())
    }

    pub fn is_open(&self) -> bool {
        !self.0.is_closed()
    }

    pub(super) async fn closed(&self) {
        self.0.closed().await;
    }

    /// The command is queued at once, so several can be under way together and still arrive in order.
    pub(super) fn call<C: Command>(
        &self,
        session: Option<&str>,
        command: C,
    ) -> impl Future<Output = Result<Value, BrowserError>> + use<C> {
        let method = command.identifier();
        let params = serde_json::to_value(command).expect("commands are plain data");
        let (reply, answer) = oneshot::channel();
        let session = session.map(String::from);
        let _ = self.0.send(Instruction::Call { method: method.clone(), session, params, reply });
        async move {
            match tokio::time::timeout(COMMAND_TIMEOUT, answer).await {
                Ok(answer) => answer.unwrap_or(Err(BrowserError::Disconnected)),
                Err(_) => Err(BrowserError::Unanswered(method.into_owned())),
            }
        }
    }

    /// For a command whose result does not matter.
    pub(super) fn send_and_forget(&self, session: Option<&str>, command: impl Command) {
        drop(self.call(session, command));
    }

    pub(super) fn listen(&self, session: &str, listener: EventHandler) {
        let _ = self.0.send(Instruction::Listen { session: session.into(), listener });
    }
}

struct Router {
    transport: Transport,
    calls: HashMap<CallId, (Option<String>, ResponseSender)>,
    listeners: HashMap<String, EventHandler>,
}

impl Router {
    async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<Instruction>) {
        loop {
            tokio::select! {
                biased;
                instruction = inbox.recv() => match instruction {
                    Some(instruction) => self.handle(instruction),
                    None => break,
                },
                message = self.transport.next() => match message {
                    Some(Message::Response(response)) => self.answer(response),
                    Some(Message::Event(event)) => self.deliver(event),
                    None => break,
                },
            }
        }
        // Before the callers wake, so that they find the connection closed.
        inbox.close();
    }

    fn handle(&mut self, instruction: Instruction) {
        match instruction {
            Instruction::Call { method, session, params, reply } => {
                self.calls.retain(|_, (_, reply)| !reply.is_closed());
                if let Ok(id) = self.transport.submit(method, session.clone(), params) {
                    self.calls.insert(id, (session, reply));
                }
            }
            Instruction::Listen { session, listener } => drop(self.listeners.insert(session, listener)),
        }
    }

    fn answer(&mut self, response: Response) {
        let Some((_, reply)) = self.calls.remove(&response.id) else { return };
        let _ = reply.send(match response.error {
            Some(error) if error.code == SESSION_NOT_FOUND => Err(BrowserError::TabClosed),
            Some(error) => Err(BrowserError::Refused(error.message)),
            None => Ok(response.result.unwrap_or_default()),
        });
    }

    fn deliver(&mut self, event: Event) {
        match (event.method.as_str(), &event.session_id) {
            ("Target.detachedFromTarget", _) => {
                self.end_session(event.params["sessionId"].as_str().unwrap_or(""), &BrowserError::TabClosed);
            }
            (method, Some(session)) => {
                let crashed = (method == "Inspector.targetCrashed").then(|| session.clone());
                if let Some(listener) = self.listeners.get_mut(session) {
                    listener(event);
                }
                if let Some(session) = crashed {
                    self.end_session(&session, &BrowserError::TabCrashed);
                }
            }
            (_, None) => {}
        }
    }

    /// Chrome never answers the commands that a session leaves behind.
    fn end_session(&mut self, session: &str, why: &BrowserError) {
        self.listeners.remove(session);
        for (_, (_, reply)) in self.calls.extract_if(|_, (owner, _)| owner.as_deref() == Some(session)) {
            let _ = reply.send(Err(why.clone()));
        }
    }
}
