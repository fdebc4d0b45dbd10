//! Origins, and which of them the person has approved for which plugin.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::one_line;
use crate::input::quoted;
use crate::model::UserError;
use crate::platform;
use crate::platform::write_whole;

const HEADER: &str = "# The origins that you approved, by plugin. Delete a line to take an approval back.\n";

/// The origin of an `http` or `https` address, spelled as a browser does.
pub fn origin_of(address: &str) -> Result<String, String> {
    let refuse = |why: &str| format!("the address {} {why}", quoted(address));
    let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| refuse("must be a whole URL that starts with https:// or http://"))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(refuse("must not hold a user name or a password"));
    }
    if url.host_str().is_some_and(|host| host.contains('*')) {
        return Err(refuse("must name one host, without *"));
    }
    Ok(url.origin().ascii_serialization())
}

pub fn is_loopback(origin: &str) -> bool {
    Url::parse(origin).is_ok_and(|url| match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    })
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grants {
    #[serde(default)]
    pub origins: BTreeMap<String, BTreeSet<String>>,
}

impl Grants {
    pub fn read(path: &Path) -> Result<Self, String> {
        match std::fs::read_to_string(path) {
            Ok(text) => toml::from_str(&text).map_err(|error| one_line(error.message(), 200)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(error.to_string()),
        }
    }

    pub fn allow(&self, plugin: &str, origin: &str) -> bool {
        self.origins.get(plugin).is_some_and(|origins| origins.contains(origin))
    }

    /// Changes the file under a lock, so that two commands lose neither's change.
    pub fn update<T>(path: &Path, change: impl FnOnce(&mut Self) -> T) -> Result<T, UserError> {
        let update = || -> Result<T, Box<dyn std::error::Error>> {
            let _lock = platform::lock_file(&path.with_extension("lock"))?;
            let mut grants = Self::read(path)?;
            let result = change(&mut grants);
            write_whole(path, format!("{HEADER}{}", toml::to_string(&grants)?).as_bytes())?;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_has_one_spelling() {
        assert_eq!(origin_of("HTTPS://Chat.Example:443/a?b#c").unwrap(), "https://chat.example");
        assert_eq!(origin_of("https://bücher.example").unwrap(), "https://xn--bcher-kva.example");
        for bad in ["chat.example", "javascript:1", "https://a.example@b.example", "https://*.example", ""] {
            assert!(origin_of(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn only_this_machine_is_loopback() {
        for own in ["http://localhost:8080", "http://127.0.0.1:1", "http://[::1]"] {
            assert!(is_loopback(own), "{own}");
        }
        for other in ["http://localhost.example", "http://127.0.0.1.example", "http://192.0.2.1"] {
            assert!(!is_loopback(other), "{other}");
        }
    }
}
