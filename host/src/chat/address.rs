//! The address of our chat: learns it from a site that may replace it, and notices when the tab has left it.

use std::time::Duration;

use tokio::time::Instant;

use super::page::state::PageState;
use super::timer::{ConditionTimer, ms};
use crate::model::{Failure, Outcome};

/// A site replaces a provisional address sooner than this, so a later change means another chat.
const FINAL_AFTER: Duration = ms(3000);
/// The same on a site that is known to replace the first address, which takes a request and so can be slow.
const FINAL_AFTER_IF_PROVISIONAL: Duration = ms(60_000);
/// An address that is not yet a chat's becomes one within a request's round trip, or not at all.
const CHAT_ADDRESS_TIMEOUT: Duration = ms(1000);

pub struct ChatAddress {
    /// Where the prompt was typed.
    pub began_at: String,
    pub url: Option<String>,
    /// When the site gave it. `None` for the address of a saved chat.
    given_at: Option<Instant>,
    was_replaced: bool,
    /// The tab now shows another chat, whose text must not be taken for ours.
    pub was_left: bool,
    /// A temporary chat cannot be loaded again, whatever address it shows, so none is learnt.
    pub is_temporary: bool,
}

impl ChatAddress {
    pub fn new(began_at: &str, url: Option<String>) -> Self {
        Self {
            began_at: began_at.into(),
            url,
            given_at: None,
            was_replaced: false,
            was_left: false,
            is_temporary: false,
        }
    }

    /// `is_ours` if the page shows our turn, or is about to.
    pub fn follow(&mut self, state: &PageState, is_ours: bool, now: Instant) -> Result<(), Failure> {
        if self.is_temporary
            || self.url.as_ref() == Some(&state.url)
            || !state.rules.is_chat(&state.url, &self.began_at)
        {
            return Ok(());
        }
        let site = &state.rules.site;
        let lasting =
            if is_ours && self.is_provisional(state) { FINAL_AFTER_IF_PROVISIONAL } else { FINAL_AFTER };
        let is_lasting = self.given_at.is_none_or(|at| now >= at + lasting) && !site.chat_urls.is_empty();
        match &self.url {
            Some(url)
                if is_lasting
                    && !is_same_chat(url, &state.url)
                    && !state.url.starts_with(&format!("{url}/")) =>
            {
                self.was_left = true;
                return Err(Failure::new(Outcome::SiteError, "the tab was taken to another chat"));
            }
            Some(_) if is_lasting => {}
            _ if is_ours => {
                self.was_replaced = self.url.replace(state.url.clone()).is_some();
                self.given_at = Some(now);
            }
            _ => {}
        }
        Ok(())
    }

    pub fn is_provisional(&self, state: &PageState) -> bool {
        state.rules.site.provisional_url_ms.is_some() && self.given_at.is_some() && !self.was_replaced
    }

    /// A quick answer can be over while the address is still a provisional one.
    pub fn is_final(&self, state: &PageState, timer: &mut ConditionTimer) -> bool {
        let site = &state.rules.site;
        match (&self.url, self.given_at, site.provisional_url_ms) {
            (None, ..) if self.is_temporary || state.url == self.began_at || site.chat_urls.is_empty() => {
                true
            }
            (None, ..) => timer.lasted("provisional", CHAT_ADDRESS_TIMEOUT),
            (_, Some(at), Some(span)) => self.was_replaced || timer.passed(at, ms(span.into())),
            _ => true,
        }
    }
}

/// Sites add and drop parts of the query as they please, but some keep the chat's id there.
pub fn is_same_chat(saved: &str, now: &str) -> bool {
    let (Ok(saved), Ok(now)) = (url::Url::parse(saved), url::Url::parse(now)) else { return false };
    let is_id = |value: &str| value.len() >= 6 && value.contains(|letter: char| letter.is_ascii_digit());
    let mut ids = saved.query_pairs().filter(|(_, value)| is_id(value));
    (saved.origin(), saved.path(), saved.fragment()) == (now.origin(), now.path(), now.fragment())
        && ids.all(|id| now.query_pairs().any(|other| other == id))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chat::rules::SiteRules;
    use crate::model::Site;

    fn at(url: &str) -> PageState {
        let (origins, chat_urls) = (vec!["https://a.test".into()], vec!["/c/".into()]);
        PageState::new(SiteRules::new(&Site { origins, chat_urls, ..Site::default() }), url.into())
    }

    #[test]
    fn an_address_may_be_replaced_at_first_but_later_means_another_chat() {
        let (mut address, start) = (ChatAddress::new("https://a.test/", None), Instant::now());
        address.follow(&at("https://a.test/c/draft"), true, start).unwrap();
        address.follow(&at("https://a.test/c/1"), true, start + ms(200)).unwrap();
        address.follow(&at("https://a.test/c/1?panel=open"), true, start + ms(9000)).unwrap();
        assert!(address.follow(&at("https://a.test/c/2"), true, start + ms(9000)).is_err());
        assert_eq!((address.url.as_deref(), address.was_left), (Some("https://a.test/c/1"), true));
    }

    #[test]
    fn a_site_that_is_known_to_replace_the_address_may_do_so_late_but_only_once() {
        let at = |url: &str| {
            let site = Site { provisional_url_ms: Some(1500), ..at(url).rules.site.clone() };
            PageState::new(SiteRules::new(&site), url.into())
        };
        let (mut address, start) = (ChatAddress::new("https://a.test/", None), Instant::now());
        address.follow(&at("https://a.test/c/draft"), true, start).unwrap();
        address.follow(&at("https://a.test/c/1"), true, start + ms(9000)).unwrap();
        assert_eq!(address.url.as_deref(), Some("https://a.test/c/1"));
        assert!(address.follow(&at("https://a.test/c/2"), true, start + ms(13_000)).is_err());
    }

    #[test]
    fn an_id_in_the_query_tells_chats_apart() {
        assert!(is_same_chat("https://a.test/c?id=123456&from=new", "https://a.test/c?from=list&id=123456"));
        assert!(!is_same_chat("https://a.test/c?id=123456", "https://a.test/c?id=654321"));
        assert!(!is_same_chat("https://a.test/#/chat/1", "https://a.test/#/chat/2"));
    }
}
