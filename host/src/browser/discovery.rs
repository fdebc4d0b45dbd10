//! Which Chrome to use: the one named, one that is running with debugging on, or one that we start.

use std::path::{Path, PathBuf};
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::browser::GetVersionParams;
use tokio::time::timeout;

use super::cdp::Cdp;
use super::endpoint::{Address, Endpoint};
use super::launch::launch;
use crate::model::ChromeSettings;
use crate::platform::chrome::{is_wsl, personal_profiles};

const USUAL_PORT: u16 = 9222;
const HANDSHAKE_DEADLINE: Duration = Duration::from_secs(20);
const APPROVAL_DEADLINE: Duration = Duration::from_secs(5 * 60);
/// A handshake that takes this long is waiting for the person.
const APPROVAL_NOTICED: Duration = Duration::from_millis(300);

pub const AWAITING_APPROVAL: &str = "waiting for you to allow remote debugging in Chrome's dialog";
const WAYS_THAT_WORK: &str = "Chrome 136 and later ignore --remote-debugging-port on the default profile. Either let \
    tabcouncil start Chrome on a dedicated profile (give no --cdp, then run `tabcouncil login`), or switch on \
    chrome://inspect/#remote-debugging in your own Chrome";
const WSL_SET_UP: &str = "Under WSL, a Chrome on Windows can be reached only with networkingMode=mirrored in \
    .wslconfig, or through --cdp with a forwarded port";

/// Tells the person what we are waiting for.
pub type Say<'a> = &'a (dyn Fn(String) + Send + Sync);

/// A connected Chrome.
#[derive(Clone)]
pub struct Chrome {
    pub cdp: Cdp,
    endpoint: Endpoint,
    /// Such as `Chrome/156.0.8078.159`.
    pub product: String,
    pub headless: bool,
}

/// What a search for a running Chrome found. Searching connects to nothing, so the person is asked nothing.
pub struct Discovery {
    found: Option<(String, Endpoint)>,
    tried: Vec<String>,
}

impl Discovery {
    pub async fn search(settings: &ChromeSettings) -> Self {
        let mut search = Self { found: None, tried: Vec::new() };
        if let Some(named) = &settings.endpoint {
            let address = Address::parse(named).map(|address| with_known_path(address, settings));
            search.consider(named.clone(), address).await;
            return search;
        }
        search.consider_profile(&settings.profile).await;
        if !settings.dedicated {
            search.consider_personal(&personal_profiles(), USUAL_PORT).await;
        }
        search
    }

    async fn consider_personal(&mut self, profiles: &[PathBuf], port: u16) {
        for profile in profiles {
            self.consider_profile(profile).await;
        }
        self.consider(format!("port {port}"), Ok(Address::loopback(port))).await;
    }

    async fn consider_profile(&mut self, profile: &Path) {
        let Some(address) = Address::from_profile(profile) else { return };
        let source = format!("{} (port {})", profile.join("DevToolsActivePort").display(), address.port);
        let (path, searching) = (address.path.clone().unwrap_or_default(), self.found.is_none());
        self.consider(source.clone(), Ok(address)).await;
        // The port of a dead Chrome can pass to another one.
        let is_stale = |found: &Endpoint| !found.socket.ends_with(&path);
        if searching && self.found.take_if(|(_, found)| is_stale(found)).is_some() {
            self.tried.push(format!("{source}: left by a Chrome that has quit"));
        }
    }

    async fn consider(&mut self, source: String, address: Result<Address, String>) {
        if self.found.is_some() {
            return;
        }
        match async { address?.resolve().await }.await {
            Ok(endpoint) => self.found = Some((source, endpoint)),
            Err(why) => self.tried.push(format!("{source}: {why}")),
        }
    }

    /// Where the running Chrome was found.
    pub fn source(&self) -> Option<&str> {
        self.found.as_ref().map(|(source, _)| source.as_str())
    }

    pub fn key(&self) -> Option<&str> {
        self.found.as_ref().map(|(_, endpoint)| endpoint.key.as_str())
    }

    pub fn asks_person(&self) -> bool {
        self.found.as_ref().is_some_and(|(_, endpoint)| endpoint.asks_person)
    }

    /// Each place that was looked at, and what was wrong with it.
    pub fn tried(&self) -> String {
        self.tried.join("; ")
    }

    pub fn advice() -> String {
        if is_wsl() { format!("{WAYS_THAT_WORK}. {WSL_SET_UP}") } else { WAYS_THAT_WORK.into() }
    }

