//! A provider for the web UI of llama.cpp's `llama-server`, written against build 9222.

use tabcouncil_sdk::NoticeKind::{SiteError, TooLong};
use tabcouncil_sdk::{Layout, Page, Provider, Result, Site};

struct Llama;

impl Provider for Llama {
    fn site() -> Site {
        // The server's default port. For another, put `url = "…"` in a `llama.toml` beside this plugin.
        Site::new("llama", "http://127.0.0.1:8080/")
            .chat_urls([r"#/chat/[0-9a-f-]+"])
            .layout(layout())
            .notice(TooLong, "exceeds the available context size")
            .notice(SiteError, "Server Error|Unable to connect")
    }

    /// The editor shows before the app has started, and a prompt that is sent so early is lost.
    fn prepare(page: &Page) -> Result {
        page.find("form button:has(svg.lucide-package)").map(drop)
    }
}

fn layout() -> Layout {
    // The action bar shows while the answer is still being written, so it cannot mark the end.
    Layout::new("main")
        .editor(["form textarea"])
        .send(["form button[type='submit']"])
        .enter_sends()
        .stop(["form button:has(svg.lucide-square)"])
        .user_turn(["[aria-label='User message with actions']"])
        .user_text([".whitespace-pre-wrap"])
        .assistant_turn(["[aria-label='Assistant message with actions']"])
        .answer([".agentic-content .agentic-text", ".agentic-content"])
        .busy([".processing-container"])
        .model(["[aria-label='Assistant message with actions'] .info button span.truncate"])
        .code_block([".code-block-wrapper"])
        .code_text(["pre code"])
        .send_requests([r"/v1/chat/completions$"])
        .request_spans_answer()
}

tabcouncil_sdk::provider!(Llama);
