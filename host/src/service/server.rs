//! The host process: it listens, and leaves when it has long been idle.

use std::io::{self, Write};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use interprocess::local_socket::tokio::prelude::*;
use tokio::sync::broadcast;

use super::Service;
use super::connection::Caller;
use super::launch::{HOST_LOCK, lock, socket_folder};
use super::protocol::{BUILD, Frame, Hello, HostRequest};
use super::unreachable::cannot_prepare;
use super::wire::Wire;
use crate::clock::Clock;
use crate::engine::Engine;
use crate::home::Home;
use crate::model::{ErrorKind, UserError};
use crate::platform::{self, Listener};

/// Long enough to keep Chrome and the tabs ready between the commands of one sitting.
const IDLE_EXIT_AFTER: Duration = Duration::from_secs(30 * 60);
/// A sleep does not count the time for which the machine was suspended, so this is how late a timer can be after that.
const LONGEST_TIMER: Duration = Duration::from_secs(60);
/// For telling callers that the host is exiting. A local write is immediate, so only a frozen caller uses it up.
const SHUTDOWN_NOTICE_TIMEOUT: Duration = Duration::from_millis(500);

/// Runs the host until it leaves. Its one line of standard output tells whoever started it how the start went.
pub async fn serve(home: &Home) {
    let opened = open(home);
    if let Err(error) = &opened {
        let _ = writeln!(io::stderr(), "{error}");
    }
    let line = serde_json::to_string(&opened.as_ref().err()).unwrap_or_default();
    let _ = writeln!(io::stdout(), "{line}");
    if let Ok((service, listener, _only_host)) = opened {
        service.listen(listener).await;
        // At once: what is under way is in the journal, and must not be seen to fail as the runtime winds down.
        std::process::exit(0);
    }
}

fn open(home: &Home) -> Result<(Arc<Service>, Listener, std::fs::File), UserError> {
    LazyLock::force(&BUILD);
    let only_host = lock(home, HOST_LOCK)?;
    super::undo::recover_publications(home);
    let service = Arc::new(Service {
        engine: Arc::new(Engine::open(home, Clock::from_env())?),
        handles: Default::default(),
        queue: Default::default(),
        notices: broadcast::Sender::new(64),
        changed: Default::default(),
        callers: Default::default(),
        retiring: Default::default(),
        leaving: Default::default(),
    });
    let listener = platform::listen(&socket_folder(home)).map_err(|error| cannot_prepare(home, &error))?;
    Ok((service, listener, only_host))
}

impl Service {
    async fn listen(self: Arc<Self>, listener: Listener) {
        let connections = tokio_util::task::TaskTracker::new();
        self.recover_runs();
        tokio::spawn(self.clone().restore_site_settings());
        loop {
            let due = self.check_timers().unwrap_or_default();
            let timer = due.map(|due| Duration::from_millis(due.saturating_sub(self.engine.clock.now())));
            let busy = !self.handles.lock().is_empty() || *self.callers.lock() > 0;
            let stays = busy || self.engine.chats.holds_approved_connection();
            tokio::select! {
                biased;
                () = self.leaving.cancelled() => break,
                () = self.retiring.cancelled() => break,
                stream = listener.accept() => match stream {
                    Ok(stream) => {
                        *self.callers.lock() += 1;
                        connections.spawn(self.clone().serve_connection(Caller(Wire::new(stream))));
                    }
                    // Most likely out of descriptors, until a caller leaves.
                    Err(_) => self.changed.notified().await,
                },
                () = self.changed.notified() => {}
                () = tokio::time::sleep(timer.unwrap_or_default().min(LONGEST_TIMER)), if stays && timer.is_some() => {}
                () = tokio::time::sleep(timer.unwrap_or(IDLE_EXIT_AFTER).min(IDLE_EXIT_AFTER)), if !stays => {
                    if timer.is_none_or(|timer| timer > IDLE_EXIT_AFTER) {
                        drop(listener);
                        return self.engine.chats.shut_down().await;
                    }
                }
            }
        }
        drop(listener);
        connections.close();
        let _ = tokio::time::timeout(SHUTDOWN_NOTICE_TIMEOUT, connections.wait()).await;
    }

    /// Before each request, so that after a full disk or a suspend the next command finds things in order.
    fn recover_runs(self: &Arc<Self>) {
        if let Err(error) = self.restart_interrupted_runs() {
            let _ = writeln!(io::stderr(), "cannot take up unfinished runs: {error}");
        }
    }

    async fn serve_connection(self: Arc<Self>, mut caller: Caller) {
        tokio::select! {
            // An error here means that the caller has gone, which only detaches it.
            _ = self.answer(&mut caller) => {}
            () = self.leaving.cancelled() => drop(caller.0.write(&Frame::Leaving).await),
        }
        *self.callers.lock() -= 1;
        self.changed.notify_one();
    }

    async fn answer(self: &Arc<Self>, caller: &mut Caller) -> io::Result<()> {
        caller.0.write(&Hello { build: BUILD.clone() }).await?;
        let request = match caller.0.read::<HostRequest>().await {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                let message =
                    format!("the running host ({}) does not understand the request: {error}", *BUILD);
                let hint =
                    "let its runs finish, or run `tabcouncil host stop`; they carry on in the next host";
                return caller.0.write(&Frame::Error(UserError::new(ErrorKind::Host, message, hint))).await;
            }
            request => request?,
        };
        let _shutdown = matches!(request, HostRequest::Shutdown).then(|| self.leaving.clone().drop_guard());
        self.recover_runs();
        match self.handle(request, caller).await {
            Ok(response) => {
                caller.0.write(&Frame::Done).await?;
                caller.0.write_json(response).await
            }
            Err(error) => caller.0.write(&Frame::Error(error)).await,
        }
    }
}
