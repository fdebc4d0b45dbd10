//! Fetches an image or a file through the page's own session, piece by piece, into a temporary file.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use url::{Url, form_urlencoded};

use super::Missed;
use crate::browser::{BrowserError, Resource};
use crate::chat::page::ChatPage;
use crate::home::outputs::extension_of;
use crate::model::limits::{MIB, OUTPUT_BYTES};

/// An address to fetch, and what the page would have called the file.
#[derive(Debug, Default, Deserialize)]
pub struct Download {
    pub url: String,
    pub name: String,
}

pub struct Fetched {
    pub file: NamedTempFile,
    /// Empty if neither the page, the response nor the address gives one.
    pub name: String,
    pub media_type: String,
}

#[derive(Deserialize)]
struct ResponseHead {
    status: u16,
    /// By their names in lower case.
    headers: HashMap<String, String>,
}

pub async fn fetch(page: &mut ChatPage, download: &Download, folder: &Path) -> Result<Fetched, Missed> {
    let (head, resource) = request(page, &download.url).await?;
    let header = |name| head.headers.get(name).map_or("", String::as_str);
    if !(200..300).contains(&head.status) {
        return Err(Missed::Unread(format!("the site answered with HTTP {}", head.status)));
    }
    let names =
        [download.name.clone(), attachment_name(header("content-disposition")), name_in(&download.url)];
    let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or_default();
    let media_type = header("content-type").split(';').next().unwrap_or_default().trim().to_lowercase();
    if download.url.starts_with("http")
        && header("content-disposition").is_empty()
        && is_page(&media_type, &name)
    {
        return Err(Missed::Unread("the site gave a page in its place".into()));
    }
    check_size(header("content-length").parse().unwrap_or_default())?;
    let (mut file, mut size) = (NamedTempFile::new_in(folder)?, 0);
    loop {
        let piece = next_piece(page, resource.as_ref()).await?;
        if piece.is_empty() {
            return Ok(Fetched { file, name, media_type });
        }
        size += piece.len();
        check_size(size)?;
        file.write_all(&piece)?;
    }
}

/// The page's script asks first, since it reads no faster than we do. Chrome fetches what a script may not read.
async fn request(page: &mut ChatPage, url: &str) -> Result<(ResponseHead, Option<Resource>), Missed> {
    if let Some(head) = page.call("startTransfer", json!({ "url": url })).await? {
        return Ok((head, None));
    }
    match page.tab.load_resource(url).await {
        Ok(resource) => {
            Ok((ResponseHead { status: resource.status, headers: resource.headers.clone() }, Some(resource)))
        }
        Err(BrowserError::Refused(_) | BrowserError::Unreachable(_) | BrowserError::Unanswered(_)) => {
            Err(Missed::Unread("it could not be fetched".into()))
        }
        Err(error) => Err(error.into()),
    }
}

/// Empty at the end.
async fn next_piece(page: &mut ChatPage, resource: Option<&Resource>) -> Result<Vec<u8>, Missed> {
    if let Some(resource) = resource {
        return Ok(resource.next_piece().await?);
    }
    let piece: Option<String> = page.call("nextPiece", Value::Null).await?;
    let piece = piece.and_then(|piece| BASE64_STANDARD.decode(piece).ok());
    piece.ok_or_else(|| Missed::Unread("its download broke off".into()))
}

fn check_size(bytes: usize) -> Result<(), Missed> {
    match bytes > OUTPUT_BYTES {
        true => Err(Missed::Unread(format!("it is past the limit of {} MiB", OUTPUT_BYTES / MIB))),
        false => Ok(()),
    }
}

/// Whether a response is a sign-in page, an error or the like, and not the file of this name.
fn is_page(media_type: &str, name: &str) -> bool {
    let extension = extension_of(name).unwrap_or_default().to_lowercase();
    match media_type {
        "text/html" => !extension.starts_with("htm"),
        "application/json" => !extension.contains("json") && extension != "ipynb",
        _ => false,
    }
}

/// The name in a `Content-Disposition` header.
fn attachment_name(header: &str) -> String {
    let encoded =
        header.split_once("filename*=").and_then(|(_, rest)| rest.split(';').next()?.splitn(3, '\'').nth(2));
    let plain = header.split_once("filename=").and_then(|(_, rest)| match rest.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => rest.split(';').next(),
    });
    percent_decoded(encoded.or(plain).unwrap_or_default().trim())
}

/// The last part of an address's path, if that is a file's name.
pub fn name_in(url: &str) -> String {
    let url = Url::parse(url).ok().filter(|url| !matches!(url.scheme(), "data" | "blob"));
    let name = url.map(|url| percent_decoded(url.path().rsplit('/').next().unwrap_or_default()));
    name.filter(|name| extension_of(name).is_some()).unwrap_or_default()
}

/// Where to fetch a link such as `sandbox:/a.csv`, by the provider's `download_url`.
pub fn web_address(page: &ChatPage, link: &Url) -> Option<String> {
    let path: String = form_urlencoded::byte_serialize(percent_decoded(link.path()).as_bytes()).collect();
    let template = page.state.rules.site.download_url.as_ref()?;
    let url = Url::parse(&page.state.url).ok()?.join(&template.replace("{path}", &path)).ok()?;
    page.state.rules.site.origins.contains(&url.origin().ascii_serialization()).then(|| url.into())
}

fn percent_decoded(text: &str) -> String {
    let field = format!("name={}", text.replace('+', "%2B").replace('&', "%26"));
    form_urlencoded::parse(field.as_bytes()).next().map(|(_, value)| value.into_owned()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_from_a_header_or_an_address() {
        for (header, name) in [
            ("attachment; filename=\"a;b.csv\"", "a;b.csv"),
            ("attachment; filename=c++.txt; size=3", "c++.txt"),
            ("attachment; filename=\"_.csv\"; filename*=UTF-8''%E6%BD%AE.csv", "潮.csv"),
            ("inline", ""),
        ] {
            assert_eq!(attachment_name(header), name);
        }
        assert_eq!(name_in("sandbox:/mnt/data/tide%20table.csv"), "tide table.csv");
        assert_eq!(name_in("https://a.test/files/1/download?name=a.csv"), "");
        assert_eq!(name_in("blob:https://a.test"), "");
    }

    #[test]
    fn a_page_or_an_error_is_not_taken_for_a_file() {
        assert!(is_page("text/html", "a.csv") && is_page("application/json", ""));
        assert!(
            !is_page("text/html", "a.HTML")
                && !is_page("application/json", "a.json")
                && !is_page("text/csv", "")
        );
    }
}
