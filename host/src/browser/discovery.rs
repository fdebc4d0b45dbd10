//! Which Chrome to use: the one named, one that is running with debugging on, or one that we start.

use std::path::{Path, PathBuf};
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::browser::{CloseParams, GetVersionParams};
use tokio::time::timeout;

use super::cdp::Cdp;
use super::endpoint::{Address, Channel, Endpoint};
use super::launch::{launch, logged_address};
use super::supervisor::{self, ChromeMode};
use super::{ChosenProfile, Desktop, Profiles, dedicated_profile};
use crate::model::ChromeSettings;
use crate::platform::{self, chrome::is_wsl, chrome::personal_data_folders};

const USUAL_PORT: u16 = 9222;
/// A Chrome that is still starting takes some seconds to accept.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(20);
/// Time for the person to come back to their desk.
const APPROVAL_TIMEOUT: Duration = Duration::from_secs(5 * 60);
/// A handshake that takes this long is waiting for the person.
const APPROVAL_NOTICE_DELAY: Duration = Duration::from_millis(300);

pub const AWAITING_APPROVAL: &str = "waiting for you to allow remote debugging in Chrome's dialog";
const SET_UP_ADVICE: &str = "Chrome 136 and later ignore --remote-debugging-port on the default profile. Either let \
    tabcouncil start Chrome on a dedicated profile (give no --cdp, then run `tabcouncil login`), or switch on \
    chrome://inspect/#remote-debugging in your own Chrome";
const OWN_CHROME_SET_UP: &str = "You chose your own Chrome: open it, and turn on the switch at \
    chrome://inspect/#remote-debugging. To choose again, run `tabcouncil login`";
/// Chrome writes its cookies and its session before it exits.
const QUIT_TIMEOUT: Duration = Duration::from_secs(30);
const WSL_SET_UP: &str = "Under WSL, a Chrome on Windows can be reached only with networkingMode=mirrored in \
    .wslconfig, or through --cdp with a forwarded port";

/// Tells the person what we are waiting for.
pub type Say<'a> = &'a (dyn Fn(String) + Send + Sync);

/// A connected Chrome.
#[derive(Clone)]
pub struct Chrome {
    pub cdp: Cdp,
    pub profiles: Profiles,
    endpoint: Endpoint,
    /// Such as `Chrome/156.0.8078.159`.
    pub product: String,
    pub headless: bool,
}

/// What a search for a running Chrome found. Searching raises no approval dialog.
#[derive(Default)]
pub struct Discovery {
    found: Option<FoundChrome>,
    tried: Vec<String>,
}

struct FoundChrome {
    source: String,
    endpoint: Endpoint,
    found_at: FoundAt,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FoundAt {
    Named,
    DedicatedProfile,
    PersonalProfile,
    /// Anything may be listening there.
    UsualPort,
}

impl Discovery {
    pub async fn search(settings: &ChromeSettings) -> Self {
        let mut search = Self::default();
        if let Some(named) = &settings.endpoint {
            let address = Address::parse(named).map(|address| with_known_path(address, settings));
            search.consider(named.clone(), address, FoundAt::Named).await;
        } else if let Some(own) = ChosenProfile::of(settings).filter(|chosen| chosen.is_only_choice) {
            search.consider_personal(&[own.path.data_folder().into()], USUAL_PORT).await;
        } else {
            search.consider_dedicated(&dedicated_profile(settings)).await;
            if !settings.dedicated && settings.chosen_profile.is_none() {
                search.consider_personal(&personal_data_folders(), USUAL_PORT).await;
            }
        }
        search
    }

    async fn consider_dedicated(&mut self, profile: &Path) {
        let found_at = FoundAt::DedicatedProfile;
        if cfg!(unix) && platform::connect(&supervisor::folder(profile)).await.is_ok() {
            let source = format!("its private pipe, on {}", profile.display());
            self.found = Some(FoundChrome { source, endpoint: Endpoint::of_relay(profile), found_at });
        }
        self.consider_announced(profile, Address::from_profile(profile), found_at).await;
        if self.tried.is_empty() {
            self.consider_announced(profile, logged_address(profile), found_at).await;
        }
    }

