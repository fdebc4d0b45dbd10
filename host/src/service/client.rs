//! A command's end of the connection to the host.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use serde_json::Value;

use super::greeting::{Deadline, Greeting, SILENCE_LIMIT, greet, until_silent};
use super::launch::{self, HOST_LOCK, START_LOCK};
use super::protocol::{Attach, BUILD, Event, Frame, Hello, HostRequest, HostStatus};
use super::unreachable::{cannot_start, not_responding, unanswered};
use super::wire::{FromLine, Wire};
use crate::home::Home;
use crate::model::{ErrorKind, RunOptions, RunView, UserError};
use crate::platform;

/// A start takes under a second, but may have to wait for an earlier host to close its tabs.
const START_LIMIT: Duration = Duration::from_secs(60);
/// A host that dies this often in a row under one request is not going to answer it.
const RECONNECTS: usize = 10;

/// Does what the host asks of its caller.
pub type ClientHandler = Arc<dyn Fn(Value) -> BoxFuture<'static, Value> + Send + Sync>;

#[derive(Clone)]
pub struct Client {
    home: Home,
    /// Tells the person about the host itself.
    say: fn(&str),
    deadline: Deadline,
}

pub enum HostState {
    Responding(HostStatus),
    Silent { pid: Option<u32> },
    Absent,
}

pub enum FollowOutcome {
    Ended(Box<RunView>),
    /// `host stop` was run. The run carries on when a host next starts.
    HostStopped,
}

enum CallError {
    Refused(UserError),
    Lost,
    HostStopped,
    /// The host, with this process id, is alive and does not respond.
    Silent(Option<u32>),
}

impl From<UserError> for CallError {
    fn from(error: UserError) -> Self {
        Self::Refused(error)
    }
}

impl From<io::Error> for CallError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::InvalidData => Self::Refused(UserError::new(
                ErrorKind::Host,
                format!("cannot talk to the running host: {error}"),
                "run `tabcouncil host stop`; unfinished runs carry on in the next host",
            )),
            _ => Self::Lost,
        }
    }
}

impl From<CallError> for UserError {
    fn from(broken: CallError) -> Self {
        let hint = "`tabcouncil list` starts another, and shows where each run stands";
        match broken {
            CallError::Refused(error) => error,
            CallError::Lost => {
                Self::new(ErrorKind::Host, "the background host ended without answering", hint)
            }
            CallError::HostStopped => Self::new(ErrorKind::Host, "the background host was stopped", hint),
            CallError::Silent(pid) => not_responding(pid),
        }
    }
}

impl Client {
    pub fn new(home: &Home, say: fn(&str)) -> Self {
        Self { home: home.clone(), say, deadline: Deadline::default() }
    }

    /// Gives up on a frozen host soon after `limit` from now. A request's own time limit counts without this.
    pub fn within(self, limit: Option<Duration>) -> Self {
        Self { deadline: self.deadline.earlier(Deadline::after(limit)), ..self }
    }

    /// Sends a request, starting the host if need be.
    pub async fn call<T: FromLine>(&self, request: &HostRequest) -> Result<T, UserError> {
        self.call_with(request, |_| ()).await
    }

    pub async fn call_with<T: FromLine>(
        &self,
        request: &HostRequest,
        mut on_event: impl FnMut(Event),
    ) -> Result<T, UserError> {
        let client = self.clone().within(time_limit(request));
        let mut tries = 1;
        loop {
            match client.send(request, &mut on_event, None).await {
                Err(CallError::Lost) if request.is_repeatable() && tries < RECONNECTS => tries += 1,
                Err(CallError::Silent(pid)) => return Err(unanswered(pid, request)),
                response => return Ok(response?),
            }
        }
    }

