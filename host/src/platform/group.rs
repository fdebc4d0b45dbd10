//! A child process that is ended together with whatever it started.

use std::io;

use tokio::process::{Child, Command};

/// Dropping it kills the child's process group.
#[cfg(unix)]
pub struct Group(Option<rustix::process::Pid>);

#[cfg(unix)]
impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let child = command.process_group(0).kill_on_drop(true).spawn()?;
        let group = Self(child.id().and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?)));
        Ok((child, group))
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        if let Some(group) = self.0 {
            // It fails if all of them have already ended.
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
    }
}

/// Dropping it ends the child's job.
#[cfg(windows)]
pub struct Group(std::os::windows::io::OwnedHandle);

#[cfg(windows)]
impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        use std::os::windows::io::{AsRawHandle, HandleOrNull};
        use std::ptr::null;

        use windows_sys::Win32::System::JobObjects::{AssignProcessToJobObject, CreateJobObjectW};

        // SAFETY: it returns null or a handle that is ours to close.
        let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
        let group = Self(job.try_into().map_err(|_| io::Error::last_os_error())?);
        let child = command.kill_on_drop(true).spawn()?;
        if let Some(process) = child.raw_handle() {
            // SAFETY: both handles are open. It fails if the child has already ended.
            unsafe { AssignProcessToJobObject(group.0.as_raw_handle(), process) };
        }
        Ok((child, group))
    }
}

#[cfg(windows)]
impl Drop for Group {
    fn drop(&mut self) {
        use std::os::windows::io::AsRawHandle;
        // SAFETY: the handle is open.
        unsafe { windows_sys::Win32::System::JobObjects::TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}