    async fn consider_personal(&mut self, folders: &[PathBuf], port: u16) {
        for folder in folders {
            self.consider_announced(folder, Address::from_profile(folder), FoundAt::PersonalProfile).await;
        }
        self.consider(format!("port {port}"), Ok(Address::loopback(port)), FoundAt::UsualPort).await;
    }

    async fn consider_announced(&mut self, folder: &Path, address: Option<Address>, found_at: FoundAt) {
        let Some(address) = address.filter(|_| self.found.is_none()) else { return };
        let source = format!("{} (port {})", folder.join("DevToolsActivePort").display(), address.port);
        let path = address.path.clone().unwrap_or_default();
        self.consider(source.clone(), Ok(address), found_at).await;
        // The port of a dead Chrome can pass to another one.
        let is_stale = |found: &mut FoundChrome| !matches!(&found.endpoint.channel, Channel::WebSocket(url) if url.ends_with(&path));
        if self.found.take_if(is_stale).is_some() {
            self.tried.push(format!("{source}: left by a Chrome that has quit"));
        }
    }

    async fn consider(&mut self, source: String, address: Result<Address, String>, found_at: FoundAt) {
        if self.found.is_some() {
            return;
        }
        let resolved = async {
            let endpoint = address?.resolve().await?;
            endpoint.user_agent.iter().try_for_each(|agent| found_at.admit(agent)).map(|()| endpoint)
        };
        match resolved.await {
            Ok(endpoint) => self.found = Some(FoundChrome { source, endpoint, found_at }),
            Err(why) => self.tried.push(format!("{source}: {why}")),
        }
    }

    /// Where the running Chrome was found.
    pub fn source(&self) -> Option<&str> {
        self.found.as_ref().map(|found| found.source.as_str())
    }

    pub fn key(&self) -> Option<&str> {
        self.found.as_ref().map(|found| found.endpoint.key.as_str())
    }

    pub fn asks_person(&self) -> bool {
        self.found.as_ref().is_some_and(|found| found.endpoint.asks_person)
    }

    /// Whether it is a Chrome that we started.
    pub fn found_ours(&self) -> bool {
        self.found.as_ref().is_some_and(|found| found.found_at == FoundAt::DedicatedProfile)
            && !self.asks_person()
    }

    /// Whether any local user could connect to it unasked.
    pub fn has_open_port(&self) -> bool {
        let has_port = |found: &FoundChrome| matches!(found.endpoint.channel, Channel::WebSocket(_));
        self.found.as_ref().is_some_and(has_port) && !self.asks_person()
    }

    /// Each place that was looked at, and what was wrong with it.
    pub fn tried(&self) -> String {
        self.tried.join("; ")
    }

    /// What to do when the Chrome that `settings` insist on is not there. `None` if one can be started instead.
    pub fn advice(settings: &ChromeSettings) -> Option<String> {
        match settings.endpoint {
            Some(_) if is_wsl() => Some(format!("{SET_UP_ADVICE}. {WSL_SET_UP}")),
            Some(_) => Some(SET_UP_ADVICE.into()),
            None => ChosenProfile::of(settings)?.is_only_choice.then(|| OWN_CHROME_SET_UP.into()),
        }
    }

    /// Connects to the Chrome that was found. An error is written for the person.
    pub async fn connect(mut self, settings: &ChromeSettings, say: Say<'_>) -> Result<Chrome, String> {
        let chrome = self.try_found(say).await?;
        let advice = Self::advice(settings).unwrap_or_default();
        chrome.ok_or_else(|| format!("cannot reach Chrome. Tried {}. {advice}", self.tried()))
    }

    /// The same, but starts a Chrome if there is none and the settings allow that.
    pub async fn connect_or_start(
        mut self,
        settings: &ChromeSettings,
        desktop_file: &Path,
        say: Say<'_>,
    ) -> Result<Chrome, String> {
        if Self::advice(settings).is_some() {
            return self.connect(settings, say).await;
        }
        if let Some(chrome) = self.try_found(say).await? {
            return Ok(chrome);
        }
        say("starting Chrome".into());
        let started = async {
            let endpoint = launch(settings, &Desktop::find(desktop_file).await).await?;
            Chrome::connect(endpoint, FoundAt::DedicatedProfile, say).await.map_err(|error| error.to_string())
        };
        started.await.map_err(|why| match self.tried.is_empty() {
            true => format!("cannot start Chrome: {why}"),
            false => format!("cannot reach Chrome ({}), or start one: {why}", self.tried()),
        })
    }

