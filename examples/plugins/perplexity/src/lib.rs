//! Perplexity. Built from public evidence of October 2026, and not run against the live site.

use tabcouncil_sdk::{Input, Layout, Provider, Site};

struct Perplexity;

impl Provider for Perplexity {
    fn site() -> Site {
        let layout = Layout::new("main")
            .editor(["#ask-input", "[data-lexical-editor='true']"])
            .input(Input::Paste)
            .send(["button[aria-label='Submit']"])
            .enter_sends()
            .user_turn(["[data-message-bubble='right']", "h1[class~='group/query']"])
            // No wrapper of a whole turn is known, so the answer's own stands in for it.
            .assistant_turn(["div[id^='markdown-content-']", ".prose[data-renderer='lm']"])
            .answer([".prose[data-renderer='lm']", "div[id^='markdown-content-'] .prose"])
            .finished(["button[aria-label='Rewrite Thread']", "button[aria-label='Helpful']"])
            .code_block(["pre.not-prose"])
            .code_language(["[data-testid='code-language-indicator']"])
            .send_requests([r"/rest/sse/perplexity_ask(\?|$)"]);
        Site::new("perplexity", "https://www.perplexity.ai/")
            .chat_urls([r"^https://www\.perplexity\.ai/search/[^/?#]+"])
            .layout(layout)
    }
}

tabcouncil_sdk::provider!(Perplexity);
