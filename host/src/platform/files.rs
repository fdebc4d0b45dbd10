//! Files and folders: private ones, locks, and why access was refused.
//!
//! On Windows a new file or folder takes the rights of the folder that it is in, which in a user's profile are private.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

/// Makes a folder, and any missing parents, that only the user can open.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    builder.recursive(true);
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.create(path)
}

/// Options under which a new file can be read only by the user.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Writes a file that only the user can read, even if others could read the one that it replaces.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = private_file().write(true).truncate(true).open(path)?;
    #[cfg(unix)]
    if file.metadata()?.is_file() {
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    }
    io::Write::write_all(&mut file, bytes)
}

/// Makes `link` lead to `target`. Windows allows that only in Developer Mode, or to an administrator.
pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    match link.with_file_name(target).is_dir() {
        true => std::os::windows::fs::symlink_dir(target, link),
        false => std::os::windows::fs::symlink_file(target, link),
    }
}

/// Writes a file so that no reader sees half of it.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    create_private_dir(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    io::Write::write_all(&mut file, bytes)?;
    // Not `persist`, which on Windows fails while the host is reading the old file.
    let (_, written) = file.keep()?;
    std::fs::rename(&written, path).inspect_err(|_| drop(std::fs::remove_file(&written)))
}

/// Waits for a lock that lasts as long as the file is open. Windows cannot lock a file that is open only for append.
pub fn lock_file(path: &Path) -> io::Result<File> {
    let file = private_file().write(true).open(path)?;
    file.lock()?;
    Ok(file)
}

/// Whether `error`, met in `folder`, comes from a sandbox and not from the folder's own permissions.
#[cfg(unix)]
pub fn is_sandbox_denial(error: &io::Error, folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    use rustix::io::Errno;

    let is_open_to_us = |found: std::fs::Metadata| {
        found.uid() == rustix::process::geteuid().as_raw() && found.mode() & 0o700 == 0o700
    };
    match Errno::from_io_error(error) {
        // From seccomp or Seatbelt, and from a read-only mount.
        Some(Errno::PERM | Errno::ROFS) => true,
        // Landlock gives the same error as permissions do.
        Some(Errno::ACCESS) => {
            folder.ancestors().find_map(|path| path.metadata().ok()).is_some_and(is_open_to_us)
        }
        _ => false,
    }
}

/// A sandbox runs commands with a restricted token or as another user, to whom the home folder is closed.
#[cfg(windows)]
pub fn is_sandbox_denial(error: &io::Error, _folder: &Path) -> bool {
    error.raw_os_error() == Some(windows_sys::Win32::Foundation::ERROR_ACCESS_DENIED as i32)
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use rustix::io::Errno;

    use super::*;

    #[test]
    fn a_sandbox_is_told_from_permissions_and_a_full_disk() {
        let home = tempfile::tempdir().unwrap();
        let blames_sandbox = |errno: Errno| is_sandbox_denial(&errno.into(), &home.path().join("host"));
        assert_eq!([Errno::PERM, Errno::ROFS, Errno::ACCESS].map(blames_sandbox), [true; 3]);
        assert!(!blames_sandbox(Errno::NOSPC));
        std::fs::set_permissions(home.path(), PermissionsExt::from_mode(0o500)).unwrap();
        assert!(!blames_sandbox(Errno::ACCESS));
    }
}

/// An environment variable as a path; an empty one counts as unset.
pub fn path_from_env(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
