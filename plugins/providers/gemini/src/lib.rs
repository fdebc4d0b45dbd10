//! Gemini. Its custom elements are stable; its `ng-*` classes and its model menu are not.

mod decoder;

use tabcouncil_sdk::NoticeKind::{Challenge, RateLimited, Refused, SiteError};
use tabcouncil_sdk::{Element, Error, Layout, Page, Provider, Result, Setting, Site, Tier};

const PICKER: &str = "[data-test-id='bard-mode-menu-button']";
const ROWS: &str = "gem-menu-item";
/// A locked row still claims to be enabled.
const OPEN_ROWS: &str = "gem-menu-item:not(:has(mat-icon[fonticon='lock']))";
const UPLOAD_MENU: &str = "button[aria-label='Upload & tools'], button[aria-label='Upload and tools'], \
    button[aria-label='Open upload file menu'], button.upload-card-button, button[aria-controls='upload-file-menu']";
const UPLOAD_FILES: &str =
    "[data-test-id='local-images-files-uploader-button'], [aria-label^='Upload files']";
const CODE: &str = "code[data-test-id='code-content']";
const FILE_INPUT: &str = "input[type='file']";

struct Gemini;

impl Provider for Gemini {
    fn site() -> Site {
        Site::new("gemini", "https://gemini.google.com/app")
            .decoded_requests(decoder::REQUESTS)
            .sign_in_urls([r"^https://(accounts|consent)\.(google|youtube)\.com/"])
            .challenge_urls([r"^https://www\.google\.com/sorry"])
            .chat_urls([r"^https://gemini\.google\.com(/u/\d+)?/app/\w+"])
            .answers_guests()
            .layout(layout())
            .notice(RateLimited, "reached your (daily )?limit|limit resets|已达到.{0,20}(上限|限额)")
            .notice(Challenge, "unusual traffic")
            .notice(SiteError, "something went wrong")
            .notice_as_answer(RateLimited, "You['’]ve reached your (daily )?limit.{0,120}|您?已达到.{0,20}(上限|限额).{0,40}")
            .notice_as_answer(
                SiteError,
                "(I seem to be encountering an error|I encountered an error doing what you asked|\
                 I['’]m having a hard time fulfilling your request)[.!]?( (Can|Could|Please) [^.?]{0,60}[.?])?",
            )
            .notice_as_answer(SiteError, r"Sorry, something went wrong\. Please try your request again\.?")
            .notice_as_answer(SiteError, r"You stopped this response\.?")
            .notice_as_answer(
                Refused,
                r"I (can['’]t help|cannot fulfill|['’]?a?m unable to help)( with)? (that|this)( request)?\.?|我(无法|不能)帮助[^。，]{0,12}。?",
            )
            .suffix("直接给出完整的分析。", "Give the complete analysis directly.")
    }

    fn select_tier(page: &Page, tier: Tier) -> Result<String> {
        let chosen = choose_model(page, tier);
        close_menu(page)?;
        let name = chosen?;
        let label = page.find_where(PICKER, |picker| names(picker, name))?.label();
        if tier == Tier::Strongest {
            let deepened = deepen_thinking(page);
            close_menu(page)?;
            deepened?;
        }
        Ok(label)
    }

    fn reveal_upload(page: &Page) -> Result {
        if page.query(FILE_INPUT)?.is_empty() {
            page.click_first(UPLOAD_MENU)?;
            let entry = page.find(UPLOAD_FILES)?;
            if page.query(FILE_INPUT)?.is_empty() {
                page.click(&entry)?;
            }
        }
        Ok(())
    }
}

/// Whether the text names this model, whatever its version: "3.8 Flash" does, "3.5 Flash-Lite" does not.
fn names(element: &Element, model: &str) -> bool {
    let label = element.label();
    label.match_indices(model).any(|(at, _)| {
        let rest = &label[at + model.len()..];
        !rest.starts_with(|next: char| next == '-' || next.is_lowercase()) && !rest.starts_with(" Lite")
    })
}

fn is_chosen(row: &Element) -> bool {
    row.is_on() || row.has_class("selected")
}

fn choose_model(page: &Page, tier: Tier) -> Result<&'static str> {
    let wanted: &[&str] = if tier == Tier::Fast { &["Flash"] } else { &["Argon", "Pro"] };
    page.click_first(PICKER)?;
    page.find(ROWS)?;
    let rows = page.visible(OPEN_ROWS)?;
    for model in wanted {
        if let Some(row) = rows.iter().find(|row| names(row, model) && !row.is_disabled()) {
            return page.click(row).map(|()| *model);
        }
    }
    Err(Error::model_unavailable(format!("this account does not offer {}", wanted.join(" or "))))
}