    /// An error means that the person has had their say, so nothing else may be tried.
    async fn try_found(&mut self, say: Say<'_>) -> Result<Option<Chrome>, String> {
        let Some(FoundChrome { source, endpoint, found_at }) = self.found.take() else { return Ok(None) };
        match Chrome::connect(endpoint, found_at, say).await {
            Ok(chrome) => return Ok(Some(chrome)),
            Err(ConnectError::Unapproved(message)) => return Err(message),
            Err(ConnectError::Failed(why)) => self.tried.push(format!("{source}: {why}")),
        }
        Ok(None)
    }
}

/// A browser of the person's that is running with debugging on.
pub struct PersonalChrome {
    /// Where it was found.
    pub place: String,
    /// As for `--cdp`.
    pub address: String,
}

pub async fn running_personal_chromes() -> Vec<PersonalChrome> {
    let mut found = Vec::new();
    for folder in personal_data_folders() {
        let mut search = Discovery::default();
        search.consider_announced(&folder, Address::from_profile(&folder), FoundAt::PersonalProfile).await;
        found.extend(search.found.map(|found| (folder.display().to_string(), found.endpoint.channel)));
    }
    let personal = |(place, channel)| match channel {
        Channel::WebSocket(address) => Some(PersonalChrome { place, address }),
        Channel::Relay(_) => None,
    };
    found.into_iter().filter_map(personal).collect()
}

impl FoundAt {
    /// Electron apps, web views and Node.js speak the protocol too, and each adds its name to the user agent.
    fn admit(self, user_agent: &str) -> Result<(), String> {
        const OF_A_BROWSER: [&str; 8] =
            ["Mozilla", "AppleWebKit", "Chrome", "HeadlessChrome", "Chromium", "Safari", "Edg", "OPR"];
        let products: Vec<_> =
            user_agent.split(' ').filter_map(|word| Some(word.split_once('/')?.0)).collect();
        match products.iter().find(|product| !OF_A_BROWSER.contains(product)) {
            _ if self != Self::UsualPort => Ok(()),
            Some(product) => Err(format!("it is {product}, not a browser")),
            None if products.is_empty() || user_agent.contains("Android") => {
                Err("it is not a desktop browser".into())
            }
            None => Ok(()),
        }
    }
}

/// A Chrome in approval mode tells its WebSocket's path only through its data folder.
fn with_known_path(mut address: Address, settings: &ChromeSettings) -> Address {
    if address.path.is_some() {
        return address;
    }
    let personal = if settings.dedicated { Vec::new() } else { personal_data_folders() };
    let profiles = std::iter::once(&settings.profile).chain(&personal);
    let known = profiles
        .filter_map(|profile| Address::from_profile(profile))
        .find(|known| known.port == address.port);
    address.path = known.and_then(|known| known.path);
    address
}

#[derive(Debug, thiserror::Error)]
enum ConnectError {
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

    /// Only for a Chrome that we started on `profile`. False if it is still there.
    pub async fn quit(&self, profile: &Path) -> bool {
        self.cdp.send_and_forget(None, CloseParams::default());
        let gone = async {
            self.cdp.closed().await;
            ChromeMode::Work.ended(profile).await;
            // With a port there is no supervisor, and only Chrome's own lock shows that it has let go of the profile.
            let is_locked = || {
                ["SingletonLock", "lockfile"].iter().any(|name| profile.join(name).symlink_metadata().is_ok())
            };
            while matches!(self.endpoint.channel, Channel::WebSocket(_)) && is_locked() {
                tokio::time::sleep(supervisor::POLL_INTERVAL).await;
            }
        };
        timeout(QUIT_TIMEOUT, gone).await.is_ok()
    }

