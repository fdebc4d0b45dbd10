//! Fetches a plugin file from an address that the person gave. This is all that tabcouncil ever downloads.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, LOCATION};
use reqwest::{Client, Response, StatusCode, redirect};
use url::Url;

use super::folder::Format;
use super::grants::is_loopback;
use super::one_line;
use crate::clock::{format_millis, millis};
use crate::input::quoted;
use crate::model::UserError;
use crate::model::limits::{MIB, PLUGIN_FILE_BYTES};

const MOST_REDIRECTS: usize = 10;
/// A server that is silent for this long will not answer, and the person need not sit out the whole time limit.
const LONGEST_SILENCE: Duration = Duration::from_secs(20);
const WASM_MAGIC: &[u8] = b"\0asm";
const GIVE_A_FILE: &str = "give the address of a .wasm, .toml or .md file itself";

pub struct Download {
    /// As the person gave it, before any redirect.
    pub url: Url,
    /// Tells the format, and names the provider that a `.toml` is for.
    pub file_name: String,
    pub bytes: Arc<[u8]>,
}

/// Nothing is fetched yet.
pub fn parse_address(text: &str) -> Result<Url, UserError> {
    let mut url = Url::parse(text.trim().trim_matches(['<', '>']))
        .map_err(|error| UserError::usage(format!("{} is no address: {error}", quoted(text)), GIVE_A_FILE))?;
    url.set_fragment(None);
    check_address(&url).map(|()| url)
}

pub async fn download(url: &Url, timeout: Duration) -> Result<Download, UserError> {
    tokio::time::timeout(timeout, fetch(url)).await.unwrap_or_else(|_| {
        let reason = format!("it took over {}", format_millis(millis(timeout)));
        Err(not_fetched(url, &reason, "try again, or give a longer --timeout"))
    })
}

async fn fetch(url: &Url) -> Result<Download, UserError> {
    let mut response = follow_redirects(url).await?;
    if response.status() != StatusCode::OK {
        let hint = "check the address; save a file that needs a sign-in from your browser, and add that";
        return Err(not_fetched(url, &format!("the server answered {}", response.status()), hint));
    }
    let too_large = || {
        let message = format!("{url} is over the limit of {} MiB for a plugin", PLUGIN_FILE_BYTES / MIB);
        UserError::limit(message, format!("{GIVE_A_FILE}; nothing was installed"))
    };
    if response.content_length().is_some_and(|length| length > PLUGIN_FILE_BYTES as u64) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| transfer_failed(url, &error))? {
        if bytes.len() + chunk.len() > PLUGIN_FILE_BYTES {
            return Err(too_large());
        }
        bytes.extend_from_slice(&chunk);
    }
    let file_name = match bytes.starts_with(WASM_MAGIC) {
        // A component declares its own name.
        true => Some("download.wasm".into()),
        false => file_name_in(url).or_else(|| file_name_in(response.url())),
    };
    let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    if is_web_page(&bytes, content_type.unwrap_or_default(), file_name.as_deref()) {
        let hint = match raw_address(url) {
            Some(raw) => {
                format!("that looks like a repository's page about the file; the raw file is at {raw}")
            }
            None => format!("{GIVE_A_FILE}, such as the one behind a Raw or Download button"),
        };
        return Err(unusable(url, "it is a web page, not a plugin", &hint));
    }
    let file_name = file_name.ok_or_else(|| {
        unusable(url, "it is no Wasm file, and its address ends in no PROVIDER.toml or ROLE.md", GIVE_A_FILE)
    })?;
    Ok(Download { url: url.clone(), file_name, bytes: bytes.into() })
}

