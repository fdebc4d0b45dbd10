//! Getting to an editor in the right chat: a new one, the one that a follow-up belongs to, or one to read again.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::access::TabAccess;
use super::address::{Address, is_same_chat};
use super::clock::ms;
use super::ending::Ending;
use super::exchange::{Stopwatch, Talk};
use super::obstacles::{Way, blocking_notice, stuck_dialog, wall, way_to_editor};
use super::page::{Fixes, Page};
use super::seen::Seen;
use super::session::Link;
use super::sign_in::{refuse_guest, shows_signed_out};
use super::tabs::{Found, Lease, Leave};
use super::{Bookmark, Exchange, Place};
use crate::model::{Failure, Outcome, Part, Tier, TierWish};
use crate::plugin::Provider;

/// A tab of ours that says nothing for this long has hung or been discarded, and a new one is quicker.
const UNRESPONSIVE: Duration = ms(10_000);
/// A tab's process grows, and slows, with every page that it loads.
const MOST_LOADS: usize = 50;
const DIALOG_CLOSES: Duration = ms(1000);
/// Dialogs can come one after another.
const MOST_DIALOGS: usize = 4;
const HISTORY_LOADS: Duration = ms(10_000);

/// Takes a tab that responds, passing over any that the person has begun to use.
pub async fn take_page(
    link: &Link,
    provider: &Arc<Provider>,
    wanted: Option<&Bookmark>,
    heal: bool,
) -> Result<(Page, Lease), Failure> {
    loop {
        let visit = wanted.and_then(|bookmark| bookmark.visit.as_ref());
        let mut lease = link.tabs.take(provider.site(), visit).await?;
        if lease.found == Found::New {
            return Ok((Page::new(lease.attach().await?, provider.clone(), heal), lease));
        }
        let woken = async {
            let mut page = Page::new(lease.attach().await?, provider.clone(), heal);
            page.catch_up().await.map(|()| page)
        };
        match timeout(UNRESPONSIVE, woken).await {
            Ok(Ok(page)) if matches!(lease.found, Found::Ready { .. }) && is_in_use(&page.seen) => {
                lease.leave(Leave::Disown)
            }
            Ok(Ok(page)) if lease.found != Found::Wanted && page.tab.loads() >= MOST_LOADS => {
                lease.leave(Leave::Close)
            }
            Ok(Ok(page)) => return Ok((page, lease)),
            Ok(Err(failure)) if !link.chrome.cdp.is_open() => return Err(failure),
            Ok(Err(_)) | Err(_) => lease.leave(Leave::Close),
        }
    }
}

/// Text alone does not tell, since a site may bring back a draft or a chat by itself.
fn is_in_use(seen: &Seen) -> bool {
    !seen.is_blank() && seen.composer().is_some_and(|composer| !composer.untouched)
}

impl Page {
    /// Brings up a new chat, unless the tab already shows a usable one.
    pub async fn open_new_chat(&mut self, found: &Found) -> Result<(), Failure> {
        let start_url = self.provider.site().start_url.clone();
        let is_usable = self.seen.view.as_ref().is_some_and(|view| {
            // One that blocks may have lapsed while the tab stood ready.
            let has_notice = blocking_notice(&self.seen, |_, _| true).is_some();
            view.composer.as_ref().is_some_and(|composer| composer.enabled) && !view.covered && !has_notice
        });
        let is_loaded = match found {
            Found::Ready { url } => *url == start_url && is_usable && self.seen.is_blank(),
            Found::Loading { url } => *url == start_url,
            Found::New | Found::Used | Found::Wanted => false,
        };
        if !is_loaded {
            self.load(&start_url).await?;
        }
        self.reach_editor().await
    }

    /// Waits for an editor that can be typed into, closing announcements on the way. It agrees to nothing.
    pub async fn reach_editor(&mut self) -> Result<(), Failure> {
        for _ in 0..MOST_DIALOGS {
            if let Way::Clear = self.until(way_to_editor).await? {
                return Ok(());
            }
            let dialog = self.seen.view.as_ref().map(|view| view.notices.clone());
            if !self.click(Part::Dismiss).await? {
                self.press("Escape").await?;
            }
            let closed = self.until(|seen, clock| {
                wall(seen, clock)?;
                let stays = seen
                    .view
                    .as_ref()
                    .is_some_and(|view| view.covered && Some(&view.notices) == dialog.as_ref());
                match stays {
                    true if clock.lasted("stays", DIALOG_CLOSES) => Err(stuck_dialog(seen)),
                    true => Ok(None),
                    false => Ok(Some(())),
                }
            });
            closed.await?;
        }
        Err(stuck_dialog(&self.seen))
    }

