//! Qwen: Qianwen and Qwen Studio, two unrelated applications with no selector in common.

mod controls;
mod decoder;

use tabcouncil_sdk::NoticeKind::{RateLimited, SiteError};
use tabcouncil_sdk::{Layout, Page, Picker, Provider, Result, Site};

const STUDIO_EDITOR: &str = "textarea.message-input-textarea";
const FILE_INPUT: &str = "input[type='file']";
const QUOTA: &str = "reached the daily usage limit|reached the upper limit for today|rate limit exceeded|\
    too many requests in a short period";

struct Qwen;

impl Provider for Qwen {
    fn site() -> Site {
        let oops = "Oops! There was an issue connecting to";
        Site::new("qwen", "https://www.qianwen.com/")
            .decoded_requests(decoder::REQUESTS)
            .origins(["https://chat.qwen.ai"])
            .sign_in_urls([r"^https://(passport\.(qianwen|aliyun)|login\.aliyun)\.com/"])
            .challenge_urls([r"^https://[^?#]+/punish\b"])
            .chat_urls([r"qianwen\.com/chat/[0-9a-f]{32}", r"chat\.qwen\.ai/c/[0-9a-f-]{36}"])
            .answers_guests()
            .modes(controls::modes())
            .layout(qianwen())
            .layout(studio())
            .notice(RateLimited, QUOTA)
            .notice(SiteError, oops)
            .notice_as_answer(RateLimited, &format!("(?s){oops} .{{0,80}}({QUOTA}).{{0,120}}"))
            .notice_as_answer(RateLimited, r"You have reached the daily usage limit\. Please wait.{0,80}")
            .notice_as_answer(SiteError, &format!("(?s){oops} .{{0,200}}"))
            .suffix("每个结论标注信息来源。", "Cite a source for each conclusion.")
    }

    fn pickers() -> Vec<Box<dyn Picker>> {
        controls::pickers()
    }

    fn reveal_upload(page: &Page) -> Result {
        if page.query(FILE_INPUT)?.is_empty() {
            page.click_first("button[aria-label='添加附件']")?;
        }
        Ok(())
    }
}

fn qianwen() -> Layout {
    Layout::new("qianwen")
        .editor(["[data-slate-editor='true'][contenteditable='true']"])
        .send([
            "button[aria-label='发送消息']",
            "[data-session-switch-target='send-query']:not([aria-label='停止回答'])",
        ])
        .enter_sends()
        .stop(["button[aria-label='停止回答']"])
        .exchange([".chat-round"])
        .user_turn(["[data-chat-question-wrap]"])
        .user_text([".question-text-card"])
        .assistant_turn(["[data-chat-answers-wrap]"])
        .answer([".answer-common-card .qk-markdown"])
        // The body is marked complete about a second after Stop has gone.
        .finished([
            ".answer-common-card .qk-markdown-complete:not([class*='thinkingContent'] *)",
            "[data-answer-feedback-toolbar]",
        ])
        .reasoning(["[class*='thinkingContent']"])
        .exclude([
            ".qc-thinking-header",
            "[class*='recommend-query']",
            "[class*='video_note_list']",
            "[data-card-highlight-target]",
            ".qk-md-table-action",
        ])
        .code_block([".qw-md-code"])
        .code_language([".sticky span"])
        .signed_out(["[role='alert-biz-modal']:has(iframe)", "iframe[src*='passport.qianwen.com']"])
        .sign_in_labels(["登录"])
        .challenge([".baxia-dialog-content iframe", "iframe[src*='/punish']"])
        .file_input([FILE_INPUT])
        .send_requests([r"^https://chat2\.qianwen\.com/api/v2/chat(\?|$)"])
        .request_spans_answer()
}

fn studio() -> Layout {
    Layout::new("studio")
        .editor([STUDIO_EDITOR])
        .max_chars(131_072)
        .send(["button.send-button"])
        .enter_sends()
        // It can stay, disabled, after the end.
        .stop(["button.stop-button:not([disabled]):not(.disabled)"])
        .user_turn([".qwen-chat-message-user"])
        .user_text([".user-message-content"])
        .assistant_turn([".qwen-chat-message-assistant"])
        .answer([".response-message-content.phase-answer", ".response-message-content .qwen-markdown"])
        .finished([".response-message-footer"])
        .reasoning([".qwen-chat-thinking-tool-status-card-wraper"])
        .exclude([".qwen-markdown-table-header"])
        .sources([".qwen-chat-package-comp-source-list"])
        .code_block(["pre.qwen-markdown-code"])
        .code_language([".qwen-markdown-code-header > :first-child"])
        .model(["#qwen-chat-header-left .ant-dropdown-trigger"])
        .file_input(["input#filesUpload"])
        .send_requests([r"/api/v2/chat/completions"])
        .request_spans_answer()
}

tabcouncil_sdk::provider!(Qwen);
