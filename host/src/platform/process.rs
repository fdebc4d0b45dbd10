//! Processes: starting one that outlives its caller, and facts about our own.

use std::io;
use std::process::{Child, Command};
use std::time::Duration;

#[cfg(windows)]
use windows_sys::Win32::System::Threading;

#[cfg(windows)]
const DETACHED: u32 = Threading::DETACHED_PROCESS | Threading::CREATE_NEW_PROCESS_GROUP;

/// Puts the child out of reach of the caller's terminal and process group.
#[cfg(unix)]
pub fn detach(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: `setsid` is async-signal-safe, and the closure does nothing else.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}

/// Puts the child out of reach of the caller's console, and keeps the caller's pipes from it.
#[cfg(windows)]
pub fn detach(command: &mut Command) {
    use std::io::{stderr, stdin, stdout};
    use std::os::windows::io::AsRawHandle;
    use std::os::windows::process::CommandExt;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    // A child gets every inheritable handle, whatever its own streams are. `Stdio::inherit` makes its own copy.
    for handle in [stdin().as_raw_handle(), stdout().as_raw_handle(), stderr().as_raw_handle()] {
        // SAFETY: it changes only a flag, and fails harmlessly on a stream that we do not have.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(DETACHED);
}

/// Starts a child that outlives whatever ends its caller. On Windows it also leaves the caller's job, if that allows it.
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    #[cfg(windows)]
    {
        use std::os::windows::process::CommandExt;
        detach(command);
        match command.creation_flags(DETACHED | Threading::CREATE_BREAKAWAY_FROM_JOB).spawn() {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {}
            started => return started,
        }
    }
    detach(command);
    command.spawn()
}

/// The system's shell, set to run `line`.
#[cfg(unix)]
pub fn shell(line: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", line]);
    shell
}

/// `cmd` does not read the usual escaping of arguments. With `/S` it removes just the outer quotes.
#[cfg(windows)]
pub fn shell(line: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = Command::new("cmd");
    shell.args(["/D", "/S", "/C"]).raw_arg(format!("\"{line}\""));
    shell
}

/// Ends a process at once, even one that is suspended.
#[cfg(unix)]
pub fn kill(pid: u32) -> io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process};
    let pid = pid.try_into().ok().and_then(Pid::from_raw).ok_or(io::ErrorKind::InvalidInput)?;
    Ok(kill_process(pid, Signal::KILL)?)
}

#[cfg(windows)]
pub fn kill(pid: u32) -> io::Result<()> {
    use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};

    use windows_sys::Win32::System::Threading::{OpenProcess, PROCESS_TERMINATE, TerminateProcess};

    // SAFETY: it returns null or a handle that is ours to close.
    let process = unsafe { HandleOrNull::from_raw_handle(OpenProcess(PROCESS_TERMINATE, 0, pid)) };
    let process = OwnedHandle::try_from(process).map_err(|_| io::Error::last_os_error())?;
    // SAFETY: the handle is open.
    match unsafe { TerminateProcess(process.as_raw_handle(), 1) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Keeps pipes that a shell handed to us out of our children, or the shell would wait for them to end.
/// Call it before any thread starts.
pub fn stop_inheriting_descriptors() {
    #[cfg(unix)]
    for entry in std::fs::read_dir("/dev/fd").into_iter().flatten().flatten() {
        if let Ok(number @ 3..) = entry.file_name().to_string_lossy().parse() {
            // SAFETY: it was just listed as open, and no other thread can have closed it.
            let descriptor = unsafe { std::os::fd::BorrowedFd::borrow_raw(number) };
            let _ = rustix::io::fcntl_setfd(descriptor, rustix::io::FdFlags::CLOEXEC);
        }
    }
}

#[cfg(unix)]
pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

#[cfg(windows)]
pub fn is_root() -> bool {
    false
}

/// A clock that runs only while this thread has a CPU.
#[cfg(unix)]
pub fn thread_time() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Windows adds to it in steps of about 16 ms, which is fine beside limits of seconds.
#[cfg(windows)]
pub fn thread_time() -> Duration {
    use windows_sys::Win32::Foundation::FILETIME;
    use windows_sys::Win32::System::Threading::{GetCurrentThread, GetThreadTimes};

    let [mut created, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: each pointer is to a live FILETIME, and the current thread's handle is always valid.
    unsafe { GetThreadTimes(GetCurrentThread(), &mut created, &mut ended, &mut kernel, &mut user) };
    let ticks = |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Duration::from_nanos((ticks(kernel) + ticks(user)) * 100)
}

/// Only Linux gives each thread a priority of this kind.
pub fn lower_thread_priority() {
    #[cfg(target_os = "linux")]
    rustix::process::nice(19).ok();
}

/// glibc keeps what was freed for reuse, which in a host that then idles is only waste.
pub fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: this is its signature in glibc, and it takes the allocator's own locks.
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
