//! A child process that is ended together with whatever it started.

use std::io;

use tokio::process::{Child, Command};

/// Dropping it kills the child's process group. Windows has none, and only the child is killed.
pub struct Group(#[cfg_attr(windows, allow(dead_code))] Option<u32>);

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        #[cfg(unix)]
        command.process_group(0);
        let child = command.kill_on_drop(true).spawn()?;
        let group = Self(child.id());
        Ok((child, group))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(group) = self.0.and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?)) {
            // It fails if all of them have already ended.
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
    }
}
