//! The host's local socket: a Unix socket in a private folder, or a named pipe on Windows.

use std::io;
use std::path::{Path, PathBuf};

use interprocess::local_socket::tokio::prelude::*;
pub use interprocess::local_socket::tokio::{Listener, Stream};
use interprocess::local_socket::{GenericFilePath, ListenerOptions};
use sha2::{Digest, Sha256};

pub async fn connect(folder: &Path) -> io::Result<Stream> {
    let stream = Stream::connect(address(folder)?.to_fs_name::<GenericFilePath>()?).await?;
    // Any user can make a pipe of any name, and would then be sent the prompts.
    #[cfg(windows)]
    {
        let Stream::NamedPipe(pipe) = &stream;
        if !super::windows_user::owns(pipe)? {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "another user owns its pipe"));
        }
    }
    Ok(stream)
}

/// The caller must hold the host's lock, since this replaces the socket of a host that died.
pub fn listen(folder: &Path) -> io::Result<Listener> {
    let address = address(folder)?;
    #[cfg(unix)]
    let _ = std::fs::remove_file(&address);
    let options = ListenerOptions::new().name(address.to_fs_name::<GenericFilePath>()?);
    // By default, everyone may read from a pipe.
    #[cfg(windows)]
    let options = interprocess::os::windows::local_socket::ListenerOptionsExt::security_descriptor(
        options,
        super::windows_user::sole_access()?,
    );
    options.create_tokio()
}

/// The process that listens at the other end. The system knows it even if that process is frozen.
#[cfg(unix)]
pub fn peer_process(Stream::UdSocket(stream): &Stream) -> Option<u32> {
    // It is 0 for a process that our namespace cannot see.
    stream.inner().peer_cred().ok()?.pid()?.try_into().ok().filter(|pid| *pid != 0)
}

#[cfg(windows)]
pub fn peer_process(Stream::NamedPipe(pipe): &Stream) -> Option<u32> {
    pipe.inner().server_process_id().ok()
}

fn short_name(folder: &Path) -> String {
    hex::encode(&Sha256::digest(folder.as_os_str().as_encoded_bytes())[..12])
}

#[cfg(unix)]
fn address(folder: &Path) -> io::Result<PathBuf> {
    use std::os::unix::fs::MetadataExt;
    const LONGEST_SOCKET_PATH: usize = 100;

    let folder = dunce::canonicalize(folder)?;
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
        let message = format!("{} is open to other users", outside.display());
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
    }
    Ok(outside.join(short_name(&folder)))
}

#[cfg(windows)]
fn address(folder: &Path) -> io::Result<PathBuf> {
    Ok(format!(r"\\.\pipe\tabcouncil-{}", short_name(&dunce::canonicalize(folder)?)).into())
}
