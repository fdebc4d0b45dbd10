//! A TOML file in the home folder that commands change: the grants, or the record of what was installed.

use std::io::ErrorKind;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::one_line;
use crate::model::UserError;
use crate::platform::{lock_file, write_whole};

pub trait StateFile: Default + Serialize + DeserializeOwned {
    /// The comment on its first line.
    const HEADER: &str;

    fn read(path: &Path) -> Result<Self, String> {
        match std::fs::read_to_string(path) {
            Ok(text) => toml::from_str(&text).map_err(|error| one_line(error.message(), 200)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(error.to_string()),
        }
    }

    /// Changes the file under a lock, so that two commands lose neither's change.
    fn update<T>(path: &Path, change: impl FnOnce(&mut Self) -> T) -> Result<T, UserError> {
        let update = || -> Result<T, Box<dyn std::error::Error>> {
            let _lock = lock_file(&path.with_extension("lock"))?;
            let mut state = Self::read(path)?;
            let result = change(&mut state);
            write_whole(path, format!("# {}\n{}", Self::HEADER, toml::to_string(&state)?).as_bytes())?;
            Ok(result)
        };
        update().map_err(|error| {
            UserError::plugin(
                format!("cannot change {}: {error}", path.display()),
                "mend or delete that file",
            )
        })
    }
}
