//! MiniMax: one agent application on three hosts.

mod controls;
mod decoder;

use tabcouncil_sdk::{Layout, Picker, Provider, Site};

use self::controls::PICKER;

struct MiniMax;

impl Provider for MiniMax {
    fn site() -> Site {
        Site::new("minimax", "https://agent.minimaxi.com/")
            .decoded_requests(decoder::REQUESTS)
            .origins(["https://agent.minimax.cn", "https://agent.minimax.io"])
            .sign_in_urls([r"^https://account\.(minimax\.(io|cn)|minimaxi\.com)/"])
            .chat_urls([r"/mavis\?(.*&)?id=\d+"])
            .modes(controls::modes())
            .layout(current())
            .layout(early())
    }

    fn pickers() -> Vec<Box<dyn Picker>> {
        controls::pickers()
    }
}

fn common(name: &str) -> Layout {
    Layout::new(name)
        .editor(["[data-testid='message-textarea']"])
        .send(["[data-testid='send-button']:not(.cursor-not-allowed)"])
        .stop(["[data-testid='stop-button']"])
        .code_block([".codeblock-shell"])
        .code_text([".codeblock-code", "pre.codeblock-pre"])
        .model([PICKER])
        .file_input(["input[type='file']"])
        // Whether it outlasts a task of several steps is not known.
        .send_requests([r"/session/[^/]+/message(\?|$)"])
}

fn current() -> Layout {
    common("current")
        .stop_lingers()
        .busy([".streaming-cursor"])
        .user_turn(["[data-testid='message-item']:is([data-role='user'], [data-message-role='user'])"])
        .user_text([".message-container-user-text"])
        .assistant_turn([
            "[data-testid='message-item']:is([data-role='assistant'], [data-message-role='assistant'])",
        ])
        .answer([
            "[data-testid='assistant-active-flow'] .matrix-markdown",
            ".mavis-chat-markdown-flow",
            "[data-testid='assistant-segment-active']",
            ".matrix-markdown",
        ])
        .reasoning(["[data-testid='turn-process-disclosure']", "[data-testid='activity-group']"])
        .finished(["[data-testid='message-actions']"])
}

fn early() -> Layout {
    common("early")
        .user_turn([".message.sent"])
        .assistant_turn([".message.received"])
        .answer([".matrix-markdown"])
        .reasoning([".think-container"])
}

tabcouncil_sdk::provider!(MiniMax);
