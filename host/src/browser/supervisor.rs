//! A small process that starts our Chrome and stays for as long as it runs, whatever becomes of the host.
//!
//! For work, it holds Chrome's debugging pipe and relays that to a socket that only the user can open. For a sign-in,
//! it starts Chrome with no debugging, and holds a lock that tells every host to wait.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::desktop::Desktop;
use super::relay;
use super::transport::{Incoming, Outgoing, read_messages, write_messages};
use crate::platform;

/// A snap's first start, on a slow disk, takes most of this.
pub const START_TIMEOUT: Duration = Duration::from_secs(60);
/// A Chrome with no debugging gives no sign that it is up, but one that cannot start has exited by now.
const FAILS_WITHIN: Duration = Duration::from_secs(2);
/// Short beside the time that Chrome takes to start.
pub const POLL_INTERVAL: Duration = Duration::from_millis(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChromeMode {
    Work,
    SignIn,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Invocation {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub profile: PathBuf,
    pub mode: ChromeMode,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum StartError {
    /// With no code, a signal ended it.
    Exited { code: Option<i32> },
    /// It runs, and does not answer.
    Silent,
    /// A file in the profile, or a process, could not be made.
    Io(String),
}

impl From<io::Error> for StartError {
    fn from(error: io::Error) -> Self {
        Self::Io(error.to_string())
    }
}

/// The id of Chrome's process, unless another supervisor started it.
type Started = Result<Option<u32>, StartError>;

/// The private folder, in a profile, that holds the relay's socket and the locks.
pub fn folder(profile: &Path) -> PathBuf {
    profile.join("tabcouncil")
}

pub fn log_file(profile: &Path) -> PathBuf {
    profile.join("tabcouncil-launch.log")
}

impl ChromeMode {
    fn lock_file(self, profile: &Path) -> PathBuf {
        folder(profile).join(if self == Self::Work { "work.lock" } else { "sign-in.lock" })
    }

    /// Whether a supervisor has a Chrome open on `profile` in this mode.
    pub fn is_running(self, profile: &Path) -> bool {
        let lock = File::open(self.lock_file(profile));
        lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub async fn ended(self, profile: &Path) {
        if let Ok(lock) = File::open(self.lock_file(profile)) {
            let _ = tokio::task::spawn_blocking(move || lock.lock_shared()).await;
        }
    }
}

impl Invocation {
    /// Starts a supervisor, and waits for its word that Chrome is up.
    pub async fn start(&self, desktop: &Desktop) -> Started {
        let mut command = std::process::Command::new(std::env::current_exe()?);
        command.args(["host", "chrome"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        desktop.apply_to(&mut command);
        platform::detach(&mut command);
        let mut supervisor = Command::from(command).spawn()?;
        let (mut input, output) =
            supervisor.stdin.take().zip(supervisor.stdout.take()).expect("both are piped");
        input.write_all(&serde_json::to_vec(self).map_err(io::Error::from)?).await?;
        drop(input);
        let report = BufReader::new(output).lines().next_line().await?;
        serde_json::from_str(&report.unwrap_or_default()).map_err(io::Error::from)?
    }

    /// A command for Chrome alone, with its log in the profile.
    pub fn command(&self) -> io::Result<Command> {
        self.with_arguments(Command::new(&self.program))
    }

    fn with_arguments(&self, mut command: Command) -> io::Result<Command> {
        let log = File::create(log_file(&self.profile))?;
        command.args(&self.arguments).current_dir(&self.profile);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
        Ok(command)
    }

    /// Starts Chrome with a debugging pipe, and waits until it answers there.
    pub async fn spawn_piped(&self, deadline: Instant) -> Result<(Child, Incoming, Outgoing), StartError> {
        // Chrome reads descriptor 3 and writes descriptor 4, and `Command` can set only the first three.
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", r#"exec "$0" --remote-debugging-pipe "$@" 3<&0 4>&1 </dev/null >/dev/null"#]);
        shell.arg(&self.program);
        let mut child = self.with_arguments(shell)?.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let (mut incoming, outgoing) = (read_messages(output), write_messages(input));
        let _ = outgoing.send(br#"{"id":0,"method":"Browser.getVersion"}"#.into());
        let answered = async {
            match incoming.next_segment().await? {
                Some(_) => Ok(()),
                None => Err(StartError::Exited { code: child.wait().await?.code() }),
            }
        };
        timeout_at(deadline, answered).await.map_err(|_| StartError::Silent)??;
        Ok((child, incoming, outgoing))
    }

    fn open_lock(&self) -> io::Result<File> {
        platform::create_private_dir(&folder(&self.profile))?;
        platform::private_file().write(true).open(self.mode.lock_file(&self.profile))
    }

    async fn relay(&self) -> Result<(), StartError> {
        let (lock, deadline) = (self.open_lock()?, Instant::now() + START_TIMEOUT);
        // Another home that shares the profile may be starting its Chrome, or the last one may still be quitting.
        while lock.try_lock().is_err() {
            if platform::connect(&folder(&self.profile)).await.is_ok() {
                report(&Ok(None));
                return Ok(());
            }
            if Instant::now() > deadline {
                return Err(StartError::Silent);
            }
            sleep(POLL_INTERVAL).await;
        }
        let (mut chrome, incoming, outgoing) = self.spawn_piped(deadline).await?;
        let listener = platform::listen(&folder(&self.profile))?;
        report(&Ok(chrome.id()));
        relay::serve(listener, incoming, outgoing).await;
        Ok(chrome.wait().await.map(drop)?)
    }

    async fn hold_for_sign_in(&self) -> Result<(), StartError> {
        let lock = self.open_lock()?;
        lock.lock()?;
        let mut chrome = self.command()?.spawn()?;
        if let Ok(status) = timeout(FAILS_WITHIN, chrome.wait()).await {
            return Err(StartError::Exited { code: status?.code() });
        }
        report(&Ok(chrome.id()));
        Ok(chrome.wait().await.map(drop)?)
    }
}

fn report(started: &Started) {
    let _ = writeln!(io::stdout(), "{}", serde_json::to_string(started).unwrap_or_default());
}

/// The supervisor's whole life. It reads an [`Invocation`], and writes one line on how the start went.
pub async fn supervise() {
    let supervised = async {
        let invocation: Invocation = serde_json::from_reader(io::stdin()).map_err(io::Error::from)?;
        match invocation.mode {
            ChromeMode::Work => invocation.relay().await,
            ChromeMode::SignIn => invocation.hold_for_sign_in().await,
        }
    };
    if let Err(error) = supervised.await {
        report(&Err(error));
    }
}
