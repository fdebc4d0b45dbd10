//! Claude, with the virtual transcript and with the markup before it.

mod decoder;

use tabcouncil_sdk::NoticeKind::{Challenge, Harmless, RateLimited, SiteError, TooLong};
use tabcouncil_sdk::{Element, Error, Layout, Page, Provider, Result, Site, Tier};

const PICKER: &str = "[data-testid='model-selector-dropdown']";
const ROWS: &str = "[role='menuitemradio']";
const SUBMENUS: &str = "[role='menuitem']";
const MENU: &str = "[role='menu']";

struct Claude;

impl Provider for Claude {
    fn site() -> Site {
        let overload = "Due to unexpected capacity constraints, Claude is unable to respond to your message";
        Site::new("claude", "https://claude.ai/new")
            .decoded_requests(decoder::REQUESTS)
            .sign_in_urls([
                r"^https://claude\.ai/log(in|out)\b",
                r"^https://(accounts\.(google|youtube)|appleid\.apple|auth\.anthropic)\.com/",
            ])
            .requires_sign_in()
            .chat_urls([r"^https://claude\.ai/chat/[0-9a-f-]+"])
            .layout(transcript())
            .layout(classic())
            .notice(Harmless, r"approaching (\S+ )?limit|used \d+% of your|continuing with usage credits")
            .notice(TooLong, "exceed the length limit")
            .notice(
                RateLimited,
                r"\d+-hour limit reached|reached your (weekly|session|usage) limit|out of (free )?messages",
            )
            .notice(SiteError, "unexpected capacity constraints")
            .notice(Challenge, "verify you are human")
            .notice_as_answer(SiteError, &format!(r"{overload}\.?( Please try again.{{0,80}})?"))
            .notice_as_answer(
                RateLimited,
                r"\d+-hour limit reached\W+resets .{0,40}|You['’]ve reached your weekly limit\.?",
            )
    }

    fn select_tier(page: &Page, tier: Tier) -> Result<String> {
        // Version numbers change often, and the family names do not.
        let families: &[&str] = if tier == Tier::Fast { &["Haiku", "Sonnet"] } else { &["Fable", "Opus"] };
        let chosen = choose_model(page, families);
        close_menus(page)?;
        let family = chosen?;
        if tier == Tier::Strongest {
            let raised = raise_effort(page);
            close_menus(page)?;
            raised?;
        }
        let shown = page.find_where(PICKER, |picker| picker.contains(&[family]))?;
        Ok(shown.label())
    }
}

fn is_open_to_us(row: &Element) -> bool {
    !row.is_disabled() && !row.contains(&["Upgrade", "升级"])
}