    /// Sends a request that concerns one run, and stays with that run even if the host crashes.
    pub async fn follow(
        &self,
        mut request: HostRequest,
        mut on_event: impl FnMut(Event),
        client_handler: Option<&ClientHandler>,
    ) -> Result<FollowOutcome, UserError> {
        let client = self.clone().within(time_limit(&request));
        let mut accepted = None;
        let mut tries = 1;
        loop {
            let mut listen = |event: Event| match &event {
                Event::Accepted(run) if accepted.replace(run.number).is_some() => (),
                _ => on_event(event),
            };
            let outcome = client.send(&request, &mut listen, client_handler).await;
            if let Some(number) = accepted {
                request = HostRequest::Wait {
                    run: number.into(),
                    attach: request.attach().unwrap_or(Attach::Watch),
                };
            }
            match outcome {
                Ok(run) => return Ok(FollowOutcome::Ended(run)),
                Err(CallError::HostStopped) if accepted.is_some() => return Ok(FollowOutcome::HostStopped),
                Err(CallError::Silent(pid)) => return Err(unanswered(pid, &request)),
                Err(CallError::Lost) if request.is_repeatable() && tries < RECONNECTS => {
                    (self.say)("the host ended unexpectedly; carrying on in a new one");
                    tries += 1;
                }
                Err(broken) => return Err(broken.into()),
            }
        }
    }

    /// Never starts a host.
    pub async fn status(&self) -> Result<HostState, UserError> {
        self.clone().within(Some(Duration::ZERO)).ask_state(&HostRequest::Status).await
    }

    /// Returns once the host has gone, with the state that it was in. One that does not respond is killed.
    pub async fn shut_down(&self) -> Result<HostState, UserError> {
        if !launch::host_is_alive(&self.home) {
            return Ok(HostState::Absent);
        }
        // No other host may start meanwhile, or it would be that one's lock that we waited for.
        let _starting = self.blocking(|home| launch::lock(home, START_LOCK)).await?;
        let state = self.clone().within(Some(Duration::ZERO)).ask_state(&HostRequest::Shutdown).await?;
        if let HostState::Silent { pid } = state
            && pid.is_none_or(|pid| platform::kill(pid).is_err())
        {
            let hint = "end the process `tabcouncil host serve`; unfinished runs carry on in the next host";
            return Err(UserError { hint: hint.into(), ..not_responding(pid) });
        }
        self.blocking(|home| launch::lock(home, HOST_LOCK)).await?;
        Ok(state)
    }

    async fn ask_state(&self, request: &HostRequest) -> Result<HostState, UserError> {
        Ok(match greet(&self.home, self.deadline).await? {
            Greeting::Absent => HostState::Absent,
            Greeting::Silent { pid } => HostState::Silent { pid },
            Greeting::Answered(wire, _) => match self.watched(wire, request, &mut |_| (), None).await {
                Ok(status) => HostState::Responding(status),
                Err(CallError::Silent(pid)) => HostState::Silent { pid },
                Err(CallError::Lost | CallError::HostStopped) => HostState::Absent,
                Err(CallError::Refused(error)) => return Err(error),
            },
        })
    }

    async fn send<T: FromLine>(
        &self,
        request: &HostRequest,
        on_event: &mut impl FnMut(Event),
        client_handler: Option<&ClientHandler>,
    ) -> Result<T, CallError> {
        let wire = match self.connect().await {
            // The run that it waits for is under way, though this request was not sent.
            Err(CallError::Silent(pid)) if !matches!(request, HostRequest::Wait { .. }) => {
                return Err(CallError::Refused(not_responding(pid)));
            }
            wire => wire?,
        };
        self.watched(wire, request, on_event, client_handler).await
    }

    /// An exchange that ends if the host freezes.
    async fn watched<T: FromLine>(
        &self,
        mut wire: Wire,
        request: &HostRequest,
        on_event: &mut impl FnMut(Event),
        client_handler: Option<&ClientHandler>,
    ) -> Result<T, CallError> {
        tokio::select! {
            biased;
            response = exchange(&mut wire, request, on_event, client_handler) => response,
            // An observer keeps no one waiting.
            pid = until_silent(&self.home, self.deadline), if !matches!(request, HostRequest::Observe) => {
                Err(CallError::Silent(pid))
            }
        }
    }

