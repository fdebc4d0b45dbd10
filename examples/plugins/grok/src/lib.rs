//! Grok. Built from public evidence of September 2026, and not run against the live site.

use tabcouncil_sdk::{Layout, Provider, Site};

struct Grok;

impl Provider for Grok {
    fn site() -> Site {
        let layout = Layout::new("main")
            .editor([".ProseMirror[contenteditable='true']", "textarea[aria-label='Ask Grok anything']"])
            .send(["button[data-testid='chat-submit']", "button[type='submit'][aria-label='Submit']"])
            .send(["button[type='submit'][aria-label='提交']"])
            .stop(["button[aria-label='Stop model response']", "button[aria-label*='停止']"])
            // Both sides' messages have such a wrapper, and the action bar is in it.
            .exchange(["[id^='response-']"])
            .user_turn(["[data-testid='user-message']"])
            .assistant_turn(["[data-testid='assistant-message']"])
            .answer([".response-content-markdown"])
            .finished(["button[aria-label='Regenerate']", ".action-buttons button[aria-label='Copy']"])
            .model(["button[aria-label='Model select']", "#model-select-trigger"])
            // A guest can send, and gets this in place of an answer.
            .signed_out(["[data-testid='anon-paywall-sign-up-card']"])
            .send_requests([r"/rest/app-chat/conversations/(new|[^/]+/responses)(\?|$)"]);
        Site::new("grok", "https://grok.com/").chat_urls([r"^https://grok\.com/c/[\w-]+"]).layout(layout)
    }
}

tabcouncil_sdk::provider!(Grok);
