//! The Windows account that we run as, for keeping a named pipe to it alone.

use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr::null_mut;

use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use widestring::{U16CStr, U16CString};
use windows_sys::Win32::Foundation::{ERROR_SUCCESS, LocalFree};
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, GetSecurityInfo, SE_KERNEL_OBJECT,
};
use windows_sys::Win32::Security::{
    GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID, SECURITY_MAX_SID_SIZE, TOKEN_QUERY, TOKEN_USER,
    TokenUser,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

/// Makes the user the owner, and the only one with access. In an elevated shell the default owner is a group.
pub fn sole_access() -> io::Result<SecurityDescriptor> {
    let user = current_user()?;
    SecurityDescriptor::deserialize(&U16CString::from_str_truncate(format!("O:{user}D:P(A;;GA;;;{user})")))
}

pub fn owns(object: &impl AsHandle) -> io::Result<bool> {
    let (mut owner, mut descriptor) = (null_mut(), null_mut());
    // SAFETY: the handle is open, and the parts that are not asked for may be null.
    let status = unsafe {
        GetSecurityInfo(
            object.as_handle().as_raw_handle(),
            SE_KERNEL_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &mut owner,
            null_mut(),
            null_mut(),
            null_mut(),
            &mut descriptor,
        )
    };
    if status != ERROR_SUCCESS {
        return Err(io::Error::from_raw_os_error(status as i32));
    }
    // SAFETY: `owner` points into `descriptor`, which is ours to free and is not used again.
    let owner = unsafe {
        let text = sid_text(owner);
        LocalFree(descriptor);
        text
    };
    Ok(owner? == current_user()?)
}

/// The user's security identifier, such as `S-1-5-21-…`.
fn current_user() -> io::Result<String> {
    /// Windows writes the identifier after the record that points to it.
    #[repr(C)]
    struct Buffer(TOKEN_USER, [u8; SECURITY_MAX_SID_SIZE as usize]);

    let mut buffer = Buffer(TOKEN_USER::default(), [0; _]);
    let (mut token, mut size) = (null_mut(), size_of::<Buffer>() as u32);
    // SAFETY: the token is ours to close, and the buffer is aligned and large enough for any user.
    unsafe {
        succeeded(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let token = OwnedHandle::from_raw_handle(token);
        let target = (&raw mut buffer).cast();
        succeeded(GetTokenInformation(token.as_raw_handle(), TokenUser, target, size, &mut size))?;
        sid_text(buffer.0.User.Sid)
    }
}

/// # Safety
/// `sid` must point to a security identifier.
unsafe fn sid_text(sid: PSID) -> io::Result<String> {
    let mut wide = null_mut();
    // SAFETY: on success `wide` is a string that ends in a zero, and is ours to free.
    unsafe {
        succeeded(ConvertSidToStringSidW(sid, &mut wide))?;
        let text = U16CStr::from_ptr_str(wide).to_string_lossy();
        LocalFree(wide.cast());
        Ok(text)
    }
}

fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
