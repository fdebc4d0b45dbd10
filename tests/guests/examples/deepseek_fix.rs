//! A stranger's DeepSeek, for the stand-in whose answers were renamed.

use tabcouncil_sdk::{Layout, Provider, Site};

struct Fix;

impl Provider for Fix {
    fn site() -> Site {
        let layout = Layout::new("redesigned")
            .editor(["textarea"])
            .send([".ds-button--circle:not(.ds-button--disabled):has(path[d^='M8.3125'])"])
            .stop([".ds-button--circle:has(path[d^='M2 4.88'])"])
            .exchange(["[data-virtual-list-item-key]"])
            .user_turn([".ds-message:has(.ds-collapsible-text)"])
            .assistant_turn([".ds-message:not(:has(.ds-collapsible-text))"])
            .answer([".redesigned-answer", ".ds-assistant-message-main-content"])
            .finished([".ds-message ~ .ds-flex [role='button']"])
            .send_requests(["/api/v0/chat/completion"])
            .request_spans_answer();
        Site::new("deepseek", "https://chat.deepseek.com/").chat_urls([r"/a/chat/s/[\w-]+"]).layout(layout)
    }
}

tabcouncil_sdk::provider!(Fix);
