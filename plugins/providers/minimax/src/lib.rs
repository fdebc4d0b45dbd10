//! MiniMax: one agent application on three hosts.

mod decoder;

use tabcouncil_sdk::{Element, Error, Layout, Page, Provider, Result, Site, Tier};

const PICKER: &str = "button[data-testid='model-selector-trigger']";
/// The options have no mark of their own.
const OPTIONS: &str = "button:not([data-testid='model-selector-trigger'])";

struct MiniMax;

impl Provider for MiniMax {
    fn site() -> Site {
        Site::new("minimax", "https://agent.minimaxi.com/")
            .decoded_requests(decoder::REQUESTS)
            .origins(["https://agent.minimax.cn", "https://agent.minimax.io"])
            .sign_in_urls([r"^https://account\.(minimax\.(io|cn)|minimaxi\.com)/"])
            .chat_urls([r"/mavis\?(.*&)?id=\d+"])
            .layout(current())
            .layout(early())
    }

    fn select_tier(page: &Page, tier: Tier) -> Result<String> {
        let wanted = |model: &Element| match tier {
            Tier::Fast => model.starts_with(&["M3", "MiniMax-M"]) && model.contains(&["-Flash"]),
            _ => model.starts_with(&["MiniMax-M3"]) && !model.contains(&["-Flash"]),
        };
        let picker = page.find(PICKER)?;
        if !wanted(&picker) {
            page.click(&picker)?;
            match page.find_where(OPTIONS, |option| wanted(option) && !option.is_disabled()) {
                Ok(option) => page.click(&option)?,
                Err(_) => {
                    page.press("Escape")?;
                    let missing = format!("the menu offers no {} model", tier.name());
                    return Err(Error::model_unavailable(missing));
                }
            }
        }
        Ok(page.find_where(PICKER, wanted)?.label())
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

#[cfg(test)]
mod tests {
    use tabcouncil_sdk::testing::FakePage;

    use super::*;

    #[test]
    fn the_choice_is_read_back_from_the_picker() {
        let menu = || {
            let options = ["Share", "M3.1-Flash", "MiniMax-M3"].map(Element::new);
            FakePage::new().with(PICKER, [Element::new("M3.1-Flash")]).with(OPTIONS, options)
        };
        let fake = menu().on(&format!("click {OPTIONS}[2]"), PICKER, [Element::new("MiniMax-M3")]);
        assert_eq!(MiniMax::select_tier(&fake.page(), Tier::Strongest).unwrap(), "MiniMax-M3");
        assert!(MiniMax::select_tier(&menu().page(), Tier::Strongest).is_err());
    }
}
