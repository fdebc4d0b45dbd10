//! Brings up the right chat: a new one, the one that a follow-up belongs to, or one to read again.

use std::time::Duration;

use tokio::time::Instant;

use super::acquire::no_way_back;
use crate::chat::address::is_same_chat;
use crate::chat::blockers::{blocking_notice, check_not_blocked};
use crate::chat::bookmark::Bookmark;
use crate::chat::controls::{opening, research};
use crate::chat::delivery::Delivery;
use crate::chat::editor::reach_editor;
use crate::chat::heal::calm::await_calm;
use crate::chat::page::ChatPage;
use crate::chat::page::state::PageState;
use crate::chat::request::ExchangeRequest;
use crate::chat::sign_in::{refuse_guest, shows_signed_out};
use crate::chat::tabs::TabContent;
use crate::chat::timer::ms;
use crate::model::{Failure, Outcome};

/// A saved chat's messages come in a request after the editor shows, which takes seconds for a long chat.
const HISTORY_LOADS: Duration = ms(10_000);
/// A site that only passes through another address is back by then.
const REDIRECT_RETURNS: Duration = ms(1500);
/// Messages that no selector matches change no view, so the page is also asked again after this pause.
const RECHECK_PAUSE: Duration = ms(250);
/// A stop control that is only late in going has gone by then. One that stays longer needs a reload.
const STOP_LINGERS: Duration = ms(1000);

pub struct OpenedChat {
    pub note: Option<String>,
}

/// Opens the chat for a prompt that is yet to be sent. `content` is what the tab holds now.
pub async fn run(
    page: &mut ChatPage,
    request: &ExchangeRequest,
    content: &TabContent,
) -> Result<OpenedChat, Failure> {
    if let Some(earlier) = request.place.bookmark() {
        return_to(page, content, earlier).await?;
        return Ok(OpenedChat { note: None });
    }
    // The person may have signed in since the tab was made ready.
    let is_stale = shows_signed_out(&page.state) && matches!(content, TabContent::Ready { .. });
    if !opening::open(page, request).await? {
        open_new_chat(page, if is_stale { &TabContent::Used } else { content }).await?;
    }
    await_calm(page).await?;
    refuse_guest(&page.state, request)?;
    let has_messages =
        request.address.is_none() && page.state.view.as_ref().is_some_and(|view| view.questions > 0);
    Ok(OpenedChat { note: has_messages.then(|| "the site opened a chat that already had messages".into()) })
}

/// Opens the chat of a prompt that may have gone, and has the script look for its turn.
pub async fn for_recovery(
    page: &mut ChatPage,
    request: &ExchangeRequest,
    content: &TabContent,
    delivery: &mut Delivery,
) -> Result<(), Failure> {
    let bookmark = &delivery.bookmark;
    // The site may have replaced a provisional address while no host was watching. The saved one then leads nowhere.
    let is_still_open =
        bookmark.provisional && has_stayed(page, content) && holds_turn(page, bookmark).await?;
    if is_still_open {
        // The tab's own address is learnt again, as after a send.
        delivery.address.url = None;
    } else {
        // Our tab does not show what the person has said in one of their own.
        let is_stale = bookmark.setup.has_asked && bookmark.url.is_some();
        reopen(page, if is_stale { &TabContent::Used } else { content }, bookmark).await?;
    }
    research::follow_persons_reply(page, &mut delivery.bookmark, &*request.observer).await?;
    let bookmark = &delivery.bookmark;
    let mut mark = bookmark.mark.clone();
    // The person may have used the chat meanwhile, so the script asks for more proof that a turn is ours.
    mark.as_object_mut().map(|fields| fields.insert("late".into(), true.into()));
    page.follow_turn(mark, bookmark.turn_seen);
    // The first view comes first, so that an answer that ends just now shows either its Stop or its ended request.
    page.catch_up().await?;
    page.state.network.earlier_send_ended = has_send_ended(page, bookmark).await?;
    Ok(())
}