    async fn connect(endpoint: Endpoint, found_at: FoundAt, say: Say<'_>) -> Result<Self, ConnectError> {
        let cdp = handshake(&endpoint, say).await?;
        let version = cdp.call(None, GetVersionParams::default()).await;
        let version = version.map_err(|error| ConnectError::Failed(error.to_string()))?;
        let product = version["product"].as_str().unwrap_or("Chrome").into();
        let user_agent = version["userAgent"].as_str().unwrap_or_default();
        found_at.admit(user_agent).map_err(ConnectError::Failed)?;
        Ok(Self {
            cdp,
            profiles: Profiles::default(),
            endpoint,
            product,
            headless: user_agent.contains("Headless"),
        })
    }
}

async fn handshake(endpoint: &Endpoint, say: Say<'_>) -> Result<Cdp, ConnectError> {
    let mut connecting = std::pin::pin!(endpoint.connect());
    let mut result = timeout(APPROVAL_NOTICE_DELAY, &mut connecting).await;
    if result.is_err() {
        if endpoint.asks_person {
            say(AWAITING_APPROVAL.into());
        }
        result = timeout(if endpoint.asks_person { APPROVAL_TIMEOUT } else { HANDSHAKE_TIMEOUT }, connecting)
            .await;
    }
    let unapproved = |what: &str| {
        ConnectError::Unapproved(format!(
            "{what}. Run the command again, and choose Allow in Chrome's dialog"
        ))
    };
    match result {
        Ok(Ok(cdp)) => Ok(cdp),
        Ok(Err(error)) if endpoint.asks_person && error.contains("403") => {
            Err(unapproved("the connection to Chrome was refused in its approval dialog"))
        }
        Ok(Err(error)) => {
            Err(ConnectError::Failed(format!("it did not take a DevTools connection ({error})")))
        }
        Err(_) if endpoint.asks_person => Err(unapproved("nobody answered Chrome's approval dialog")),
        Err(_) => Err(ConnectError::Failed("it did not take a DevTools connection in time".into())),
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
        let asking = serve("HTTP/1.1 404 Not FoundChrome\r\n\r\n").await;
        let open =
            serve("HTTP/1.1 200 OK\r\n\r\n{\"webSocketDebuggerUrl\": \"ws://x/devtools/browser/b\"}").await;
        let profile = tempfile::tempdir().unwrap();
        let find = async || {
            let mut search = Discovery::default();
            search.consider_personal(&[profile.path().into()], open).await;
            search.found.map(|FoundChrome { endpoint, .. }| (endpoint.channel, endpoint.asks_person))
        };
        let socket = |port, id| Channel::WebSocket(format!("ws://127.0.0.1:{port}/devtools/browser/{id}"));
        assert_eq!(find().await, Some((socket(open, "b"), false)));
        std::fs::write(profile.path().join("DevToolsActivePort"), format!("{asking}\n/devtools/browser/a"))
            .unwrap();
        assert_eq!(find().await, Some((socket(asking, "a"), true)));
    }

    #[tokio::test]
    async fn an_app_on_the_usual_port_is_not_taken_for_a_browser() {
        let editor = serve(
            "HTTP/1.1 200 OK\r\n\r\n{\"User-Agent\": \"Mozilla/5.0 (X11) AppleWebKit/537.36 Code/1.99 Chrome/132.0 \
             Electron/34.3 Safari/537.36\", \"webSocketDebuggerUrl\": \"ws://x/devtools/browser/b\"}",
        );
        let mut search = Discovery::default();
        search.consider_personal(&[], editor.await).await;
        assert!(
            search.found.is_none() && search.tried().ends_with("it is Code, not a browser"),
            "{}",
            search.tried()
        );

        let edge = "Mozilla/5.0 (Windows NT 10.0) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/144.0 Safari/537.36 Edg/144.0";
        assert_eq!(FoundAt::UsualPort.admit(edge), Ok(()));
        assert!(FoundAt::UsualPort.admit("").is_err());
        assert!(FoundAt::UsualPort.admit("Mozilla/5.0 (Linux; Android 15; wv) Chrome/144.0").is_err());
        assert_eq!(FoundAt::Named.admit("Electron/34.3"), Ok(()));
    }
}
