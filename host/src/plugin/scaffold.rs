//! Writes the crate for a new plugin, with a copy of the SDK, so that it builds anywhere.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Kind, check_name, embedded, origin_of};
use crate::model::UserError;

const EXAMPLE_URL: &str = "https://chat.example.com/";

/// Returns where, inside `folder`, a release build puts the component.
pub fn scaffold(folder: &Path, name: &str, kind: Kind, url: Option<&str>) -> Result<PathBuf, UserError> {
    check_name(name).map_err(|reason| UserError::usage(reason, "choose another name"))?;
    let url = url.unwrap_or(EXAMPLE_URL);
    origin_of(url).map_err(|reason| UserError::usage(reason, "give the address of a new, empty chat"))?;
    if folder.exists() && !fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none()) {
        let message = format!("{} already exists", folder.display());
        return Err(UserError::usage(message, "choose another name, or give an empty folder with --dir"));
    }
    // Cargo refuses some names that suit a plugin, such as one that starts with a digit.
    let is_plain = name.is_ascii() && name.starts_with(char::is_alphabetic) && name != "test";
    let package = if is_plain { name } else { "plugin" };
    let fill = |template: &str| {
        template
            .replace("{{package}}", package)
            .replace("{{name}}", name)
            .replace("{{version}}", env!("CARGO_PKG_VERSION"))
            .replace("{{rust}}", env!("CARGO_PKG_RUST_VERSION"))
            .replace("\"{{url}}\"", &format!("{url:?}"))
    };
    let source = match kind {
        Kind::Provider => include_str!("templates/provider.rs.in"),
        Kind::Role => include_str!("templates/role.rs.in"),
    };
    write(&folder.join("Cargo.toml"), &fill(include_str!("templates/Cargo.toml.in")))?;
    write(&folder.join("src/lib.rs"), &fill(source))?;
    write(&folder.join(".gitignore"), "/target\n")?;
    for (path, text) in embedded::SDK {
        write(&folder.join("vendor").join(path), text)?;
    }
    Ok(format!("target/wasm32-wasip2/release/{}.wasm", package.replace('-', "_")).into())
}

fn write(path: &Path, text: &str) -> Result<(), UserError> {
    path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text)).map_err(|error| {
        UserError::input(
            format!("cannot write {}: {error}", path.display()),
            "choose another folder with --dir",
        )
    })
}
