//! Takes a tab for the exchange: the one that holds its chat, a spare one or a new one.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use crate::chat::bookmark::Bookmark;
use crate::chat::connections::ChromeLink;
use crate::chat::page::ChatPage;
use crate::chat::page::fixes::PluginFixes;
use crate::chat::page::state::PageState;
use crate::chat::request::{ChatTarget, ExchangeRequest};
use crate::chat::tabs::{AfterUse, TabContent, TabLease};
use crate::chat::timer::ms;
use crate::model::{Failure, Outcome};
use crate::plugin::Provider;

/// A tab of ours that says nothing for this long has hung or been discarded, and a new one is quicker.
const UNRESPONSIVE: Duration = ms(10_000);
/// A tab's process grows, and slows, with every page that it loads.
const MOST_LOADS: usize = 50;

pub struct LeasedPage {
    // Dropped before the lease, so that the tab is at rest by the time that another exchange can take it.
    pub page: ChatPage,
    pub lease: TabLease,
}

pub async fn run(
    link: &ChromeLink,
    request: &ExchangeRequest,
    provider: &Arc<Provider>,
) -> Result<LeasedPage, Failure> {
    if let ChatTarget::Recover(Bookmark { cut_short: Some(why), .. }) = &request.place {
        return Err(Failure::new(Outcome::SiteError, format!("the answer in that chat is not whole: {why}")));
    }
    let earlier = request.place.bookmark();
    if let Some(bookmark) = earlier.filter(|bookmark| bookmark.url.is_none())
        && !bookmark.visit.as_ref().is_some_and(|visit| link.tabs.holds(visit))
    {
        return Err(no_way_back());
    }
    request.report("opening");
    let mut leased = take_page(link, provider, earlier, request.heal).await?;
    if request.study {
        leased.page.begin_study();
    }
    leased.page.fixes = Some(PluginFixes::new(&request.registry, request.wait_for_fix, &request.observer));
    Ok(leased)
}

/// Takes a tab that responds, passing over any that the person has begun to use.
pub async fn take_page(
    link: &ChromeLink,
    provider: &Arc<Provider>,
    wanted: Option<&Bookmark>,
    heal: bool,
) -> Result<LeasedPage, Failure> {
    loop {
        let visit = wanted.and_then(|bookmark| bookmark.visit.as_ref());
        let mut lease = TabLease::take(&link.tabs, provider.site(), visit).await?;
        if lease.content == TabContent::New {
            return Ok(LeasedPage {
                page: ChatPage::new(lease.attach().await?, provider.clone(), heal),
                lease,
            });
        }
        let woken = async {
            let mut page = ChatPage::new(lease.attach().await?, provider.clone(), heal);
            page.catch_up().await.map(|()| page)
        };
        match timeout(UNRESPONSIVE, woken).await {
            Ok(Ok(page)) if matches!(lease.content, TabContent::Ready { .. }) && is_in_use(&page.state) => {
                lease.leave(AfterUse::Disown)
            }
            Ok(Ok(page)) if lease.content != TabContent::Wanted && page.tab.loads() >= MOST_LOADS => {
                lease.leave(AfterUse::Close)
            }
            Ok(Ok(page)) => return Ok(LeasedPage { page, lease }),
            Ok(Err(failure)) if !link.chrome.cdp.is_open() => return Err(failure),
            Ok(Err(_)) | Err(_) => lease.leave(AfterUse::Close),
        }
    }
}

/// Text alone does not tell, since a site may bring back a draft or a chat by itself.
fn is_in_use(state: &PageState) -> bool {
    !state.is_blank() && state.composer().is_some_and(|composer| !composer.untouched)
}

pub fn no_way_back() -> Failure {
    Failure::new(Outcome::BrowserLost, "the chat's tab has gone, and the site had given the chat no address")
}
