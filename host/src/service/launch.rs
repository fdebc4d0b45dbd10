//! Starts the host so that there is only one, and so that it outlives the command that started it.

use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::unreachable::{cannot_prepare, cannot_start};
use crate::home::Home;
use crate::model::UserError;
use crate::platform;

/// Held by the host for all its life.
pub const HOST_LOCK: &str = "host.lock";
/// Held by a command while it starts or stops a host.
pub const START_LOCK: &str = "start.lock";
const LARGEST_LOG: u64 = 1 << 20;

pub fn socket_folder(home: &Home) -> PathBuf {
    home.root().join("host")
}

/// Waits for a lock that lasts as long as the file is open, and that a crash frees.
pub fn lock(home: &Home, name: &str) -> Result<File, UserError> {
    let folder = socket_folder(home);
    platform::create_private_dir(&folder)
        .and_then(|()| platform::lock_file(&folder.join(name)))
        .map_err(|error| cannot_prepare(home, &error))
}

/// Whether a process holds the host's lock. It may be starting, leaving or frozen.
pub fn host_is_alive(home: &Home) -> bool {
    File::open(socket_folder(home).join(HOST_LOCK))
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Starts a host and waits until it listens.
pub fn start(home: &Home) -> Result<(), UserError> {
    let first_line = || {
        let log = platform::private_file().append(true).open(home.host_log())?;
        if log.metadata()?.len() > LARGEST_LOG {
            // Windows cannot shorten a file through a handle that only appends.
            File::create(home.host_log())?;
        }
        let mut command = serve_command()?;
        command
            .arg("--detach")
            .env("TABCOUNCIL_HOME", home.root())
            .current_dir(home.root())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(log);
        let mut go_between = platform::spawn_detached(&mut command)?;
        let line = go_between.stdout.take().and_then(|output| BufReader::new(output).lines().next());
        go_between.wait()?;
        line.transpose()
    };
    let line = first_line().map_err(|error| cannot_prepare(home, &error))?;
    match line.and_then(|line| serde_json::from_str::<Option<UserError>>(&line).ok()) {
        Some(failure) => failure.map_or(Ok(()), Err),
        None => Err(cannot_start(home, "it ended at once")),
    }
}

/// The go-between's whole job. Once it has exited, killing the caller's process tree misses the host.
pub fn relaunch_detached() -> std::io::Result<()> {
    platform::stop_inheriting_descriptors();
    platform::spawn_detached(&mut serve_command()?).map(drop)
}

fn serve_command() -> std::io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["host", "serve"]);
    Ok(command)
}
