//! Why a command cannot reach the host, and what to do about it.

use std::fmt::Display;
use std::io;

use super::launch::socket_folder;
use super::protocol::HostRequest;
use crate::home::Home;
use crate::model::{ErrorKind, UserError};
use crate::platform;

pub fn cannot_start(home: &Home, cause: impl Display) -> UserError {
    UserError::new(
        ErrorKind::Host,
        format!("cannot start the background host in {}: {cause}", home.root().display()),
        format!(
            "see that the folder is writable and the disk has room, and read {}",
            home.host_log().display()
        ),
    )
}

/// For a failure to make the files or the socket that a host needs.
pub fn cannot_prepare(home: &Home, error: &io::Error) -> UserError {
    sandboxed(home, error).unwrap_or_else(|| cannot_start(home, error))
}

pub fn cannot_connect(home: &Home, error: &io::Error) -> UserError {
    sandboxed(home, error).unwrap_or_else(|| {
        UserError::new(
            ErrorKind::Host,
            format!("cannot connect to the background host in {}: {error}", home.root().display()),
            "see that the folder belongs to you, or set TABCOUNCIL_HOME to one that does",
        )
    })
}

/// The skill tells agents to look for the message's first words.
fn sandboxed(home: &Home, error: &io::Error) -> Option<UserError> {
    platform::is_sandbox_denial(error, &socket_folder(home)).then(|| UserError::new(
        ErrorKind::Host,
        format!("a sandbox blocks access to the background host in {}: {error}", home.root().display()),
        "use tabcouncil's MCP server, or run this command outside the sandbox; an agent can ask for approval to do so",
    ))
}

/// For a host that stopped answering before it was sent anything.
pub fn not_responding(pid: Option<u32>) -> UserError {
    let pid = pid.map(|pid| format!(" (pid {pid})")).unwrap_or_default();
    UserError::new(
        ErrorKind::Host,
        format!("the background host{pid} is running but not responding"),
        "`tabcouncil host stop` ends it, and unfinished runs carry on in the next host",
    )
}

/// For a host that stopped answering when it had `request`, or the run that this waits for.
pub fn unanswered(pid: Option<u32>, request: &HostRequest) -> UserError {
    let error = not_responding(pid);
    let next = match request {
        HostRequest::Wait { run, .. } => format!("`tabcouncil wait {}` carries on with the run", run.0),
        _ if request.attach().is_some() => "`tabcouncil list` shows whether it took the request".into(),
        _ => return error,
    };
    let hint = format!("do not ask again: `tabcouncil host stop` ends the host, and then {next}");
    UserError::new(ErrorKind::Unanswered, error.message, hint)
}
