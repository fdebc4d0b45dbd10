//! Claude, with the virtual transcript and with the markup before it.

mod controls;
mod decoder;

use tabcouncil_sdk::NoticeKind::{Challenge, Harmless, RateLimited, SiteError, TooLong};
use tabcouncil_sdk::{Layout, Picker, Provider, Site};

use self::controls::PICKER;

struct Claude;

impl Provider for Claude {
    fn site() -> Site {
        let overload = "Due to unexpected capacity constraints, Claude is unable to respond to your message";
        Site::new("claude", "https://claude.ai/new")
            .decoded_requests(decoder::REQUESTS)
            .sign_in_urls([
                r"^https://claude\.ai/log(in|out)\b",
                r"^https://(accounts\.(google|youtube)|appleid\.apple|auth\.anthropic)\.com/",
            ])
            .requires_sign_in()
            .chat_urls([r"^https://claude\.ai/chat/[0-9a-f-]+"])
            .project_urls([r"^https://claude\.ai/project/[\w-]+"])
            .modes(controls::modes())
            .layout(transcript())
            .layout(classic())
            .notice(Harmless, r"approaching (\S+ )?limit|used \d+% of your|continuing with usage credits")
            .notice(TooLong, "exceed the length limit")
            .notice(
                RateLimited,
                r"\d+-hour limit reached|reached your (weekly|session|usage) limit|out of (free )?messages",
            )
            .notice(SiteError, "unexpected capacity constraints")
            .notice(Challenge, "verify you are human")
            .notice_as_answer(SiteError, &format!(r"{overload}\.?( Please try again.{{0,80}})?"))
            .notice_as_answer(
                RateLimited,
                r"\d+-hour limit reached\W+resets .{0,40}|You['’]ve reached your weekly limit\.?",
            )
    }

    fn pickers() -> Vec<Box<dyn Picker>> {
        controls::pickers()
    }
}

fn common(name: &str) -> Layout {
    Layout::new(name)
        .editor([
            "[data-testid='chat-input'][contenteditable='true']",
            "[data-testid='chat-input'] [contenteditable='true']",
        ])
        .send(["button[data-testid='chat-input-send']", "button[aria-label='Send message']"])
        .stop(["[data-testid='chat-input-stop']", "button[aria-label='Stop response']"])
        .enter_sends()
        // A paste of 4 KB has been seen to become a file.
        .paste_chunk(1000)
        .busy(["[data-is-streaming='true']", "[data-perf-row-streaming='true']"])
        .user_turn(["[data-testid='user-message']"])
        .exclude(["[data-find-omitted]"])
        .document_card([".artifact-block-cell", "[class~='group/artifact-block']"])
        .document(["[data-skill-file-viewer]"])
        .document_title(["h2[title]"])
        .download([
            ":is(.artifact-block-cell, [class~='group/artifact-block']) button[aria-label^='Download']",
        ])
        .sources(["a[class~='group/tag']"])
        .model([PICKER])
        .challenge(["#challenge-form", "iframe[src*='challenges.cloudflare.com']"])
        .file_input(["input[data-testid='file-upload']"])
        .attachment(["[data-testid='file-thumbnail']"])
        .send_requests([r"/chat_conversations/[^/]+/(retry_)?completion2?(\?|$)"])
}

fn transcript() -> Layout {
    common("transcript")
        .exchange(["[data-testid='transcript-row']"])
        .assistant_turn(["[data-testid='assistant-message']"])
        // One selector, since only the first text of a turn has the first of these.
        .answer(["[data-perf-reply-text], [data-cds='Prose'], .standard-markdown"])
        .reasoning(["[data-cds='TurnStatus']"])
        .exclude(["[data-cds='MessageActions']"])
        .finished(["[data-testid='assistant-message'][data-is-streaming='false']"])
}

fn classic() -> Layout {
    common("classic")
        .exchange(["div[data-test-render-count]"])
        .assistant_turn(["div[data-is-streaming]:not([data-testid='assistant-message'])"])
        .answer([".standard-markdown, .progressive-markdown", ".font-claude-message > div > .grid"])
        // The answer's own row holds a second `.row-start-1`.
        .reasoning([".row-start-1:has(+ .row-start-2)"])
        .finished(["div[data-is-streaming='false']"])
}

tabcouncil_sdk::provider!(Claude);
