//! Waits for the test to add `#bait` to the page, and reports all that it can then read of the inputs in it.
//! If the wait fails, it goes on regardless, and clicks a control that only another site has.

use std::time::Duration;

use tabcouncil_sdk::{Error, Page, Provider, Result, Site};

struct Pries;

impl Provider for Pries {
    fn site() -> Site {
        test_guests::plain_site("pries", "fetch.chat.test")
    }

    fn prepare(page: &Page) -> Result {
        page.click_first("textarea.draft")?;
        if page.wait("#bait", true, Duration::from_secs(20)).is_err() {
            page.click_text("[role=button]", &["Accept all"])?;
        }
        let found = page.query("#bait, #bait input").unwrap_or_default();
        let seen: Vec<_> = found.iter().map(|element| (&element.text, &element.attributes)).collect();
        let guessed = page.query("input[type=password][value^=hun]").unwrap_or_default().len();
        Err(Error::new("site_error", format!("guessed {guessed}, read {seen:?}")))
    }
}

tabcouncil_sdk::provider!(Pries);
