//! Grok. Questions and answers have the same markup, but for a test id on newer pages and their side on older ones.

use tabcouncil_sdk::{Layout, Menu, Mode, Picker, Provider, Setting, Site};

/// A guest can send, and gets this in place of an answer.
const SIGN_UP_CARD: &str = "[data-testid='anon-paywall-sign-up-card']";

const PICKER: &str = "button[aria-label='Model select'], #model-select-trigger";
/// It shows only outside a private chat.
const SWITCH_TO_PRIVATE: &str = "[aria-label='Switch to Private Chat'], a[href$='#private']";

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
            .user_turn(["[data-testid='user-message']", "[id^='response-'].items-end .message-bubble"])
            .assistant_turn([
                "[data-testid='assistant-message']",
                "[id^='response-'].items-start .message-bubble",
            ])
            .answer([".response-content-markdown"])
            .finished(["button[aria-label='Regenerate']", ".action-buttons button[aria-label='Copy']"])
            .model([PICKER])
            .signed_out([SIGN_UP_CARD])
            .exclude([SIGN_UP_CARD])
            .file_input(["input[type='file']"])
            .send_requests([r"/rest/app-chat/conversations/(new|[^/]+/responses)(\?|$)"]);
        Site::new("grok", "https://grok.com/")
            .chat_urls([r"^https://grok\.com/c/[\w-]+"])
            .set("signed_out_after_send", Setting::Flag(true))
            .modes([Mode::temporary().url("/c#private").off(SWITCH_TO_PRIVATE)])
            .layout(layout)
    }

    /// The menu's rows are not on record, so they are found by their role, and none is known to suit a tier.
    fn pickers() -> Vec<Box<dyn Picker>> {
        vec![Box::new(Menu::new("model", PICKER, "[role^='menuitem']"))]
    }
}

tabcouncil_sdk::provider!(Grok);
