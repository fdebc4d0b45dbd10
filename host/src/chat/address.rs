//! The address of our chat: learning it from a site that changes its mind, and noticing when the tab has left it.

use std::time::Duration;

use tokio::time::Instant;

use super::clock::{Clock, ms};
use super::seen::Seen;
use crate::model::{Failure, Outcome};

/// No provisional address stands for this long.
const LASTING: Duration = ms(3000);
/// Except on a site that is known to replace the first one, which takes a request and so can be slow.
const LASTING_IF_UNREPLACED: Duration = ms(60_000);
const STILL_PROVISIONAL: Duration = ms(1000);

pub struct Address {
    /// Where the prompt was typed.
    pub began_at: String,
    pub url: Option<String>,
    /// When the site gave it. `None` for the address of a saved chat.
    given_at: Option<Instant>,
    was_replaced: bool,
    /// The tab now shows another chat, whose text must not be taken for ours.
    pub was_left: bool,
}

impl Address {
    pub fn new(began_at: &str, url: Option<String>) -> Self {
        Self { began_at: began_at.into(), url, given_at: None, was_replaced: false, was_left: false }
    }

    /// `is_ours` if the page shows our turn, or is about to.
    pub fn follow(&mut self, seen: &Seen, is_ours: bool, now: Instant) -> Result<(), Failure> {
        if self.url.as_ref() == Some(&seen.url) || !seen.rules.is_chat(&seen.url, &self.began_at) {
            return Ok(());
        }
        let site = &seen.rules.site;
        let lasting = if is_ours && self.is_provisional(seen) { LASTING_IF_UNREPLACED } else { LASTING };
        let is_lasting = self.given_at.is_none_or(|at| now >= at + lasting) && !site.chat_urls.is_empty();
        match &self.url {
            Some(url)
                if is_lasting
                    && !is_same_chat(url, &seen.url)
                    && !seen.url.starts_with(&format!("{url}/")) =>
            {
                self.was_left = true;
                return Err(Failure::new(Outcome::SiteError, "the tab was taken to another chat"));
            }
            Some(_) if is_lasting => {}
            _ if is_ours => {
                self.was_replaced = self.url.replace(seen.url.clone()).is_some();
                self.given_at = Some(now);
            }
            _ => {}
        }
        Ok(())
    }

    pub fn is_provisional(&self, seen: &Seen) -> bool {
        seen.rules.site.provisional_url_ms.is_some() && self.given_at.is_some() && !self.was_replaced
    }

    /// A quick answer can be over while the address is still a provisional one.
    pub fn is_final(&self, seen: &Seen, clock: &mut Clock) -> bool {
        let site = &seen.rules.site;
        match (&self.url, self.given_at, site.provisional_url_ms) {
            (None, ..) if seen.url == self.began_at || site.chat_urls.is_empty() => true,
            (None, ..) => clock.lasted("provisional", STILL_PROVISIONAL),
            (_, Some(at), Some(span)) => self.was_replaced || clock.passed(at, ms(span.into())),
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
    use crate::chat::rules::Rules;
    use crate::model::Site;

    fn at(url: &str) -> Seen {
        let (origins, chat_urls) = (vec!["https://a.test".into()], vec!["/c/".into()]);
        Seen::new(Rules::new(&Site { origins, chat_urls, ..Site::default() }), url.into())
    }

    #[test]
    fn an_address_may_be_replaced_at_first_but_later_means_another_chat() {
        let (mut address, start) = (Address::new("https://a.test/", None), Instant::now());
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
            Seen::new(Rules::new(&site), url.into())
        };
        let (mut address, start) = (Address::new("https://a.test/", None), Instant::now());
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
