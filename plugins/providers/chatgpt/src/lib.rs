//! ChatGPT, in its three builds: the signed-in redesign, the light one for guests, and the one before both.

mod controls;
mod decoder;

use tabcouncil_sdk::NoticeKind::{Challenge, RateLimited, SignedOut, SiteError, TooLong};
use tabcouncil_sdk::{Input, Layout, Picker, Provider, Site};

use self::controls::PICKER;

struct ChatGpt;

impl Provider for ChatGpt {
    fn site() -> Site {
        Site::new("chatgpt", "https://chatgpt.com/")
            .decoded_requests(decoder::REQUESTS)
            .origins(["https://chat.openai.com"])
            .sign_in_urls([
                r"^https://auth0?\.openai\.com/",
                r"^https://chatgpt\.com/auth/",
                r"^https://(accounts\.(google|youtube)|appleid\.apple|login\.microsoftonline)\.com/",
            ])
            .chat_urls([r"/u?c/[0-9A-Za-z-]+([?#]|$)"])
            .output_origins([
                "https://connector-openai-deep-research.web-sandbox.oaiusercontent.com",
                "https://connector_openai_deep_research.web-sandbox.oaiusercontent.com",
            ])
            .download_url("/backend-api/sandbox/download?path={path}")
            .answers_guests()
            .project_urls([r"^https://[^/]+/g/[\w-]+"])
            .modes(controls::modes())
            .layout(redesign())
            .layout(guest())
            .layout(classic())
            .notice(RateLimited, "too many requests|making requests too quickly|temporarily limited access")
            .notice(RateLimited, "you['’]ve (reached|hit) (your|the|our) .{0,60}limit|usage (limit|cap)|额度.{0,20}用尽")
            .notice(TooLong, "reached the maximum length for this conversation|已达到此对话的长度上限")
            .notice(Challenge, "verify you are human|suspicious activity detected|unusual activity")
            .notice(SignedOut, "session has expired")
            .notice(SiteError, "something went wrong|thinking failed|unknown error|message send timed out")
            .notice_as_answer(TooLong, "You['’]ve reached the maximum length for this conversation.{0,120}")
            .notice_as_answer(TooLong, "你已达到此对话的长度上限.{0,60}")
            .notice_as_answer(
                SiteError,
                r"(Something went wrong( while generating the response)?|Thinking failed|Unknown error|Message send timed out)\.?( ?Retry)?",
            )
            .suffix("直接输出完整报告，不要解释方法论。", "Give the full report directly, without explaining your method.")
    }

    fn pickers() -> Vec<Box<dyn Picker>> {
        controls::pickers()
    }
}

fn common(name: &str) -> Layout {
    Layout::new(name)
        .enter_sends()
        .model([PICKER])
        .signed_out(["#modal-no-auth-login", "#modal-expired-session", "[data-testid='login-button']"])
        .challenge(["#challenge-form", "iframe[src*='challenges.cloudflare.com']"])
        .notice([".text-token-text-error"])
        .sources(["[data-testid='webpage-citation-pill']"])
        .document_card(["[id^='textdoc-message-']"])
        .document([
            "[id^='textdoc-message-'] :is(.markdown, .ProseMirror, .cm-editor, pre)",
            "iframe[title='internal://deep-research']",
        ])
        .image([
            "[class*='imagegen-image'], [data-chatgpt-mermaid-preview]",
            "[class*='imagegen']:has(img), img[src*='/backend-api/estuary/content']:not([data-message-author-role='user'] *)",
        ])
        .download([
            "a[href^='sandbox:'], .behavior-btn",
            "a[href^='/backend-api/files/'], a[href^='https://chatgpt.com/backend-api/files/']",
            "a[href^='/backend-api/sandbox/download'], a[href^='https://chatgpt.com/backend-api/sandbox/download']",
        ])
        .approval(["[data-testid='tool-approval-card']"])
        .bold(["[data-d-default-strong]"])
        .italic(["[data-d-font-style='italic']"])
        // The request can hand the answer to another stream and end, so it is no sign of the end.
        .send_requests([r"/backend-api/f/conversation(\?|$)"])
        .late_text_ms(2000)
}

