//! MiMo. Its routes are in the address's fragment.

mod controls;
mod decoder;

use tabcouncil_sdk::{Layout, Picker, Provider, Site};

struct MiMo;

impl Provider for MiMo {
    fn site() -> Site {
        Site::new("mimo", "https://aistudio.xiaomimimo.com/#/c")
            .decoded_requests(decoder::REQUESTS)
            .sign_in_urls([r"^https://account\.xiaomi\.com/"])
            .chat_urls([r"#/(chat|ultra)/[0-9a-f]{32}"])
            .layout(layout())
    }

    fn pickers() -> Vec<Box<dyn Picker>> {
        controls::pickers()
    }
}

/// The two known builds differ in too little to tell apart, so each list has the newer first.
fn layout() -> Layout {
    Layout::new("main")
        .editor(["textarea[placeholder='Ask me anything']", "textarea[placeholder^='有问题']", "textarea[maxlength='50000']"])
        .max_chars(50_000)
        // The older build has one button for both, with another icon while it answers.
        .send([
            "button[aria-label='Send message']",
            "button[data-track-id='home_send_btn']:not([aria-label='Stop']):not(:has(svg[viewBox='0 0 24 24']))",
        ])
        .enter_sends()
        .stop([
            "button[aria-label='Stop']",
            "button[data-track-id='home_send_btn']:not([aria-label='Send message']):has(svg[viewBox='0 0 24 24'])",
        ])
        .busy([".markdown-prose[data-is-typing='true']"])
        .user_turn(["div.relative.flex.w-full.mx-auto:has(.bg-mimo-bg-message)"])
        .user_text([".bg-mimo-bg-message"])
        .assistant_turn(["div.relative.flex.w-full.mx-auto:not(:has(.bg-mimo-bg-message, textarea))"])
        .answer([".markdown-blocks", ".markdown-prose", "[class*='Markdown_markdown__']"])
        .reasoning(["[class*='collapsibleContent']", ".markdown-prose:not(.markdown-blocks *) > div.mb-2:first-child"])
        // Code is drawn twice.
        .exclude(["[class*='overlayPlaceholder']", "pre header", "[class*='languageLabel']"])
        .code_language(["[class*='languageLabel']"])
        .code_text(["[class*='overlayContent'] pre.shiki code"])
        .signed_out(["textarea[placeholder^='Sign in']", "textarea[placeholder*='登录']"])
        .dismiss(["button[aria-label='关闭公告']"])
        .file_input(["input[type='file']"])
        // Only UltraSpeed still uses `bot`.
        .send_requests([r"/open-apis/(react|bot)/chat(\?|$)"])
        .request_spans_answer()
}

tabcouncil_sdk::provider!(MiMo);