    pub fn access(&self) -> Arc<TabAccess> {
        Arc::new(TabAccess(self.tab.clone()))
    }
}

impl<'a> Talk<'a> {
    pub async fn begin(
        link: &Link,
        request: &'a Exchange,
        mut stopwatch: Stopwatch,
    ) -> Result<Self, Failure> {
        let provider = request.registry.provider(&request.provider).await?;
        stopwatch.lap("connect");
        let earlier = match &request.place {
            Place::NewChat => None,
            Place::Continue(bookmark) | Place::Recover(bookmark) => Some(bookmark),
        };
        if let Place::Recover(Bookmark { spoiled: Some(why), .. }) = &request.place {
            return Err(Failure::new(
                Outcome::SiteError,
                format!("the answer in that chat is not whole: {why}"),
            ));
        }
        if let Some(bookmark) = earlier.filter(|bookmark| bookmark.url.is_none())
            && !bookmark.visit.as_ref().is_some_and(|visit| link.tabs.holds(visit))
        {
            return Err(no_way_back());
        }
        request.observer.progress("opening".into(), false);
        let (mut page, lease) = take_page(link, &provider, earlier, request.heal).await?;
        if request.study {
            page.begin_study();
        }
        page.fixes = Some(Fixes::new(&request.registry, request.wait_for_fix, &request.observer));
        let mut talk = Self {
            request,
            page,
            lease,
            bookmark: Bookmark {
                url: earlier.and_then(|bookmark| bookmark.url.clone()),
                ..Bookmark::default()
            },
            ending: Ending::default(),
            tried: false,
            address: Address::new(
                &provider.site().start_url,
                earlier.and_then(|bookmark| bookmark.url.clone()),
            ),
            model: None,
            notes: Vec::new(),
            stopwatch,
        };
        if let Place::Recover(bookmark) = &request.place {
            talk.bookmark = Bookmark { visit: Some(talk.lease.pin()), ..bookmark.clone() };
            talk.ending = Ending { arrived: bookmark.arrived, recovering: true, ..Ending::default() };
            talk.tried = true;
        }
        Ok(talk)
    }

    pub async fn open(&mut self) -> Result<(), Failure> {
        match &self.request.place {
            Place::NewChat => {
                // The person may have signed in since the tab was made ready.
                if shows_signed_out(&self.page.seen) && matches!(self.lease.found, Found::Ready { .. }) {
                    self.lease.found = Found::Used;
                }
                self.page.open_new_chat(&self.lease.found).await?;
                self.page.await_calm().await?;
                self.check_sign_in()?;
                if self.page.seen.view.as_ref().is_some_and(|view| view.questions > 0) {
                    self.notes.push("the site opened a chat that already had messages".into());
                }
                if let Err(failure) = self.page.provider.prepare(self.page.access()).await {
                    return Err(self.explain(failure).await);
                }
                self.choose_tier().await?;
            }
            Place::Continue(earlier) => {
                self.return_to(earlier).await?;
                self.choose_tier().await?;
                // Choosing a model makes some sites leave the chat.
                if self.request.tier.is_some() {
                    self.confirm_chat(earlier).await?;
                }
            }
            Place::Recover(bookmark) => {
                if self.is_past_provisional_address(bookmark).await? {
                    // The tab's own address is learnt again, as after a send.
                    self.address.url = None;
                } else {
                    self.reopen(bookmark).await?;
                }
                self.page.follow_turn(bookmark.mark.clone(), bookmark.turn_seen);
                return Ok(());
            }
        }
        self.page.refresh().await?;
        self.page.reach_editor().await
    }

    pub fn check_sign_in(&self) -> Result<(), Failure> {
        let needs_account = !self.request.allow_guest && matches!(self.request.place, Place::NewChat);
        if needs_account { refuse_guest(&self.page.seen) } else { Ok(()) }
    }

    /// Begins again on a newly loaded page, with nothing in its editor.
    pub async fn start_over(&mut self) -> Result<(), Failure> {
        self.lease.found = Found::Used;
        self.open().await?;
        self.attach_files().await
    }

