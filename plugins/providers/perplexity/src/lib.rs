//! Perplexity. Nothing is known of its stop control or its signed-out page, so healing finds the one and `login` asks.

use tabcouncil_sdk::{Input, Layout, Mode, Provider, Site};

const EDITORS: [&str; 2] = ["#ask-input", "[data-lexical-editor='true']"];

struct Perplexity;

impl Provider for Perplexity {
    fn site() -> Site {
        let layout = Layout::new("main")
            .editor(EDITORS)
            .input(Input::Paste)
            .send(["button[aria-label='Submit']"])
            .enter_sends()
            .user_turn(["[data-message-bubble='right']", "h1[class~='group/query']"])
            // No wrapper of a whole turn is known, so the answer's own stands in for it.
            .assistant_turn(["div[id^='markdown-content-']", ".prose[data-renderer='lm']"])
            .answer([".prose[data-renderer='lm']", "div[id^='markdown-content-'] .prose"])
            .finished(["button[aria-label='Rewrite Thread']", "button[aria-label='Helpful']"])
            // The wrapper also holds a space of no width.
            .sources(["span:has(> .citation)", ".citation"])
            .exclude([".citation-nbsp"])
            .document_card([".border-borderMain:has(> .relative > .prose)"])
            .document([".border-borderMain > .relative > .prose"])
            .file_input(["input[type='file']"])
            .code_block(["pre.not-prose"])
            .code_language(["[data-testid='code-language-indicator']"])
            .send_requests([r"/rest/sse/perplexity_ask(\?|$)"]);
        Site::new("perplexity", "https://www.perplexity.ai/")
            .chat_urls([r"^https://www\.perplexity\.ai/search/[^/?#]+"])
            .modes(modes())
            .layout(layout)
    }
}

fn modes() -> [Mode; 2] {
    // The menu's button and the chip are on record. Its rows are not, so they are found by their role.
    let research = Mode::new("research")
        .menu("button[aria-label='Add files or tools']")
        .switch("[role^='menuitem']")
        .labels(["Deep research"])
        .on("[data-ask-input-container] button:not([role])");
    // Every answer is a search, so this mode shows as on wherever there is an editor, and is never clicked.
    let editor = EDITORS.join(", ");
    [research.slow(), Mode::new("search").switch(&editor).on(&editor)]
}

tabcouncil_sdk::provider!(Perplexity);
