//! A command's end of the connection to the host.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use serde_json::Value;

use super::launch::{self, cannot_start, socket_folder};
use super::protocol::{Attach, BUILD, Event, Frame, Hello, HostStatus, Request};
use super::wire::{FromLine, Wire};
use crate::home::Home;
use crate::model::{ErrorKind, RunView, UserError};
use crate::platform;

const START_LIMIT: Duration = Duration::from_secs(60);
/// A host that dies this often in a row under one request is not going to answer it.
const RECONNECTS: usize = 10;

/// Does what the host asks of its caller.
pub type Errands = Arc<dyn Fn(Value) -> BoxFuture<'static, Value> + Send + Sync>;

#[derive(Clone)]
pub struct Client {
    home: Home,
    /// Tells the person about the host itself.
    say: fn(&str),
}

pub enum Followed {
    Ended(Box<RunView>),
    /// `host stop` was run. The run carries on when a host next starts.
    HostStopped,
}

enum Broken {
    Refused(UserError),
    Lost,
    HostStopped,
}

impl From<io::Error> for Broken {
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

impl From<Broken> for UserError {
    fn from(broken: Broken) -> Self {
        let hint = "`tabcouncil list` starts another, and shows where each run stands";
        match broken {
            Broken::Refused(error) => error,
            Broken::Lost => Self::new(ErrorKind::Host, "the background host ended without answering", hint),
            Broken::HostStopped => Self::new(ErrorKind::Host, "the background host was stopped", hint),
        }
    }
}

impl Client {
    pub fn new(home: &Home, say: fn(&str)) -> Self {
        Self { home: home.clone(), say }
    }

    /// Sends a request, starting the host if need be.
    pub async fn call<T: FromLine>(&self, request: &Request) -> Result<T, UserError> {
        self.call_with(request, |_| ()).await
    }

    pub async fn call_with<T: FromLine>(
        &self,
        request: &Request,
        mut hear: impl FnMut(Event),
    ) -> Result<T, UserError> {
        let mut tries = 1;
        loop {
            let mut wire = self.connect().await?;
            match exchange(&mut wire, request, &mut hear, None).await {
                Err(Broken::Lost) if request.is_repeatable() && tries < RECONNECTS => tries += 1,
                response => return Ok(response?),
            }
        }
    }

    /// Sends a request that concerns one run, and stays with that run even if the host crashes.
    pub async fn follow(
        &self,
        mut request: Request,
        mut hear: impl FnMut(Event),
        errands: Option<&Errands>,
    ) -> Result<Followed, UserError> {
        let mut accepted = None;
        let mut tries = 1;
        loop {
            let mut listen = |event: Event| match &event {
                Event::Accepted(run) if accepted.replace(run.number).is_some() => (),
                _ => hear(event),
            };
            let mut wire = self.connect().await?;
            match exchange(&mut wire, &request, &mut listen, errands).await {
                Ok(run) => return Ok(Followed::Ended(run)),
                Err(Broken::HostStopped) if accepted.is_some() => return Ok(Followed::HostStopped),
                Err(Broken::Lost)
                    if (accepted.is_some() || request.is_repeatable()) && tries < RECONNECTS =>
                {
                    (self.say)("the host ended unexpectedly; carrying on in a new one");
                    tries += 1;
                }
                Err(broken) => return Err(broken.into()),
            }
            if let Some(number) = accepted {
                request =
                    Request::Wait { run: number.into(), attach: request.attach().unwrap_or(Attach::Watch) };
            }
        }
    }

    /// Never starts a host.
    pub async fn status(&self) -> Option<HostStatus> {
        exchange(&mut self.greet().await.ok()?.0, &Request::Status, &mut |_| (), None).await.ok()
    }

    /// Returns once the host has gone; None if there was none.
    pub async fn shut_down(&self) -> Result<Option<HostStatus>, UserError> {
        if self.greet().await.is_err() {
            return Ok(None);
        }
        // No other host may start meanwhile, or it would be that one's lock that we waited for.
        let _starting = self.blocking(|home| launch::lock(home, "start.lock")).await?;
        let Ok((mut wire, _)) = self.greet().await else { return Ok(None) };
        let status = exchange(&mut wire, &Request::Shutdown, &mut |_| (), None).await?;
        self.blocking(|home| launch::lock(home, "host.lock")).await?;
        Ok(Some(status))
    }

    async fn greet(&self) -> io::Result<(Wire, Hello)> {
        let mut wire = Wire::new(platform::connect(&socket_folder(&self.home)).await?);
        let hello = tokio::time::timeout(START_LIMIT, wire.read()).await??;
        Ok((wire, hello))
    }

    async fn connect(&self) -> Result<Wire, UserError> {
        if let Ok((wire, hello)) = self.greet().await
            && hello.build == *BUILD
        {
            return Ok(wire);
        }
        let _starting = self.blocking(|home| launch::lock(home, "start.lock")).await?;
        if let Ok((mut wire, Hello { build })) = self.greet().await {
            if build == *BUILD {
                return Ok(wire);
            }
            let retired = exchange(&mut wire, &Request::Retire, &mut |_| (), None).await.unwrap_or(true);
            if !retired && let Ok((wire, _)) = self.greet().await {
                (self.say)(&format!(
                    "the host is another version ({build}) and is busy; it is replaced once idle"
                ));
                return Ok(wire);
            }
        }
        let mut tries = 1;
        loop {
            self.blocking(launch::start).await?;
            match self.greet().await {
                Ok((wire, _)) => return Ok(wire),
                Err(_) if tries < RECONNECTS => tries += 1,
                Err(error) => return Err(cannot_start(&self.home, error)),
            }
        }
    }

    async fn blocking<T: Send + 'static>(
        &self,
        work: fn(&Home) -> Result<T, UserError>,
    ) -> Result<T, UserError> {
        let home = self.home.clone();
        match tokio::time::timeout(START_LIMIT, tokio::task::spawn_blocking(move || work(&home))).await {
            Ok(Ok(result)) => result,
            _ => Err(cannot_start(&self.home, "an earlier host still holds its lock; end that process")),
        }
    }
}

async fn exchange<T: FromLine>(
    wire: &mut Wire,
    request: &Request,
    hear: &mut impl FnMut(Event),
    errands: Option<&Errands>,
) -> Result<T, Broken> {
    wire.write(request).await?;
    let mut errand: Option<BoxFuture<Value>> = None;
    loop {
        let frame = tokio::select! {
            frame = wire.read() => frame?,
            Some(result) = async { Some(errand.as_mut()?.await) } => {
                errand = None;
                wire.write(&result).await?;
                continue;
            }
        };
        match frame {
            Frame::Event(Event::Errand(request)) => errand = errands.map(|run| run(request)),
            Frame::Event(event) => hear(event),
            Frame::Error(error) => return Err(Broken::Refused(error)),
            Frame::Leaving => return Err(Broken::HostStopped),
            Frame::Done => return Ok(wire.read().await?),
        }
    }
}