    /// A limit or a sign-in that came up during a hook explains its failure better than the hook can.
    pub async fn explain(&mut self, failure: Failure) -> Failure {
        let obstacle = async {
            self.page.refresh().await?;
            self.page.until(way_to_editor).await
        };
        obstacle.await.err().unwrap_or(failure)
    }

    /// Whether this is the tab that had the chat, and it is still on the site.
    fn has_stayed(&self) -> bool {
        self.lease.found == Found::Wanted && self.page.seen.rules.allows(&self.page.seen.url)
    }

    /// The site may have replaced the saved address while no host was watching. The saved one then leads nowhere.
    async fn is_past_provisional_address(&mut self, bookmark: &Bookmark) -> Result<bool, Failure> {
        Ok(bookmark.provisional
            && self.has_stayed()
            && self.page.try_call("holdsTurn", bookmark.mark.clone()).await? == Some(true))
    }

    /// Loads the chat's address, unless this tab has stayed in the chat.
    async fn reopen(&mut self, bookmark: &Bookmark) -> Result<(), Failure> {
        let seen = &self.page.seen;
        match &bookmark.url {
            Some(url) if self.has_stayed() && is_same_chat(url, &seen.url) => Ok(()),
            Some(url) if seen.rules.allows(url) => self.page.load(&seen.rules.reopening(url)).await,
            None if self.has_stayed() => Ok(()),
            _ => Err(no_way_back()),
        }
    }

    async fn return_to(&mut self, earlier: &Bookmark) -> Result<(), Failure> {
        self.reopen(earlier).await?;
        self.confirm_chat(earlier).await?;
        // Until the site has finished with an earlier message, its send control is a stop control.
        let is_free = self.page.until(|seen, clock| {
            wall(seen, clock)?;
            Ok(match &seen.view {
                Some(view) if !view.stop && !view.busy => Some(true),
                Some(_) if !seen.is_working() && earlier.url.is_some() => {
                    clock.lasted("lingers", ms(1000)).then_some(false)
                }
                _ => None,
            })
        });
        if !is_free.await? {
            self.lease.found = Found::Used;
            self.reopen(earlier).await?;
            self.confirm_chat(earlier).await?;
        }
        Ok(())
    }

    /// A saved chat that fails to open leaves an empty one, sometimes at the same address.
    async fn confirm_chat(&mut self, earlier: &Bookmark) -> Result<(), Failure> {
        self.page.reach_editor().await?;
        let started = Instant::now();
        loop {
            let is_here = earlier.url.as_ref().is_none_or(|url| is_same_chat(url, &self.page.seen.url));
            let holds_turn =
                is_here && self.page.try_call("holdsTurn", earlier.mark.clone()).await? == Some(true);
            if holds_turn {
                return Ok(());
            }
            let patience = if is_here { HISTORY_LOADS } else { ms(1500) };
            if started.elapsed() > patience {
                let detail = "the saved chat did not open, so the follow-up was not sent";
                return Err(Failure::new(Outcome::SiteError, detail));
            }
            let shown = |seen: &Seen| seen.view.as_ref().map(|view| (view.questions, view.answers));
            let before = shown(&self.page.seen);
            let changed = self.page.until(|seen, clock| {
                wall(seen, clock)?;
                Ok((shown(seen) != before || clock.lasted("same", ms(250))).then_some(()))
            });
            changed.await?;
            self.page.reach_editor().await?;
        }
    }

    async fn choose_tier(&mut self) -> Result<(), Failure> {
        let Some(wish) = self.request.tier.filter(|wish| wish.tier() != Tier::Standard) else {
            return Ok(());
        };
        match (self.page.provider.select_tier(self.page.access(), wish.tier()).await, wish) {
            (Ok(label), _) => self.model = Some(label),
            (Err(failure), _) if failure.outcome == Outcome::BrowserLost => return Err(failure),
            (Err(failure), TierWish::Required(_)) => return Err(self.explain(failure).await),
            (Err(failure), TierWish::Preferred(tier)) => {
                self.notes.push(format!("used the current model, not the {tier} one: {}", failure.detail));
            }
        }
        Ok(())
    }
}

fn no_way_back() -> Failure {
    Failure::new(Outcome::BrowserLost, "the chat's tab has gone, and the site had given the chat no address")
}
