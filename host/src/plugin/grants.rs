//! Origins, and which of them the person has approved for which plugin.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::state_file::StateFile;
use crate::input::quoted;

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

impl StateFile for Grants {
    const HEADER: &str = "The origins that you approved, by plugin. Delete a line to take an approval back.";
}

impl Grants {
    pub fn allow(&self, plugin: &str, origin: &str) -> bool {
        self.origins.get(plugin).is_some_and(|origins| origins.contains(origin))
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