/// By hand, since each address on the way has its own rule about proxies.
async fn follow_redirects(url: &Url) -> Result<Response, UserError> {
    check_address(url)?;
    let mut current = url.clone();
    for _ in 0..=MOST_REDIRECTS {
        let sent = async { client_for(&current)?.get(current.clone()).send().await };
        let response = sent.await.map_err(|error| transfer_failed(url, &error))?;
        let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
        let Some(location) = location else { return Ok(response) };
        let next = current.join(&String::from_utf8_lossy(location.as_bytes()));
        let next = next.map_err(|_| not_fetched(url, "it redirects to no address", GIVE_A_FILE))?;
        if let Some(objection) = objection_to_redirect(&current, &next) {
            let reason = format!("it redirects to {}, which {objection}", quoted(&without_secrets(&next)));
            return Err(not_fetched(url, &reason, "ask its author for an https:// address"));
        }
        current = next;
    }
    Err(not_fetched(url, &format!("it redirects over {MOST_REDIRECTS} times"), GIVE_A_FILE))
}

fn client_for(url: &Url) -> reqwest::Result<Client> {
    // It fails only if it has been installed already.
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, which a public file can do without"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut client = Client::builder()
        .user_agent(concat!("tabcouncil/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .connect_timeout(LONGEST_SILENCE)
        .read_timeout(LONGEST_SILENCE);
    // A proxy would fetch from its own machine, and could change what comes over plain HTTP.
    if is_loopback(url.as_str()) {
        client = client.no_proxy();
    }
    // Plain HTTP then works on a system that has no certificates.
    if url.scheme() == "http" {
        client = client.tls_certs_only([]);
    }
    client.build()
}

fn check_address(url: &Url) -> Result<(), UserError> {
    let Some(objection) = objection_to(url) else { return Ok(()) };
    let hint = "give an https:// address (http:// only on this machine), or save the file and give its path";
    Err(UserError::usage(format!("{} {objection}", quoted(&without_secrets(url))), hint))
}

fn objection_to(url: &Url) -> Option<&'static str> {
    match url.scheme() {
        _ if !url.username().is_empty() || url.password().is_some() => {
            Some("holds a user name or a password")
        }
        "https" => None,
        "http" if is_loopback(url.as_str()) => None,
        _ => Some("is not HTTPS"),
    }
}

fn objection_to_redirect(from: &Url, to: &Url) -> Option<&'static str> {
    if from.scheme() == "https" && to.scheme() != "https" {
        return Some("is not HTTPS");
    }
    let leads_inside = is_loopback(to.as_str()) && !is_loopback(from.as_str());
    objection_to(to).or(leads_inside.then_some("is on this machine"))
}

fn without_secrets(url: &Url) -> String {
    let mut url = url.clone();
    let _ = (url.set_username(""), url.set_password(None));
    url.set_query(None);
    url.into()
}

/// The last part of the path, if a plugin file can have that name.
fn file_name_in(url: &Url) -> Option<String> {
    let (name, _) = url::form_urlencoded::parse(url.path_segments()?.next_back()?.as_bytes()).next()?;
    let name = name.rsplit(['/', '\\']).next()?;
    Format::of(Path::new(name)).map(|_| name.into())
}

/// Servers give plugin files all sorts of types, so the content decides. But any text would pass for Markdown.
fn is_web_page(bytes: &[u8], content_type: &str, file_name: Option<&str>) -> bool {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]).to_lowercase();
    let start = start.trim_start_matches('\u{feff}').trim_start();
    let is_markdown = file_name.and_then(|name| Format::of(Path::new(name))) == Some(Format::Markdown);
    ["<!doctype", "<html", "<head", "<body", "<?xml"].iter().any(|tag| start.starts_with(tag))
        || (content_type.to_lowercase().contains("html") && (is_markdown || start.starts_with('<')))
}

/// GitHub, GitLab, Gitea and Bitbucket show a file at `OWNER/NAME/blob/…` or `…/src/…`, and serve it at `…/raw/…`.
fn raw_address(url: &Url) -> Option<Url> {
    let mut segments: Vec<_> = url.path_segments()?.collect();
    let view = 2 + segments.iter().skip(2).position(|segment| ["blob", "src", "raw"].contains(segment))?;
    if segments[view] == "raw" {
        return None;
    }
    if url.host_str() == Some("github.com") {
        segments.remove(view);
        return Url::parse(&format!("https://raw.githubusercontent.com/{}", segments.join("/"))).ok();
    }
    segments[view] = "raw";
    url.join(&format!("/{}", segments.join("/"))).ok()
}

