//! All that differs between Linux, macOS, Windows and WSL.

pub mod chrome;
mod group;
mod process;
mod socket;

use std::io;
use std::path::Path;

pub use group::Group;
pub use process::{
    detach, is_root, lower_thread_priority, return_free_memory, stop_inheriting_descriptors, thread_time,
};
pub use socket::{Listener, Stream, connect, listen};

/// Makes a folder, and any missing parents, that only the user can open.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    builder.recursive(true);
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.create(path)
}

/// Options under which a new file can be read only by the user.
pub fn private_file() -> std::fs::OpenOptions {
    let mut options = std::fs::OpenOptions::new();
    options.create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}
