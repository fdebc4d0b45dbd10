//! A provider's patterns for addresses and wording, compiled.

use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use regex_lite::{Regex, RegexBuilder};
use url::Url;

use crate::model::{Failure, Layout, NoticeKind, Outcome, Site};

/// No site's notice is longer than this, so no longer answer is one.
pub const LONGEST_NOTICE: usize = 1200;

/// Common wordings of a usage limit, for a site whose own wording is not known. It never applies to an answer.
static ANY_LIMIT: LazyLock<Regex> = LazyLock::new(|| {
    let wordings = [
        r"(have|'ve) (reached|hit|exceeded) (your|the) .{0,20}(usage|rate|daily|weekly) (limit|quota)",
        r"(usage|rate|daily|weekly) limit (reached|exceeded)|too many requests|quota (is )?(exceeded|used up)",
        "(额度|次数)已用[完尽]|过于频繁",
    ];
    Regex::new(&format!("(?i){}", wordings.join("|"))).expect("a valid pattern")
});

pub struct SiteRules {
    pub site: Site,
    sign_in: Vec<Regex>,
    challenge: Vec<Regex>,
    chats: Vec<Regex>,
    sends: Vec<Regex>,
    channels: Vec<Regex>,
    outside_answer: Vec<(NoticeKind, Regex)>,
    as_answer: Vec<(NoticeKind, Regex)>,
}

pub fn compile<'a>(patterns: impl IntoIterator<Item = &'a String>) -> Vec<Regex> {
    patterns.into_iter().filter_map(|pattern| Regex::new(pattern).ok()).collect()
}

pub fn any_matches(patterns: &[Regex], text: &str) -> bool {
    patterns.iter().any(|pattern| pattern.is_match(text))
}

/// Empty for an address that is not on the web.
pub fn origin_of(url: &str) -> String {
    crate::plugin::origin_of(url).unwrap_or_default()
}

impl SiteRules {
    pub fn new(site: &Site) -> Self {
        let wording = |as_answer: bool| {
            let notices = site.notices.iter().filter(|notice| notice.as_answer == as_answer);
            let compiled = notices.filter_map(|notice| {
                let pattern = if as_answer { &format!("^(?:{})$", notice.pattern) } else { &notice.pattern };
                Some((notice.kind, RegexBuilder::new(pattern).case_insensitive(true).build().ok()?))
            });
            compiled.collect()
        };
        let mut site_with_layout = site.clone();
        if site.layouts.is_empty() {
            site_with_layout.layouts.push(Layout::default());
        }
        Self {
            sign_in: compile(&site.sign_in_urls),
            challenge: compile(&site.challenge_urls),
            chats: compile(&site.chat_urls),
            sends: compile(site.layouts.iter().flat_map(|layout| &layout.send_requests)),
            channels: compile(site.layouts.iter().flat_map(|layout| &layout.channel_requests)),
            outside_answer: wording(false),
            as_answer: wording(true),
            site: site_with_layout,
        }
    }

    pub fn layout(&self, index: usize) -> &Layout {
        self.site.layouts.get(index).unwrap_or(&self.site.layouts[0])
    }

    /// Whether our script may run, and keys be pressed, at this address.
    pub fn allows(&self, url: &str) -> bool {
        let origin = origin_of(url);
        self.site.origins.contains(&origin)
            && !self.site.output_origins.contains(&origin)
            && !self.is_sign_in(url)
            && !self.is_challenge(url)
    }

    pub fn is_sign_in(&self, url: &str) -> bool {
        any_matches(&self.sign_in, url)
    }

    pub fn is_challenge(&self, url: &str) -> bool {
        any_matches(&self.challenge, url)
    }

    pub fn is_send_request(&self, url: &str) -> bool {
        any_matches(&self.sends, url) || self.is_channel_request(url)
    }

    pub fn is_channel_request(&self, url: &str) -> bool {
        any_matches(&self.channels, url)
    }

    /// Without patterns, any address of the site but the one at which the chat began will do.
    pub fn is_chat(&self, url: &str, began_at: &str) -> bool {
        self.allows(url)
            && if self.chats.is_empty() { url != began_at } else { any_matches(&self.chats, url) }
    }

    /// The address from which a saved chat loads.
    pub fn reopening(&self, chat: &str) -> String {
        let (Some(extra), Ok(mut url)) = (&self.site.reopen_query, Url::parse(chat)) else {
            return chat.into();
        };
        let name = extra.split('=').next();
        let others = url
            .query()
            .unwrap_or("")
            .split('&')
            .filter(|pair| !pair.is_empty() && pair.split('=').next() != name);
        let query = others.chain([extra.as_str()]).collect::<Vec<_>>().join("&");
        url.set_query(Some(&query));
        url.into()
    }

    /// What a text means that the site itself shows, such as a banner or a dialog.
    pub fn notice(&self, text: &str) -> Option<NoticeKind> {
        let plain = text.replace('’', "'");
        let found = self
            .outside_answer
            .iter()
            .filter(|(_, pattern)| pattern.is_match(text) || pattern.is_match(&plain));
        let kinds: Vec<_> = found.map(|(kind, _)| *kind).collect();
        let harmless = kinds.iter().find(|kind| **kind == NoticeKind::Harmless);
        let known = harmless.or(kinds.first()).copied().or_else(|| self.notice_as_answer(text));
        known.or_else(|| ANY_LIMIT.is_match(&plain).then_some(NoticeKind::RateLimited))
    }

