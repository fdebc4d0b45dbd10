//! From an address or a profile folder to a live Chrome. No proxy is ever used.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::timeout;
use url::Url;

use super::cdp::Cdp;
use super::supervisor;
use super::transport::{read_messages, write_messages};
use crate::platform;

const LOOPBACKS: [&str; 2] = ["127.0.0.1", "[::1]"];
const BROWSER_PATH: &str = "/devtools/browser";
/// Enough for a Chrome on another machine, or on one that is under load.
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);
const LONGEST_REPLY: u64 = 64 * 1024;

/// Where Chrome may be listening.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    host: String,
    pub port: u16,
    /// The path of the WebSocket, where the source of the address gave it.
    pub path: Option<String>,
}

/// An address at which something answered.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub channel: Channel,
    /// The same for every way of naming one Chrome.
    pub key: String,
    /// Chrome's own remote-debugging switch serves no HTTP, and asks the person about each connection.
    pub asks_person: bool,
    /// Where it has told that without a connection.
    pub user_agent: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Channel {
    WebSocket(String),
    /// The folder of the socket to which a supervisor relays Chrome's pipe.
    Relay(PathBuf),
}

impl Endpoint {
    pub fn of_relay(profile: &Path) -> Self {
        let (channel, key) = (Channel::Relay(supervisor::folder(profile)), profile.display().to_string());
        Self { channel, key, asks_person: false, user_agent: None }
    }

    pub async fn connect(&self) -> Result<Cdp, String> {
        match &self.channel {
            Channel::WebSocket(url) => Cdp::connect(url).await.map_err(|error| error.to_string()),
            Channel::Relay(folder) => {
                let stream = platform::connect(folder).await.map_err(|error| error.to_string())?;
                let (reader, writer) = tokio::io::split(stream);
                Ok(Cdp::over_stream(read_messages(reader), write_messages(writer)))
            }
        }
    }
}

impl Address {
    pub fn loopback(port: u16) -> Self {
        Self { host: LOOPBACKS[0].into(), port, path: None }
    }

    /// Takes a port, `host:port`, or an `http` or `ws` address.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if let Ok(port) = text.parse() {
            return Ok(Self::loopback(port));
        }
        let full = if text.contains("://") { text.into() } else { format!("http://{text}") };
        let url = Url::parse(&full).map_err(|error| format!("it is not an address ({error})"))?;
        let (Some(host), Some(port), "http" | "ws") =
            (url.host_str(), url.port_or_known_default(), url.scheme())
        else {
            return Err("it must start with http:// or ws://".into());
        };
        let path = &url[url::Position::BeforePath..];
        let path = (url.scheme() == "ws" && path != "/").then(|| path.into());
        Ok(Self { host: host.into(), port, path })
    }

    /// What a Chrome with debugging on leaves in its profile folder. The file outlives that Chrome.
    pub fn from_profile(profile: &Path) -> Option<Self> {
        let text = std::fs::read_to_string(profile.join("DevToolsActivePort")).ok()?;
        let mut lines = text.lines().map(str::trim);
        let port = lines.next()?.parse().ok()?;
        let path = lines.next().filter(|path| path.starts_with('/'))?;
        Some(Self { path: Some(path.into()), ..Self::loopback(port) })
    }

    fn is_loopback(&self) -> bool {
        self.host == "localhost" || LOOPBACKS.contains(&self.host.as_str())
    }

    /// Checks that Chrome is there, without making it ask the person anything.
    pub async fn resolve(&self) -> Result<Endpoint, String> {
        let (host, stream) = self.reach().await?;
        let version = timeout(PROBE_TIMEOUT, get_version(stream, &host, self.port)).await;
        let version = version.map_err(|_| "it does not answer")?.map_err(|_| "it is not Chrome")?;
        let path = match (&version, &self.path) {
            (Version::Socket { path, .. }, _) | (Version::Hidden, Some(path)) => path,
            (Version::Hidden, None) => BROWSER_PATH,
            (Version::Other(_), Some(path)) => path,
            (Version::Other(status), None) => return Err(format!("it is not Chrome (HTTP {status})")),
        };
        let machine = if self.is_loopback() { "localhost" } else { &self.host };
        Ok(Endpoint {
            channel: Channel::WebSocket(format!("ws://{host}:{}{path}", self.port)),
            key: format!("{machine}:{}", self.port),
            asks_person: matches!(version, Version::Hidden),
            user_agent: if let Version::Socket { user_agent, .. } = version { user_agent } else { None },
        })
    }

    /// Chrome listens on only one of the two loopbacks, and refuses a `Host` that is a name.
    async fn reach(&self) -> Result<(String, TcpStream), String> {
        let others = LOOPBACKS.into_iter().filter(|other| self.is_loopback() && *other != self.host);
        for host in std::iter::once(self.host.as_str()).chain(others) {
            let connecting = TcpStream::connect(format!("{host}:{}", self.port));
            let Ok(Ok(stream)) = timeout(PROBE_TIMEOUT, connecting).await else { continue };
            match stream.peer_addr().map(|peer| peer.ip()) {
                Ok(ip) if ip.is_ipv6() => return Ok((format!("[{ip}]"), stream)),
                Ok(ip) => return Ok((ip.to_string(), stream)),
                Err(_) => {}
            }
        }
        Err("nothing is listening".into())
    }
}

