//! Kimi. Its controls are plain `div`s with readable class names.

mod decoder;

use tabcouncil_sdk::NoticeKind::RateLimited;
use tabcouncil_sdk::{Element, Error, Input, Layout, Page, Provider, Result, Site, Tier};

const PICKER: &str = ".current-model, [data-testid='model-select-trigger']";
const ROWS: &str = ".model-item";
const EFFORT: &str = ".effort-item";
const EFFORTS: &str = ".effort-option";
const MOST_EFFORT: &[&str] = &["Max", "极致"];
const FILE_INPUT: &str = "input.hidden-input[type='file']";

struct Kimi;

impl Provider for Kimi {
    fn site() -> Site {
        let crowded = "Too many people are chatting with Kimi|(刚刚)?和 ?Kimi ?聊的人太多了|高峰期算力不足";
        Site::new("kimi", "https://www.kimi.com/")
            .decoded_requests(decoder::REQUESTS)
            .origins(["https://www.kimi.ai", "https://kimi.moonshot.cn"])
            .chat_urls([r"^https://[^/]+/chat/[\w-]+"])
            .provisional_url_ms(1500)
            .reopen_query("chat_enter_method=history")
            .layout(layout())
            .notice(RateLimited, crowded)
            .notice(RateLimited, "quota is used up|credits used up|额度已用完|次数已用完")
            .notice_as_answer(RateLimited, &format!("({crowded}).{{0,80}}"))
            .suffix(
                "用要点列出关键事实。不要运行任何代码。",
                "List the key facts as bullet points. Do not run any code.",
            )
    }

    fn select_tier(page: &Page, tier: Tier) -> Result<String> {
        let chosen = choose_model(page, tier);
        let name = chosen.or_else(|error| close_menu(page).and(Err(error)))?;
        page.find_where(PICKER, |picker| picker.starts_with(&[&name]))?;
        if tier == Tier::Strongest {
            let raised = raise_effort(page);
            close_menu(page)?;
            raised?;
        } else {
            close_menu(page)?;
        }
        Ok(page.find(PICKER)?.label())
    }

    fn reveal_upload(page: &Page) -> Result {
        if page.query(FILE_INPUT)?.is_empty() {
            page.click_first(".toolkit-trigger-btn")?;
        }
        Ok(())
    }
}

/// The start of a label such as "K3.1 Pro", and the version in it. The names change too often to be listed.
fn version(row: &Element) -> Option<(String, Vec<u32>)> {
    let label = row.label();
    let digits: String =
        label.strip_prefix('K')?.chars().take_while(|c| c.is_ascii_digit() || *c == '.').collect();
    let numbers = digits.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    Some((format!("K{digits}"), numbers))
}

/// Returns how the picker's label will start.
fn choose_model(page: &Page, tier: Tier) -> Result<String> {
    page.click_first(PICKER)?;
    page.find(ROWS)?;
    let mut rows = page.visible(ROWS)?;
    rows.retain(|row| !row.is_disabled() && !row.has_class("disabled"));
    let chosen = if tier == Tier::Fast {
        rows.iter().find(|row| row.starts_with(&["Instant"])).map(|row| (row, "Instant".to_owned()))
    } else {
        // Of equal versions, the one listed first.
        let versions = rows.iter().rev().filter_map(|row| Some((row, version(row)?)));
        versions.max_by(|a, b| a.1.1.cmp(&b.1.1)).map(|(row, (name, _))| (row, name))
    };
    let missing = || Error::model_unavailable(format!("the menu offers no {} model", tier.name()));
    let (row, name) = chosen.ok_or_else(missing)?;
    page.click(row).map(|()| name)
}

fn raise_effort(page: &Page) -> Result {
    close_menu(page)?;
    page.click_first(PICKER)?;
    page.find(ROWS)?;
    let Some(effort) = page.first(EFFORT)? else { return Ok(()) };
    page.hover(&effort)?;
    page.click(&page.find_where(EFFORTS, |option| option.starts_with(MOST_EFFORT))?)?;
    page.find_where(&format!("{PICKER}, {EFFORT}"), |shown| shown.contains(MOST_EFFORT)).map(drop)
}

/// Escape leaves this menu open.
fn close_menu(page: &Page) -> Result {
    if page.first(ROWS)?.is_some() {
        page.click_first(PICKER)?;
    }
    Ok(())
}

fn layout() -> Layout {
    Layout::new("main")
        .editor([
            ".chat-input-editor[data-lexical-editor='true']",
            ".chat-input-editor[contenteditable='true']",
        ])
        // Typing drops newlines, and a paste of about 1,500 characters becomes a file.
        .input(Input::Paste)
        .paste_chunk(1000)
        .send([".send-button-container:not(.disabled):not(.stop)"])
        .stop([".send-button-container.stop"])
        .user_turn([".chat-content-item-user", ".segment-user"])
        .user_text([".user-content"])
        .assistant_turn([".chat-content-item-assistant", ".segment-assistant"])
        .answer([".markdown-container:not(.toolcall-content-text) > .markdown"])
        .finished([".segment-assistant-actions"])
        .reasoning([".thinking-container", ".toolcall-container", ".container-block"])
        .exclude([".okc-cards-container", ".table-actions", ".toolcall-title-container"])
        .sources([".pua-ref-renderer", ".rag-tag"])
        .code_block([".segment-code"])
        .code_language([".segment-code-lang"])
        .code_text(["pre > code"])
        .model([".current-model .name"])
        .signed_out([".not-login-icon", ".next-sidebar-history-list__login"])
        .notice([
            ".chat-editor .chat-input-bar",
            ".modal-container",
            ".modal-mask [data-testid='confirm-dialog']",
        ])
        // The dialog's other button is Upgrade.
        .dismiss([".modal-mask [data-testid='confirm-dialog-cancel']"])
        .file_input([FILE_INPUT])
        .attachment(["[data-testid='input-attachment-list'] :is(.file-card-container, .image-thumbnail)"])
        .attachment_pending([
            "[data-testid='input-attachment-list'] .file-card-container:not(.success, .error)",
        ])
        .attachment_failed([
            "[data-testid='input-attachment-list'] :is(.file-card-container, .image-thumbnail).error",
        ])
        .send_requests([r"kimi\.gateway\.chat\.v1\.ChatService/Chat(\?|$)"])
        .request_spans_answer()
}

tabcouncil_sdk::provider!(Kimi);

#[cfg(test)]
mod tests {
    use tabcouncil_sdk::testing::FakePage;

    use super::*;

    #[test]
    fn strongest_is_the_highest_version() {
        let fake = FakePage::new()
            .with(PICKER, [Element::new("Instant")])
            .with(ROWS, ["Instant", "K2.8", "K\u{200b}3.1 Pro"].map(Element::new))
            .on(&format!("click {ROWS}[2]"), PICKER, [Element::new("K3.1 Pro")]);
        assert_eq!(Kimi::select_tier(&fake.page(), Tier::Strongest).unwrap(), "K3.1 Pro");
    }
}