    /// What an answer means, if the whole of it is one of the site's own texts.
    pub fn notice_as_answer(&self, answer: &str) -> Option<NoticeKind> {
        let words = Some(answer).filter(|answer| answer.len() <= LONGEST_NOTICE)?.split_whitespace();
        let text = words.collect::<Vec<_>>().join(" ");
        let plain = text.replace('’', "'");
        let found =
            self.as_answer.iter().find(|(_, pattern)| pattern.is_match(&text) || pattern.is_match(&plain));
        found.map(|(kind, _)| *kind)
    }
}

/// `utc_offset` is the page's time zone, in minutes.
pub fn failure_for(kind: NoticeKind, text: &str, utc_offset: i64) -> Option<Failure> {
    let outcome = match kind {
        NoticeKind::SignedOut => Outcome::SignedOut,
        NoticeKind::Challenge => Outcome::Challenge,
        NoticeKind::RateLimited => Outcome::RateLimited,
        NoticeKind::Refused => Outcome::Refused,
        NoticeKind::SiteError => Outcome::SiteError,
        NoticeKind::TooLong => Outcome::TooLong,
        NoticeKind::Harmless => return None,
    };
    let minutes =
        SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs() / 60).cast_signed() + utc_offset;
    let retry_after = (outcome == Outcome::RateLimited).then(|| reset_time(text, minutes)).flatten();
    Some(Failure { retry_after, ..Failure::new(outcome, format!("the site says {}", quote(text))) })
}

pub fn quote(text: &str) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let start: String = words.chars().filter(|letter| !letter.is_control()).take(240).collect();
    format!("\"{start}{}\"", if start.len() < words.len() { "…" } else { "" })
}

/// Reads "wait 3 hours" or "resets 6:30 PM", but not the "5-hour" that names a limit.
fn reset_time(text: &str, local_minutes: i64) -> Option<Duration> {
    const DAY: i64 = 24 * 60;
    static SPAN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(?:(?:in|wait|after|and) |请在? ?|等待 ?)(\d{1,4}) ?(s|m|h|d|秒|分|个?小时|天)")
            .expect("a valid pattern")
    });
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\b(\d{1,2})(?::(\d\d) ?([ap]m)?| ?([ap]m))\b").expect("a valid pattern")
    });
    let spans = SPAN.captures_iter(text).filter_map(|found| {
        let unit = match found[2].to_lowercase().as_str() {
            "s" | "秒" => 1,
            "m" | "分" => 60,
            "d" | "天" => 86_400,
            _ => 3600,
        };
        Some(Duration::from_secs(found[1].parse::<u64>().ok()? * unit))
    });
    spans.reduce(|sum, span| sum + span).or_else(|| {
        let found = TIME.captures(text)?;
        let hour: i64 = found[1].parse().ok()?;
        let half = found.get(3).or(found.get(4)).map(|half| half.as_str().eq_ignore_ascii_case("pm"));
        let hour = half.map_or(hour, |afternoon| hour % 12 + 12 * i64::from(afternoon));
        let minute: i64 = found.get(2).map_or(Ok(0), |minute| minute.as_str().parse()).ok()?;
        let wait = (hour * 60 + minute - local_minutes).rem_euclid(DAY);
        Some(Duration::from_secs(wait.max(1).unsigned_abs() * 60))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Notice;

    #[test]
    fn a_reset_time_is_read_as_a_span_or_a_time_of_day() {
        let at_five_pm = |text| reset_time(text, 17 * 60).map(|span| span.as_secs() / 60);
        assert_eq!(at_five_pm("Please wait 3 hours and 10 minutes"), Some(190));
        assert_eq!(at_five_pm("请在 20 分钟后重试"), Some(20));
        assert_eq!(at_five_pm("5-hour limit reached - resets 6:30 PM"), Some(90));
        assert_eq!(at_five_pm("resets 1am"), Some(8 * 60));
        assert_eq!(at_five_pm("You have sent 40 messages"), None);
    }

    #[test]
    fn an_answer_is_a_notice_only_as_a_whole() {
        let notice = |kind, pattern: &str, as_answer| Notice { kind, pattern: pattern.into(), as_answer };
        let notices = vec![
            notice(NoticeKind::RateLimited, "limit", false),
            notice(NoticeKind::Harmless, "approaching", false),
            notice(NoticeKind::Refused, r"that's beyond me\.|no", true),
        ];
        let rules = SiteRules::new(&Site { notices, ..Site::default() });
        assert_eq!(rules.notice_as_answer("That’s beyond\nme."), Some(NoticeKind::Refused));
        assert_eq!(rules.notice_as_answer("It said: that's beyond me."), None);
        assert_eq!(rules.notice_as_answer("limit"), None);
        assert_eq!(rules.notice("Approaching your limit"), Some(NoticeKind::Harmless));
    }

    #[test]
    fn a_limit_is_known_outside_an_answer_even_where_the_plugin_has_no_wording() {
        let (rules, text) = (SiteRules::new(&Site::default()), "You’ve reached your usage limit.");
        assert_eq!((rules.notice(text), rules.notice_as_answer(text)), (Some(NoticeKind::RateLimited), None));
        assert_eq!(rules.notice("Upgrade for a higher usage limit"), None);
    }

    #[test]
    fn the_reopening_query_takes_the_place_of_its_namesake() {
        let rules = SiteRules::new(&Site { reopen_query: Some("from=history".into()), ..Site::default() });
        assert_eq!(
            rules.reopening("https://a.test/c/1?from=new&id=2#x"),
            "https://a.test/c/1?id=2&from=history#x"
        );
    }
}