enum Version {
    Socket { path: String, user_agent: Option<String> },
    Hidden,
    Other(u16),
}

/// Written out because an HTTP client would obey `HTTP_PROXY`, and this is the only request that we make.
async fn get_version(mut stream: TcpStream, host: &str, port: u16) -> anyhow::Result<Version> {
    let request = format!("GET /json/version HTTP/1.1\r\nHost: {host}:{port}\r\nConnection: close\r\n\r\n");
    stream.write_all(request.as_bytes()).await?;
    let mut reply = BufReader::new(stream.take(LONGEST_REPLY));
    let mut line = String::new();
    reply.read_line(&mut line).await?;
    match line.split(' ').nth(1).unwrap_or("").trim().parse()? {
        200 => {}
        404 => return Ok(Version::Hidden),
        status => return Ok(Version::Other(status)),
    }
    // Chrome keeps the connection open, so read only as far as the address.
    let mut text = Vec::new();
    let socket = regex_lite::Regex::new(r#""webSocketDebuggerUrl"\s*:\s*"ws://[^/"]*(/[^"]*)""#)?;
    let agent = regex_lite::Regex::new(r#""User-Agent"\s*:\s*"([^"]*)""#)?;
    while reply.read_until(b'"', &mut text).await? > 0 {
        let text = String::from_utf8_lossy(&text);
        if let Some(found) = socket.captures(&text) {
            let user_agent = agent.captures(&text).map(|found| found[1].into());
            return Ok(Version::Socket { path: found[1].into(), user_agent });
        }
    }
    Ok(Version::Other(200))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_writing_an_address_is_understood() {
        for text in ["9333", "127.0.0.1:9333", " http://127.0.0.1:9333/json/version", "ws://127.0.0.1:9333"] {
            assert_eq!(Address::parse(text), Ok(Address::loopback(9333)), "{text}");
        }
        let socket = Address::parse("ws://[::1]:9333/devtools/browser/ab?token=1").unwrap();
        assert!(socket.is_loopback());
        assert_eq!(socket.path.as_deref(), Some("/devtools/browser/ab?token=1"));
        assert!(Address::parse("wss://example.test").unwrap_err().contains("ws://"));
    }

    #[test]
    fn a_half_written_port_file_is_no_address() {
        let profile = tempfile::tempdir().unwrap();
        let file = profile.path().join("DevToolsActivePort");
        std::fs::write(&file, "93").unwrap();
        assert_eq!(Address::from_profile(profile.path()), None);
        std::fs::write(&file, "9333\r\n/devtools/browser/ab").unwrap();
        assert_eq!(Address::from_profile(profile.path()).map(|address| address.port), Some(9333));
    }
}
