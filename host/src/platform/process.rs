//! Processes: starting one that outlives its caller, and facts about our own.

use std::process::Command;
use std::time::Duration;

/// Puts the child out of reach of the caller's terminal and process group.
#[cfg(unix)]
pub fn detach(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: `setsid` is async-signal-safe, and the closure does nothing else.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}

#[cfg(windows)]
pub fn detach(command: &mut Command) {
    use std::os::windows::process::CommandExt;
    const DETACHED_PROCESS: u32 = 0x0000_0008;
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x0000_0200;
    command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP);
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

/// Windows counts a thread's time too coarsely, so the time that has passed stands in for it.
#[cfg(windows)]
pub fn thread_time() -> Duration {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed()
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
