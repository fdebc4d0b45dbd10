//! Opens a first prompt's page where that is not the start page: a mode's own address, or a chat or project of the
//! person's.

use std::time::Duration;

use url::Url;

use super::control::unavailable;
use crate::chat::address::is_same_chat;
use crate::chat::blockers::check_not_blocked;
use crate::chat::editor::reach_editor;
use crate::chat::page::ChatPage;
use crate::chat::page::state::PageState;
use crate::chat::request::ExchangeRequest;
use crate::chat::rules::{any_matches, compile};
use crate::chat::timer::ms;
use crate::model::{Failure, Outcome, Site, TEMPORARY};

/// A saved chat's messages come in a request after the editor shows, which takes seconds for a long chat.
const HISTORY_LOADS: Duration = ms(10_000);
/// A site that only passes through another address is back by then.
const REDIRECT_RETURNS: Duration = ms(1500);
/// A site that does not know a project leaves its address just after the request for it has failed.
const STAYS_WHEN_LOADED: Duration = ms(500);

/// Loads the page that the request needs, and waits for its editor. False if the start page will do.
pub async fn open(page: &mut ChatPage, request: &ExchangeRequest) -> Result<bool, Failure> {
    let url = match (&request.address, mode_address(page.provider.site(), request)?) {
        (Some(_), Some(_)) => {
            return Err(unavailable("this mode has a page of its own, so it needs a new chat"));
        }
        (Some(address), None) => page.state.rules.reopening(address),
        (None, Some(url)) => url,
        (None, None) => return Ok(false),
    };
    page.load(&url).await?;
    reach_editor(page).await?;
    if let Some(address) = &request.address {
        await_own_chat(page, address).await?;
    }
    Ok(true)
}

fn mode_address(site: &Site, request: &ExchangeRequest) -> Result<Option<String>, Failure> {
    let wanted = request.modes.iter().map(String::as_str).chain(request.temporary.then_some(TEMPORARY));
    let mut addresses = wanted.filter_map(|name| site.modes.get(name)?.url.as_ref()).peekable();
    if addresses.peek().is_none() {
        return Ok(None);
    }
    let joined =
        Url::parse(&site.start_url).and_then(|start| addresses.try_fold(start, |url, next| url.join(next)));
    joined
        .map(|url| Some(url.into()))
        .map_err(|error| unavailable(format!("a mode's url is no address: {error}")))
}

/// Whether `now` has all that a mode's `url` adds to the start page. The site may have moved to another of its hosts.
pub fn is_at(start_url: &str, url: &str, now: &str) -> bool {
    let (Ok(start), Ok(now)) = (Url::parse(start_url), Url::parse(now)) else { return false };
    let Ok(wanted) = start.join(url) else { return false };
    let has_pair = |(name, value): (_, std::borrow::Cow<str>)| {
        now.query_pairs()
            .any(|(other, given)| other == name && (given == value || (value.is_empty() && given == "true")))
    };
    (url.starts_with('?') || wanted.path() == now.path())
        && wanted.fragment().is_none_or(|fragment| now.fragment() == Some(fragment))
        && wanted.query_pairs().all(has_pair)
}

/// Whether the address is one of a chat, and not of a project in which a chat is yet to begin.
pub fn is_chat(site: &Site, address: &str) -> bool {
    any_matches(&compile(&site.chat_urls), address)
}

/// A site may add a title to the address, or drop parts of it that only say how it was reached.
fn has_stayed(state: &PageState, address: &str) -> bool {
    let id = |url: &str| Some(Url::parse(url).ok()?.path_segments()?.next_back()?.to_owned());
    let has_same_id = id(address).is_some_and(|own| own.len() >= 16 && Some(own) == id(&state.url));
    let without_slash = |url: &str| url.trim_end_matches('/').to_owned();
    has_same_id || is_same_chat(&without_slash(address), &without_slash(&state.url))
}

/// A chat that fails to open leaves an empty one, sometimes at the same address.
async fn await_own_chat(page: &mut ChatPage, address: &str) -> Result<(), Failure> {
    let holds_messages = is_chat(page.provider.site(), address);
    let opened = page.until(|state, timer| {
        check_not_blocked(state, timer)?;
        if !has_stayed(state, address) {
            return timer.fail_after("elsewhere", REDIRECT_RETURNS, did_not_open);
        }
        if !holds_messages {
            let is_loaded = !state.network.is_fetching() && !state.network.is_uploading();
            let is_settled = is_loaded && timer.lasted("loaded", STAYS_WHEN_LOADED);
            return Ok((is_settled || timer.lasted("loading", HISTORY_LOADS)).then_some(()));
        }
        match state.view.as_ref().is_some_and(|view| view.questions + view.answers > 0) {
            true => Ok(Some(())),
            false => timer.fail_after("empty", HISTORY_LOADS, did_not_open),
        }
    });
    opened.await
}

/// Opens that page again if the tab has left it.
pub async fn return_if_left(page: &mut ChatPage, request: &ExchangeRequest) -> Result<(), Failure> {
    let site = page.provider.site();
    let is_lost = |mode: &String| {
        let url = site.modes.get(mode).and_then(|mode| mode.url.as_ref());
        url.is_some_and(|url| !is_at(&site.start_url, url, &page.tab.url()))
    };
    let has_left = request.address.as_ref().is_some_and(|address| !has_stayed(&page.state, address));
    if has_left || request.modes.iter().any(is_lost) {
        open(page, request).await?;
    }
    Ok(())
}

fn did_not_open() -> Failure {
    let detail =
        "that chat did not open, so nothing was sent; check its address, and which account is signed in";
    Failure::new(Outcome::SiteError, detail)
}

#[test]
fn a_mode_is_on_only_while_the_address_says_so() {
    let cases = [
        ("?incognito", "https://a.test/new?incognito=", true),
        ("?incognito", "https://b.test/?model=x&incognito=true", true),
        ("?incognito", "https://a.test/new", false),
        ("?temporary=true", "https://a.test/new?temporary=false", false),
        ("/research", "https://a.test/research?from=x", true),
        ("/research", "https://a.test/", false),
        ("#/private", "https://a.test/new#/c", false),
    ];
    for (url, now, expected) in cases {
        assert_eq!(is_at("https://a.test/new", url, now), expected, "{url} at {now}");
    }
}