/// Depth is a submenu of levels, a single row, or absent.
fn deepen_thinking(page: &Page) -> Result {
    let deepest = |row: &Element| row.starts_with(&["High", "Extended thinking", "扩展思考"]);
    page.click_first(PICKER)?;
    page.find(ROWS)?;
    if let Some(submenu) = page.visible(ROWS)?.iter().find(|row| row.starts_with(&["Thinking level"])) {
        page.click(submenu)?;
        page.find_where(ROWS, deepest)?;
    }
    match page.visible(OPEN_ROWS)?.iter().find(|row| deepest(row) && !is_chosen(row)) {
        Some(row) => page.click(row),
        None => Ok(()),
    }
}

/// Escape leaves this menu open. A chosen row closes it by itself, though not at once.
fn close_menu(page: &Page) -> Result {
    let closed = || Ok(page.first(ROWS)?.is_none().then_some(()));
    if page.until(std::time::Duration::from_millis(400), closed)?.is_none() {
        page.click_first(PICKER)?;
    }
    Ok(())
}

fn layout() -> Layout {
    let draft = ":is(message-content, :has(message-content))";
    let second_draft = format!(".dual-response-panel {draft} ~ {draft}");
    Layout::new("main")
        .editor(["rich-textarea .ql-editor[contenteditable='true']"])
        .send([
            "button[aria-label='Send message']",
            "button[aria-label='发送']",
            "button[aria-label='傳送']",
            ".send-button:not(.stop) button:not(:has([fonticon='stop'], [data-mat-icon-name='stop']))",
            "button.send-button:not(.stop):not(:has([fonticon='stop'], [data-mat-icon-name='stop']))",
        ])
        .enter_sends()
        .stop([
            "button[aria-label='Stop response']",
            "button:has(mat-icon[fonticon='stop'], mat-icon[data-mat-icon-name='stop'])",
            ".send-button button[aria-label*='停止'], button.send-button[aria-label*='停止']",
        ])
        // Stop goes before this clears.
        .busy(["model-response .markdown[aria-busy='true']"])
        .exchange([".conversation-container"])
        .user_turn(["user-query"])
        .user_text([".query-text-line"])
        .assistant_turn(["model-response"])
        .answer([format!("message-content .markdown:not({second_draft} *)").as_str(), ".markdown-main-panel"])
        .finished([".response-footer.complete", "message-actions copy-button"])
        .reasoning(["thinking-overlay", "model-thoughts", "thinking-panel"])
        .exclude([".table-footer", ".response-footer", second_draft.as_str(), "immersive-panel toolbar"])
        .document_card(["immersive-entry-chip"])
        .document([
            "immersive-editor .ProseMirror",
            "deep-research-immersive-panel message-content .markdown:not(thinking-panel *)",
            "deep-research-immersive-panel",
            "immersive-panel",
        ])
        .document_title([
            "[data-test-id='artifact-text']",
            ":is(immersive-panel, deep-research-immersive-panel) toolbar h2",
        ])
        .image(["single-image", "generated-image"])
        .download(["download-generated-image-button"])
        .sources(["sources-list", "source-footnote", "sources-carousel-inline"])
        .code_block(["code-block"])
        .code_language([".code-block-decoration > span"])
        .code_text([CODE])
        .part("code_untrimmed", [CODE])
        .model([PICKER])
        .signed_out(["a[href*='accounts.google.com/ServiceLogin']"])
        .sign_in_labels(["Sign in", "登录"])
        .file_input(["input[type='file']:not([accept^='image'])", FILE_INPUT])
        .send_requests([r"BardFrontendService/StreamGenerate"])
        .request_spans_answer()
        // The newer transport. It outlasts the answer, and may be opened again in the middle of one.
        .set("channel_requests", Setting::texts([r"/v1/processSession"]))
}

tabcouncil_sdk::provider!(Gemini);

#[cfg(test)]
mod tests {
    use tabcouncil_sdk::testing::FakePage;

    use super::*;

    fn menu(open: &[&str]) -> FakePage {
        let rows = || open.iter().map(|row| Element::new(row));
        FakePage::new().with(PICKER, [Element::new("Flash-Lite")]).with(ROWS, rows()).with(OPEN_ROWS, rows())
    }

    #[test]
    fn fast_is_flash_and_not_flash_lite() {
        let fake = menu(&["3.5 Flash-Lite", "3.8 FlashAll-round help"]);
        let fake = fake.on(&format!("click {OPEN_ROWS}[1]"), PICKER, [Element::new("Flash")]);
        assert_eq!(Gemini::select_tier(&fake.page(), Tier::Fast).unwrap(), "Flash");
    }

    #[test]
    fn with_the_strong_models_locked_there_is_no_strongest() {
        let error =
            Gemini::select_tier(&menu(&["3.8 Flash Problem solving"]).page(), Tier::Strongest).unwrap_err();
        assert_eq!(error.kind, "model_unavailable");
    }
}
