//! What holds for most chat sites. A `.toml` with a `url` and a new name runs on this, and gives it the rest.

use tabcouncil_sdk::{Layout, NoticeKind, Provider, Setting, Site};

struct Generic;

impl Provider for Generic {
    fn site() -> Site {
        // No selector for a turn or an answer: on an unknown page, a guess could match the wrong text.
        let layout = Layout::new("generic")
            .enter_sends()
            .set("calm_ms", Setting::Number(1000))
            .file_input(["input[type=file]"])
            .challenge(["#challenge-form", "iframe[src*='challenges.cloudflare.com']"]);
        Site::new("generic", "")
            .sign_in_urls([r"^https?://[^?#]+/(log-?in|sign[-_]?in)([/?#]|$)"])
            .layout(layout)
            .notice(NoticeKind::SignedOut, "(log|sign) in to continue|session has expired|请先登录")
            .notice(NoticeKind::Challenge, "verify (that )?you are (a )?human")
            .notice(NoticeKind::RateLimited, "too many requests|rate limit (exceeded|reached)|请求过于频繁")
            .notice(NoticeKind::TooLong, "(message|prompt|input) is too long")
            .notice(NoticeKind::SiteError, "something went wrong|(server|network) error")
    }
}

tabcouncil_sdk::provider!(Generic);
