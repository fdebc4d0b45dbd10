//! The source of `tests/fixtures/plugins/provider-1.0.0.wasm`. It uses every function that the 1.0.0 world imports.

use std::time::Duration;

use tabcouncil_sdk::{Error, NoticeKind, Page, Provider, Result, Setting, Site, Tier};

struct Frozen;

impl Provider for Frozen {
    fn site() -> Site {
        let mut site = test_guests::plain_site("frozen", "fetch.chat.test")
            .notice(NoticeKind::RateLimited, "slow down")
            .suffix("简短。", "Be brief.")
            .set("never_a_setting", Setting::Flag(true));
        let layout = site.layouts.remove(0).enter_sends().max_chars(90_000).part("never_a_part", ["b"]);
        site.layout(layout)
    }

    fn prepare(page: &Page) -> Result {
        page.find("textarea.draft").map(drop)
    }

    fn select_tier(page: &Page, tier: Tier) -> Result<String> {
        page.wait_for(".row")?;
        let row = page.find_text(".row", &[tier.name()])?;
        page.hover(&row)?;
        page.focus(&row)?;
        page.click(&row)?;
        page.press(row.attribute("data-key").unwrap_or("Escape"))?;
        page.until(Duration::from_millis(40), || Ok(None::<()>))?;
        Ok(row.label())
    }

    fn reveal_upload(page: &Page) -> Result {
        // Hides whatever the page said, which the host must not let it do.
        let _ = page.query("input");
        Err(Error::signed_out("uploads need an account"))
    }
}

tabcouncil_sdk::provider!(Frozen);
