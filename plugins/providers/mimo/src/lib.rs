//! MiMo. Its routes are in the address's fragment.

mod decoder;

use tabcouncil_sdk::{Element, Error, Layout, Page, Provider, Result, Site, Tier};

const PICKER: &str = "nav div[class*='cursor-pointer']";
const OPTIONS: &str = "button[data-track-id^='model_selector_']";

struct MiMo;

impl Provider for MiMo {
    fn site() -> Site {
        Site::new("mimo", "https://aistudio.xiaomimimo.com/#/c")
            .decoded_requests(decoder::REQUESTS)
            .sign_in_urls([r"^https://account\.xiaomi\.com/"])
            .chat_urls([r"#/(chat|ultra)/[0-9a-f]{32}"])
            .layout(layout())
    }

    fn select_tier(page: &Page, tier: Tier) -> Result<String> {
        if tier == Tier::Fast {
            return Err(Error::model_unavailable("no fast model is known in MiMo's picker"));
        }
        let is_pro = |name: &str| name.contains("MiMo") && name.ends_with("-Pro");
        let picker = page.find_where(PICKER, |picker| picker.contains(&["MiMo"]))?;
        if !is_pro(&picker.label()) {
            page.click(&picker)?;
            let offers_pro = |option: &Element| option.attribute("data-track-name").is_some_and(is_pro);
            match page.find_where(OPTIONS, |option| offers_pro(option) && !option.is_disabled()) {
                Ok(option) => page.click(&option)?,
                Err(missing) => return page.press("Escape").and(Err(missing)),
            }
        }
        Ok(page.find_where(PICKER, |picker| is_pro(&picker.label()))?.label())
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

#[cfg(test)]
mod tests {
    use tabcouncil_sdk::testing::FakePage;

    use super::*;

    #[test]
    fn strongest_is_pro_and_there_is_no_fast() {
        let options =
            ["MiMo-V2.6", "MiMo-V2.6-Pro"].map(|name| Element::new(name).with("data-track-name", name));
        let fake = FakePage::new().with(PICKER, [Element::new("MiMo-V2.6")]).with(OPTIONS, options);
        let fake = fake.on(&format!("click {OPTIONS}[1]"), PICKER, [Element::new("MiMo-V2.6-Pro")]);
        assert_eq!(MiMo::select_tier(&fake.page(), Tier::Fast).unwrap_err().kind, "model_unavailable");
        assert_eq!(MiMo::select_tier(&fake.page(), Tier::Strongest).unwrap(), "MiMo-V2.6-Pro");
    }
}