/// A paste of more than 5,000 characters may become a file.
fn prose_mirror(layout: Layout) -> Layout {
    layout.input(Input::Paste).paste_chunk(4000).max_chars(1_048_572)
}

fn redesign() -> Layout {
    prose_mirror(common("redesign"))
        .editor(["form[data-chatgpt-composer] [data-composer-markdown][contenteditable='true']"])
        .send([
            "form[data-chatgpt-composer] button[aria-label='Send']",
            "form[data-chatgpt-composer] button[type='submit']:not([aria-label^='Stop'])",
        ])
        .stop([
            "form[data-chatgpt-composer] button[aria-label='Stop']",
            "button[aria-label='Stop streaming']",
            // In other languages only its icon tells it from the buttons beside it.
            "form[data-chatgpt-composer] button:has(path[d^='M4.5 5.75'])",
        ])
        .exchange(["[data-turn-key]"])
        .user_turn(["[data-chatgpt-search-unit-key$=':user']", "[data-content-search-unit-key$=':user']"])
        .user_text(["[data-user-message-bubble]"])
        .assistant_turn([
            "[data-chatgpt-search-unit-key$=':assistant']",
            "[data-content-search-unit-key$=':assistant']",
        ])
        // Progress notes are drawn as the answer is, but with a tone.
        .answer(["[data-markdown-text-style='assistant-message']:not([data-markdown-text-tone])"])
        .reasoning(["[data-chatgpt-agent-turn-start] + div", "[data-markdown-text-tone]"])
        .busy(["[class*='cadencedShimmer']"])
        .finished([".turn-action-controls:has(button)"])
        .exclude(["h4.sr-only", "[class*='activity-header']", "[data-markdown-copy='exclude']"])
        .sources(["[data-d-component='badge']"])
        .code_block(["div[data-markdown-copy='code-block']"])
        .code_language(["[data-markdown-copy='exclude'] .truncate"])
        .file_input([
            "form[data-chatgpt-composer] input[type='file']:not([accept])",
            "form input[type='file']",
        ])
}

fn guest() -> Layout {
    common("guest")
        .for_guests()
        .editor(["textarea#mobile-composer-prompt"])
        .send(["button[aria-label='Send message']", "[data-composer-submit]:not([aria-label^='Stop'])"])
        .stop(["button[aria-label='Stop generating']", "button[aria-label='Stop streaming']"])
        .user_turn(["li[data-message-role='user']"])
        .user_text(["[data-user-message-copy]"])
        .assistant_turn(["li[data-message-role='assistant']"])
        .answer(["[data-assistant-markdown]"])
        .finished([
            "li[data-message-role='assistant'][data-message-complete]",
            "[data-assistant-message-actions]",
        ])
        .exclude(["[data-message-attribution]", "[data-message-content-controls]"])
}

fn classic() -> Layout {
    prose_mirror(common("classic"))
        .editor(["#prompt-textarea[contenteditable='true']"])
        .send(["[data-testid='send-button']"])
        .stop(["[data-testid='stop-button']"])
        .busy([".loading-shimmer"])
        // This stands in for the editor while the page loads, and healing must not take it for the real one.
        .exclude(["textarea[name='prompt-textarea']"])
        .exchange(["[data-testid^='conversation-turn-']"])
        .user_turn(["[data-message-author-role='user']"])
        .user_text([".whitespace-pre-wrap"])
        .assistant_turn(["[data-turn='assistant']", "[data-message-author-role='assistant']"])
        .answer([".markdown"])
        .part("code_untrimmed", ["pre code[class*='language-']"])
        .finished(["[data-testid='copy-turn-action-button']"])
        .file_input(["form input[type='file']:not([accept])", "#upload-photos"])
}

tabcouncil_sdk::provider!(ChatGpt);
