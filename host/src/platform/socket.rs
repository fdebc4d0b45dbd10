//! The host's local socket: a Unix socket in a private folder, or a named pipe on Windows.

use std::io;
use std::path::{Path, PathBuf};

use interprocess::local_socket::tokio::prelude::*;
pub use interprocess::local_socket::tokio::{Listener, Stream};
use interprocess::local_socket::{GenericFilePath, ListenerOptions};
use sha2::{Digest, Sha256};

pub async fn connect(folder: &Path) -> io::Result<Stream> {
    Stream::connect(address(folder)?.to_fs_name::<GenericFilePath>()?).await
}

/// The caller must hold the host's lock, since this replaces the socket of a host that died.
pub fn listen(folder: &Path) -> io::Result<Listener> {
    let address = address(folder)?;
    #[cfg(unix)]
    let _ = std::fs::remove_file(&address);
    ListenerOptions::new().name(address.to_fs_name::<GenericFilePath>()?).create_tokio()
}

fn short_name(folder: &Path) -> String {
    hex::encode(&Sha256::digest(folder.as_os_str().as_encoded_bytes())[..12])
}

#[cfg(unix)]
fn address(folder: &Path) -> io::Result<PathBuf> {
    use std::os::unix::fs::MetadataExt;
    const LONGEST_SOCKET_PATH: usize = 100;

    let folder = folder.canonicalize()?;
    let inside = folder.join("socket");
    if inside.as_os_str().len() <= LONGEST_SOCKET_PATH {
        return Ok(inside);
    }
    // Not TMPDIR: callers that differ in it must still meet at one socket.
    let user = rustix::process::geteuid().as_raw();
    let outside = PathBuf::from(format!("/tmp/tabcouncil-{user}"));
    super::create_private_dir(&outside)?;
    let found = outside.symlink_metadata()?;
    if !found.is_dir() || found.uid() != user || found.mode() & 0o077 != 0 {
        return Err(io::Error::other(format!("{} is open to other users", outside.display())));
    }
    Ok(outside.join(short_name(&folder)))
}

#[cfg(windows)]
fn address(folder: &Path) -> io::Result<PathBuf> {
    Ok(format!(r"\\.\pipe\tabcouncil-{}", short_name(&folder.canonicalize()?)).into())
}