fn choose_model(page: &Page, families: &[&'static str]) -> Result<&'static str> {
    page.click_first(PICKER)?;
    page.find(ROWS)?;
    let offers = |family: &str| -> Result<Option<Element>> {
        Ok(page.visible(ROWS)?.into_iter().find(|row| row.starts_with(&[family]) && is_open_to_us(row)))
    };
    let more =
        page.visible(SUBMENUS)?.into_iter().find(|item| item.starts_with(&["More models", "更多模型"]));
    if let Some(more) = more.filter(|_| matches!(offers(families[0]), Ok(None))) {
        let listed: Vec<String> = page.visible(ROWS)?.iter().map(Element::label).collect();
        page.click(&more)?;
        page.find_where(ROWS, |row| !listed.contains(&row.label()))?;
    }
    for family in families {
        if let Some(row) = offers(family)? {
            return page.click(&row).map(|()| *family);
        }
    }
    Err(Error::model_unavailable(format!("this account offers neither {}", families.join(" nor "))))
}

/// Not every model has a choice of effort. Where one has, it is a submenu or a group of rows.
fn raise_effort(page: &Page) -> Result {
    page.click_first(PICKER)?;
    page.find(ROWS)?;
    if let Some(submenu) = page.visible(SUBMENUS)?.iter().find(|item| item.starts_with(&["Effort"])) {
        page.click(submenu)?;
        page.find_where(ROWS, |row| row.starts_with(&["High"]))?;
    }
    let rows = page.visible(ROWS)?;
    let best = ["Max", "Extra", "High"].into_iter().find_map(|level| {
        rows.iter().find(|row| row.starts_with(&[level]) && is_open_to_us(row)).map(|row| (level, row))
    });
    let Some((level, row)) = best.filter(|(_, row)| !row.is_on()) else { return Ok(()) };
    page.click(row)?;
    let names_it = |picker: &Element| {
        picker.contains(&[level]) || picker.attribute("aria-label").is_some_and(|label| label.contains(level))
    };
    page.find_where(PICKER, names_it).map(drop)
}

/// Escape closes one level at a time.
fn close_menus(page: &Page) -> Result {
    for _ in page.visible(MENU)? {
        page.press("Escape")?;
    }
    Ok(())
}

fn common(name: &str) -> Layout {
    Layout::new(name)
        .editor([
            "[data-testid='chat-input'][contenteditable='true']",
            "[data-testid='chat-input'] [contenteditable='true']",
        ])
        .send(["button[data-testid='chat-input-send']", "button[aria-label='Send message']"])
        .stop(["[data-testid='chat-input-stop']", "button[aria-label='Stop response']"])
        .enter_sends()
        // A paste of 4 KB has been seen to become a file.
        .paste_chunk(1000)
        .busy(["[data-is-streaming='true']", "[data-perf-row-streaming='true']"])
        .user_turn(["[data-testid='user-message']"])
        .exclude(["[data-find-omitted]", ".artifact-block-cell", "[class~='group/artifact-block']"])
        .sources(["a[class~='group/tag']"])
        .model([PICKER])
        .challenge(["#challenge-form", "iframe[src*='challenges.cloudflare.com']"])
        .file_input(["input[data-testid='file-upload']"])
        .attachment(["[data-testid='file-thumbnail']"])
        .send_requests([r"/chat_conversations/[^/]+/(retry_)?completion2?(\?|$)"])
}

fn transcript() -> Layout {
    common("transcript")
        .exchange(["[data-testid='transcript-row']"])
        .assistant_turn(["[data-testid='assistant-message']"])
        .answer(["[data-perf-reply-text]", "[data-cds='Prose']", ".standard-markdown"])
        .reasoning(["[data-cds='TurnStatus']"])
        .exclude(["[data-cds='MessageActions']"])
        .finished(["[data-testid='assistant-message'][data-is-streaming='false']"])
}

fn classic() -> Layout {
    common("classic")
        .exchange(["div[data-test-render-count]"])
        .assistant_turn(["div[data-is-streaming]:not([data-testid='assistant-message'])"])
        .answer([".standard-markdown, .progressive-markdown", ".font-claude-message > div > .grid"])
        // The answer's own row holds a second `.row-start-1`.
        .reasoning([".row-start-1:has(+ .row-start-2)"])
        .finished(["div[data-is-streaming='false']"])
}

tabcouncil_sdk::provider!(Claude);

#[cfg(test)]
mod tests {
    use tabcouncil_sdk::testing::FakePage;

    use super::*;

    fn menu(rows: &[&str]) -> FakePage {
        FakePage::new()
            .with(PICKER, [Element::new("Sonnet 5.5")])
            .with(ROWS, rows.iter().map(|row| Element::new(row)))
    }

    #[test]
    fn strongest_passes_over_a_locked_model() {
        let fake = menu(&["Fable 5.1Upgrade", "Opus 5.5", "Sonnet 5.5"]);
        let fake = fake.on(&format!("click {ROWS}[1]"), PICKER, [Element::new("Opus 5.5")]);
        assert_eq!(Claude::select_tier(&fake.page(), Tier::Strongest).unwrap(), "Opus 5.5");
    }

    #[test]
    fn a_click_that_changes_nothing_is_no_success() {
        assert!(Claude::select_tier(&menu(&["Haiku 5.5"]).page(), Tier::Fast).is_err());
    }
}