fn transfer_failed(url: &Url, error: &reqwest::Error) -> UserError {
    let causes = std::iter::successors(Some(error as &dyn Error), |error| (*error).source());
    let cause = one_line(&causes.last().map(ToString::to_string).unwrap_or_default(), 200);
    let reason = match error {
        _ if error.is_timeout() => format!("the server was silent for {} s", LONGEST_SILENCE.as_secs()),
        _ if error.is_body() || error.is_decode() => format!("the download was cut short ({cause})"),
        _ => cause,
    };
    not_fetched(url, &reason, "check the address and your connection")
}

fn not_fetched(url: &Url, reason: &str, hint: &str) -> UserError {
    UserError::plugin(format!("cannot fetch {url}: {reason}"), format!("{hint}; nothing was installed"))
}

fn unusable(url: &Url, reason: &str, hint: &str) -> UserError {
    UserError::plugin(format!("{url} cannot be used: {reason}"), hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        Url::parse(text).unwrap()
    }

    #[test]
    fn plain_http_is_only_for_this_machine() {
        for good in [" <HTTPS://a.example/k.toml#L1> ", "http://localhost:1/k.toml", "http://[::1]/k.toml"] {
            assert_eq!(parse_address(good).unwrap().path(), "/k.toml");
        }
        for bad in ["http://a.example/k.toml", "http://localhost.example/k", "file:///k.toml", "https://"] {
            assert!(parse_address(bad).is_err(), "{bad}");
        }
        let (account, word) = ("https://me", "hunter2");
        let refusal = parse_address(&[account, ":", word, "@a.example/k.toml"].concat()).unwrap_err();
        assert!(!refusal.message.contains(word));
    }

    #[test]
    fn a_redirect_never_leads_to_anything_weaker() {
        let (secure, plain) = ("https://a.example/", "http://a.example/");
        let (own_secure, own_plain) = ("https://localhost/", "http://localhost/");
        for (from, allowed) in [
            (secure, vec![secure]),
            (own_secure, vec![secure, own_secure]),
            (own_plain, vec![secure, own_secure, own_plain]),
        ] {
            let mut targets = vec![secure, plain, own_secure, own_plain, "ftp://a.example/"];
            targets.retain(|to| objection_to_redirect(&url(from), &url(to)).is_none());
            assert_eq!(targets, allowed, "{from}");
        }
    }

    #[test]
    fn a_repositorys_page_gives_the_raw_address() {
        for (page, raw) in [
            (
                "github.com/a/b/blob/main/src/k.toml?plain=1",
                Some("raw.githubusercontent.com/a/b/main/src/k.toml"),
            ),
            ("gitlab.com/a/b/c/-/blob/main/k.toml", Some("gitlab.com/a/b/c/-/raw/main/k.toml")),
            ("codeberg.org/a/src/src/branch/main/k.toml", Some("codeberg.org/a/src/raw/branch/main/k.toml")),
            ("codeberg.org/a/b/raw/branch/main/src/k.toml", None),
            ("a.example/k.toml", None),
        ] {
            let expected = raw.map(|raw| url(&format!("https://{raw}")));
            assert_eq!(raw_address(&url(&format!("https://{page}"))), expected);
        }
    }

    #[test]
    fn a_file_name_is_decoded_and_holds_no_folder() {
        let name = |path: &str| file_name_in(&url(&format!("https://a.example/{path}")));
        assert_eq!(name("x/gr%C3%B6%C3%9Fe.md?raw=1").unwrap(), "größe.md");
        assert_eq!(name("..%2F..%5Ckimi.toml").unwrap(), "kimi.toml");
        assert_eq!([name("kimi.toml/"), name("kimi.zip"), name("README.md")], [None, None, None]);
    }
}