/// Whether the tab's own records show that the request with our prompt has ended normally.
async fn has_send_ended(page: &mut ChatPage, bookmark: &Bookmark) -> Result<bool, Failure> {
    let ended: Vec<String> =
        page.try_call("requestsEndedSince", bookmark.mark.clone()).await?.unwrap_or_default();
    let rules = &page.state.rules;
    if !ended.iter().any(|url| rules.is_send_request(url) && !rules.is_channel_request(url)) {
        return Ok(false);
    }
    // Resource Timing shows a stream that was cut just as it does a whole one.
    let failed = page.tab.failed_requests().await;
    Ok(failed.is_some_and(|failed| !failed.iter().any(|url| rules.is_send_request(url))))
}

/// Brings up a new chat, unless the tab already shows a usable one.
pub async fn open_new_chat(page: &mut ChatPage, content: &TabContent) -> Result<(), Failure> {
    let start_url = page.provider.site().start_url.clone();
    let is_usable = page.state.view.as_ref().is_some_and(|view| {
        // One that blocks may have lapsed while the tab stood ready.
        let has_notice = blocking_notice(&page.state, |_, _| true).is_some();
        view.composer.as_ref().is_some_and(|composer| composer.enabled) && !view.covered && !has_notice
    });
    let is_loaded = match content {
        TabContent::Ready { url } => *url == start_url && is_usable && page.state.is_blank(),
        TabContent::Loading { url } => *url == start_url,
        TabContent::New | TabContent::Used | TabContent::Wanted => false,
    };
    if !is_loaded {
        page.load(&start_url).await?;
    }
    reach_editor(page).await
}

async fn return_to(page: &mut ChatPage, content: &TabContent, earlier: &Bookmark) -> Result<(), Failure> {
    reopen(page, content, earlier).await?;
    confirm_chat(page, earlier).await?;
    // Until the site has finished with an earlier message, its send control is a stop control.
    let is_free = page.until(|state, timer| {
        check_not_blocked(state, timer)?;
        Ok(match &state.view {
            Some(view) if !view.stop && !view.busy => Some(true),
            Some(_) if !state.is_working() && earlier.url.is_some() => {
                timer.lasted("lingers", STOP_LINGERS).then_some(false)
            }
            _ => None,
        })
    });
    if !is_free.await? {
        reopen(page, &TabContent::Used, earlier).await?;
        confirm_chat(page, earlier).await?;
    }
    Ok(())
}

/// Loads the chat's address, unless this tab has stayed in the chat.
async fn reopen(page: &mut ChatPage, content: &TabContent, bookmark: &Bookmark) -> Result<(), Failure> {
    let (state, has_stayed) = (&page.state, has_stayed(page, content));
    match &bookmark.url {
        Some(url) if has_stayed && is_same_chat(url, &state.url) => Ok(()),
        Some(url) if state.rules.allows(url) => page.load(&state.rules.reopening(url)).await,
        None if has_stayed => Ok(()),
        _ => Err(no_way_back()),
    }
}

/// Whether this is the tab that had the chat, and it is still on the site.
fn has_stayed(page: &ChatPage, content: &TabContent) -> bool {
    *content == TabContent::Wanted && page.state.rules.allows(&page.state.url)
}

pub async fn holds_turn(page: &mut ChatPage, bookmark: &Bookmark) -> Result<bool, Failure> {
    Ok(page.try_call("holdsTurn", bookmark.mark.clone()).await? == Some(true))
}

/// A saved chat that fails to open leaves an empty one, sometimes at the same address.
pub async fn confirm_chat(page: &mut ChatPage, earlier: &Bookmark) -> Result<(), Failure> {
    reach_editor(page).await?;
    let started = Instant::now();
    loop {
        let is_here = earlier.url.as_ref().is_none_or(|url| is_same_chat(url, &page.state.url));
        if is_here && holds_turn(page, earlier).await? {
            return Ok(());
        }
        let timeout = if is_here { HISTORY_LOADS } else { REDIRECT_RETURNS };
        if started.elapsed() > timeout {
            let detail = "the saved chat did not open, so the follow-up was not sent";
            return Err(Failure::new(Outcome::SiteError, detail));
        }
        let shown = |state: &PageState| state.view.as_ref().map(|view| (view.questions, view.answers));
        let before = shown(&page.state);
        let changed = page.until(|state, timer| {
            check_not_blocked(state, timer)?;
            Ok((shown(state) != before || timer.lasted("same", RECHECK_PAUSE)).then_some(()))
        });
        changed.await?;
        reach_editor(page).await?;
    }
}
