//! Starts the host so that there is only one, and so that it belongs to no caller.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::home::Home;
use crate::model::{ErrorKind, UserError};
use crate::platform;

const LARGEST_LOG: u64 = 1 << 20;

pub fn socket_folder(home: &Home) -> PathBuf {
    home.root().join("host")
}

pub fn cannot_start(home: &Home, cause: impl std::fmt::Display) -> UserError {
    UserError::new(
        ErrorKind::Host,
        format!("cannot start the background host in {}: {cause}", home.root().display()),
        format!(
            "see that the folder is writable and the disk has room, and read {}",
            home.host_log().display()
        ),
    )
}

/// Waits for a lock that lasts as long as the file is open, and that a crash frees.
pub fn lock(home: &Home, name: &str) -> Result<File, UserError> {
    let take = || {
        platform::create_private_dir(&socket_folder(home))?;
        let file = platform::private_file().append(true).open(socket_folder(home).join(name))?;
        file.lock().map(|()| file)
    };
    take().map_err(|error| cannot_start(home, error))
}

/// Starts a host and waits until it listens.
pub fn start(home: &Home) -> Result<(), UserError> {
    let first_line = || {
        let log = platform::private_file().append(true).open(home.host_log())?;
        if log.metadata()?.len() > LARGEST_LOG {
            log.set_len(0)?;
        }
        let mut go_between = serve_command()?
            .arg("--detach")
            .env("TABCOUNCIL_HOME", home.root())
            .current_dir(home.root())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(log)
            .spawn()?;
        let line = go_between.stdout.take().and_then(|output| BufReader::new(output).lines().next());
        go_between.wait()?;
        line.transpose()
    };
    let line = first_line().map_err(|error| cannot_start(home, error))?;
    match line.and_then(|line| serde_json::from_str::<Option<UserError>>(&line).ok()) {
        Some(failure) => failure.map_or(Ok(()), Err),
        None => Err(cannot_start(home, "it ended at once")),
    }
}

/// The go-between's whole job. Once it has exited, killing the caller's process tree misses the host.
pub fn relaunch_detached() -> std::io::Result<()> {
    platform::stop_inheriting_descriptors();
    serve_command()?.spawn().map(drop)
}

fn serve_command() -> std::io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["host", "serve"]);
    platform::detach(&mut command);
    Ok(command)
}