    /// Connects to the Chrome that was found, or else starts one. An error is written for the person.
    pub async fn connect(mut self, settings: &ChromeSettings, say: Say<'_>) -> Result<Chrome, String> {
        if let Some((source, endpoint)) = self.found.take() {
            match Chrome::connect(endpoint, say).await {
                Ok(chrome) => return Ok(chrome),
                Err(Unconnected::Unapproved(message)) => return Err(message),
                Err(Unconnected::Failed(why)) => self.tried.push(format!("{source}: {why}")),
            }
        }
        if settings.endpoint.is_none() {
            say("starting Chrome".into());
            let started = async {
                Chrome::connect(launch(settings).await?, say).await.map_err(|error| error.to_string())
            };
            match started.await {
                Ok(chrome) => return Ok(chrome),
                Err(why) => self.tried.push(format!("starting one: {why}")),
            }
        }
        Err(format!("cannot reach Chrome. Tried {}. {}", self.tried(), Self::advice()))
    }
}

/// A Chrome in approval mode tells its WebSocket's path only through its profile folder.
fn with_known_path(mut address: Address, settings: &ChromeSettings) -> Address {
    if address.path.is_some() {
        return address;
    }
    let personal = if settings.dedicated { Vec::new() } else { personal_profiles() };
    let profiles = std::iter::once(&settings.profile).chain(&personal);
    let known = profiles
        .filter_map(|profile| Address::from_profile(profile))
        .find(|known| known.port == address.port);
    address.path = known.and_then(|known| known.path);
    address
}

#[derive(Debug, thiserror::Error)]
enum Unconnected {
    /// The person has had their say, so nothing else is tried.
    #[error("{0}")]
    Unapproved(String),
    #[error("{0}")]
    Failed(String),
}

impl Chrome {
    pub fn key(&self) -> &str {
        &self.endpoint.key
    }

    pub fn was_approved(&self) -> bool {
        self.endpoint.asks_person
    }

    async fn connect(endpoint: Endpoint, say: Say<'_>) -> Result<Self, Unconnected> {
        let cdp = handshake(&endpoint, say).await?;
        let version = cdp.call(None, GetVersionParams::default()).await;
        let version = version.map_err(|error| Unconnected::Failed(error.to_string()))?;
        let product = version["product"].as_str().unwrap_or("Chrome").into();
        let headless = version["userAgent"].as_str().is_some_and(|agent| agent.contains("Headless"));
        Ok(Self { cdp, endpoint, product, headless })
    }
}

async fn handshake(endpoint: &Endpoint, say: Say<'_>) -> Result<Cdp, Unconnected> {
    let mut connecting = std::pin::pin!(Cdp::connect(&endpoint.socket));
    let mut result = timeout(APPROVAL_NOTICED, &mut connecting).await;
    if result.is_err() {
        if endpoint.asks_person {
            say(AWAITING_APPROVAL.into());
        }
        result =
            timeout(if endpoint.asks_person { APPROVAL_DEADLINE } else { HANDSHAKE_DEADLINE }, connecting)
                .await;
    }
    let unapproved = |what: &str| {
        Unconnected::Unapproved(format!("{what}. Run the command again, and choose Allow in Chrome's dialog"))
    };
    match result {
        Ok(Ok(cdp)) => Ok(cdp),
        Ok(Err(error)) if endpoint.asks_person && error.to_string().contains("403") => {
            Err(unapproved("the connection to Chrome was refused in its approval dialog"))
        }
        Ok(Err(error)) => {
            Err(Unconnected::Failed(format!("it did not take a DevTools connection ({error})")))
        }
        Err(_) if endpoint.asks_person => Err(unapproved("nobody answered Chrome's approval dialog")),
        Err(_) => Err(Unconnected::Failed("it did not take a DevTools connection in time".into())),
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpListener;

    use super::*;

    /// A server that gives every request this reply.
    async fn serve(reply: &'static str) -> u16 {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        tokio::spawn(async move {
            while let Ok((mut stream, _)) = listener.accept().await {
                let _ = stream.read(&mut [0; 1024]).await;
                let _ = stream.write_all(reply.as_bytes()).await;
            }
        });
        port
    }

    #[tokio::test]
    async fn a_personal_profile_comes_before_the_port_and_either_is_enough() {
        let asking = serve("HTTP/1.1 404 Not Found\r\n\r\n").await;
        let open =
            serve("HTTP/1.1 200 OK\r\n\r\n{\"webSocketDebuggerUrl\": \"ws://x/devtools/browser/b\"}").await;
        let profile = tempfile::tempdir().unwrap();
        let find = async || {
            let mut search = Discovery { found: None, tried: Vec::new() };
            search.consider_personal(&[profile.path().into()], open).await;
            search.found.map(|(_, endpoint)| (endpoint.socket, endpoint.asks_person))
        };
        assert_eq!(find().await, Some((format!("ws://127.0.0.1:{open}/devtools/browser/b"), false)));
        std::fs::write(profile.path().join("DevToolsActivePort"), format!("{asking}\n/devtools/browser/a"))
            .unwrap();
        assert_eq!(find().await, Some((format!("ws://127.0.0.1:{asking}/devtools/browser/a"), true)));
    }
}
