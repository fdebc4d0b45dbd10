//! All that differs between Linux, macOS, Windows and WSL.

pub mod chrome;
mod files;
mod group;
mod process;
mod socket;
mod terminal;
#[cfg(windows)]
mod windows_user;

pub use files::{
    create_private_dir, is_sandbox_denial, lock_file, path_from_env, private_file, symlink, write_private,
    write_whole,
};
pub use group::Group;
pub use process::{
    detach, is_root, kill, lower_thread_priority, return_free_memory, shell, spawn_detached,
    stop_inheriting_descriptors, thread_time,
};
pub use socket::{Listener, Stream, connect, listen, peer_process};
pub use terminal::{HiddenTyping, asked_to_end, is_in_foreground, line_typed_ahead};
