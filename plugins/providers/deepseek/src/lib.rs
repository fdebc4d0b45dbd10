//! DeepSeek. Its `ds-*` classes are stable, and its controls have an icon and no label.

mod controls;
mod decoder;

use tabcouncil_sdk::NoticeKind::{Challenge, Harmless, RateLimited, Refused, SiteError, TooLong};
use tabcouncil_sdk::{Layout, Provider, Site};

const TOO_FREQUENT: &str = "Messages too frequent|消息发送过于频繁|Another message is being generated";
const OVERLOADED: &str = "Server is temporarily unavailable|The server is busy";
const CHAT_FULL: &str = "达到对话长度上限|length limit reached";

struct DeepSeek;

impl Provider for DeepSeek {
    fn site() -> Site {
        let with_advice =
            |wording: &str| format!(r"({wording})[.,，。]? ?((Please|Try|Start|请)[^.。]{{0,40}}[.。]?)?");
        Site::new("deepseek", "https://chat.deepseek.com/")
            .decoded_requests(decoder::REQUESTS)
            .sign_in_urls([r"^https://chat\.deepseek\.com/sign_in"])
            .chat_urls([r"/a/chat/s/[0-9a-f-]+"])
            .requires_sign_in()
            .modes(controls::modes())
            .layout(layout())
            .notice(Harmless, "模式已合并升级")
            .notice(RateLimited, TOO_FREQUENT)
            .notice(SiteError, OVERLOADED)
            .notice(TooLong, CHAT_FULL)
            .notice(Challenge, "verify you are human")
            .notice_as_answer(RateLimited, &with_advice(TOO_FREQUENT))
            .notice_as_answer(SiteError, &with_advice(OVERLOADED))
            .notice_as_answer(TooLong, &with_advice(CHAT_FULL))
            .notice_as_answer(
                Refused,
                r"Sorry, that['’]s beyond my current scope\. Let['’]s talk about something else\.",
            )
            .notice_as_answer(Refused, "你好，这个问题我暂时无法回答，让我们换个话题再聊聊吧。")
    }
}

fn layout() -> Layout {
    // Send and Stop are one button with two icons, so a second click on Send would stop the answer.
    let stop_icon = "svg path[d^='M2 4.88']";
    let round = "[role='button'].ds-button--primary.ds-button--circle";
    // Both roles have the same row. Before its present class, the text of a question had only a generated one.
    let question = ":has(.ds-collapsible-text, .fbb737a4)";
    Layout::new("main")
        .editor([
            "textarea[placeholder*='DeepSeek']",
            "textarea.ds-scroll-area",
            "textarea[name='search']",
            "#chat-input",
        ])
        .send([
            format!("{round}:not(.ds-button--disabled):not(:has({stop_icon}))").as_str(),
            "[role='button']:not(.ds-button--disabled):has(svg path[d^='M8.3125 0.98'])",
        ])
        .enter_sends()
        .stop([format!("[role='button']:has({stop_icon})").as_str()])
        .exchange(["[data-virtual-list-item-key]"])
        .user_turn([format!(".ds-message{question}").as_str()])
        .user_text([".ds-collapsible-text", ".fbb737a4"])
        .assistant_turn([format!(".ds-message:not({question})").as_str()])
        .answer([".ds-markdown.ds-assistant-message-main-content", ".ds-message > .ds-markdown"])
        .finished([
            "[role='button']:has(svg path[d^='M6.14929 4.02032']):not(.ds-message *)",
            ".ds-message ~ .ds-flex [role='button']",
        ])
        // The button has no mark of its own, but it is the only one under an answer that has a caption.
        .continue_control([".ds-message ~ * .ds-button:has(> span.ds-button__content)"])
        .reasoning([".ds-think-content"])
        .sources([".ds-markdown-cite"])
        .code_block([".md-code-block"])
        .code_text(["pre"])
        .challenge(["#challenge-form", "iframe[src*='challenges.cloudflare.com']"])
        .file_input(["input[type='file']"])
        .send_requests([r"/api/v0/chat/(completion|continue)(\?|$)"])
        .request_spans_answer()
}

tabcouncil_sdk::provider!(DeepSeek);