    /// None if there is no host.
    async fn greet(&self) -> Result<Option<(Wire, Hello)>, CallError> {
        match greet(&self.home, self.deadline).await? {
            Greeting::Answered(wire, hello) => Ok(Some((wire, hello))),
            Greeting::Silent { pid } => Err(CallError::Silent(pid)),
            Greeting::Absent => Ok(None),
        }
    }

    async fn connect(&self) -> Result<Wire, CallError> {
        if let Some((wire, hello)) = self.greet().await?
            && hello.build == *BUILD
        {
            return Ok(wire);
        }
        let _starting = self.blocking(|home| launch::lock(home, START_LOCK)).await?;
        if let Some((wire, Hello { build })) = self.greet().await? {
            if build == *BUILD {
                return Ok(wire);
            }
            let retired = match self.watched(wire, &HostRequest::Retire, &mut |_| (), None).await {
                Err(silent @ CallError::Silent(_)) => return Err(silent),
                answer => answer.unwrap_or(true),
            };
            if !retired && let Some((wire, _)) = self.greet().await? {
                (self.say)(&format!(
                    "the host is another version ({build}) and is busy; it is replaced once idle"
                ));
                return Ok(wire);
            }
        }
        for _ in 0..RECONNECTS {
            self.blocking(launch::start).await?;
            if let Some((wire, _)) = self.greet().await? {
                return Ok(wire);
            }
        }
        Err(cannot_start(&self.home, "it ends as soon as it has started").into())
    }

    async fn blocking<T: Send + 'static>(
        &self,
        work: fn(&Home) -> Result<T, UserError>,
    ) -> Result<T, UserError> {
        let home = self.home.clone();
        tokio::select! {
            biased;
            Ok(result) = tokio::task::spawn_blocking(move || work(&home)) => result,
            () = self.deadline.wait(START_LIMIT, SILENCE_LIMIT) => Err(UserError::new(
                ErrorKind::Host,
                "a tabcouncil process that is not responding holds the background host's lock",
                "end or resume that process: it is `tabcouncil host serve`, or a command that was suspended",
            )),
        }
    }
}

/// The `--timeout` that a request carries.
fn time_limit(request: &HostRequest) -> Option<Duration> {
    // A run of many files, or in a slow mode, may outlast the default.
    let chosen = |options: &RunOptions| options.timeout.filter(|_| !options.timeout_is_default);
    match request {
        HostRequest::Start { submission, .. } | HostRequest::Preview(submission) => {
            chosen(&submission.options)
        }
        HostRequest::Reply { caller_settings, .. } | HostRequest::Resume { caller_settings, .. } => {
            chosen(&caller_settings.options)
        }
        HostRequest::Probe(probe) => Some(probe.timeout),
        _ => None,
    }
}

async fn exchange<T: FromLine>(
    wire: &mut Wire,
    request: &HostRequest,
    on_event: &mut impl FnMut(Event),
    client_handler: Option<&ClientHandler>,
) -> Result<T, CallError> {
    wire.write(request).await?;
    let mut client_request: Option<BoxFuture<Value>> = None;
    loop {
        let frame = tokio::select! {
            frame = wire.read() => frame?,
            Some(result) = async { Some(client_request.as_mut()?.await) } => {
                client_request = None;
                wire.write(&result).await?;
                continue;
            }
        };
        match frame {
            Frame::Event(Event::ClientRequest(request)) => {
                client_request = client_handler.map(|run| run(request))
            }
            Frame::Event(event) => on_event(event),
            Frame::Error(error) => return Err(CallError::Refused(error)),
            Frame::Leaving => return Err(CallError::HostStopped),
            Frame::Done => return Ok(wire.read().await?),
        }
    }
}
