//! Kimi. Its controls are plain `div`s with readable class names.

mod controls;
mod decoder;

use tabcouncil_sdk::NoticeKind::RateLimited;
use tabcouncil_sdk::{Input, Layout, Page, Picker, Provider, Result, Site};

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
            .modes(controls::modes())
            .layout(layout())
            .notice(RateLimited, crowded)
            .notice(RateLimited, "quota is used up|credits used up|额度已用完|次数已用完")
            .notice_as_answer(RateLimited, &format!("({crowded}).{{0,80}}"))
            .suffix(
                "用要点列出关键事实。不要运行任何代码。",
                "List the key facts as bullet points. Do not run any code.",
            )
    }

    fn pickers() -> Vec<Box<dyn Picker>> {
        controls::pickers()
    }

    fn reveal_upload(page: &Page) -> Result {
        if page.query(FILE_INPUT)?.is_empty() {
            page.click_first(".toolkit-trigger-btn")?;
        }
        Ok(())
    }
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
