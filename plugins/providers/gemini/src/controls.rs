//! Gemini's controls: the mode picker with its thinking levels, the tools menu, and the temporary chat.

use tabcouncil_sdk::{Menu, Mode, Picker, Tier};

pub const PICKER: &str = "[data-test-id='bard-mode-menu-button']";
const ROWS: &str = "gem-menu-item";
const LEVELS: [&str; 3] = ["High", "Medium", "Low"];
const LEVEL_MENU: &[&str] = &["Thinking level", "思考等级"];
/// Some builds have this one row in place of the levels.
const EXTENDED: [&str; 2] = ["Extended thinking", "扩展思考"];
/// Newer builds have one menu for uploads and tools.
const TOOL_MENU: &str = "button.toolbox-drawer-button, :root:not(:has(button.toolbox-drawer-button)) \
    button:is([aria-label='Upload & tools'], [aria-label='Upload and tools'])";

/// Whether the text names this model, whatever its version: "3.8 Flash" does, "3.5 Flash-Lite" does not.
fn names(text: &str, model: &str) -> bool {
    text.match_indices(model).any(|(at, _)| {
        let rest = &text[at + model.len()..];
        !rest.starts_with(|next: char| next == '-' || next.is_lowercase()) && !rest.starts_with(" Lite")
    })
}

fn is_model(name: &str) -> bool {
    !LEVELS.contains(&name) && Menu::by_prefix(name, &[LEVEL_MENU, &EXTENDED].concat()).is_none()
}

pub fn pickers() -> Vec<Box<dyn Picker>> {
    // A locked row still claims to be enabled.
    let menu = |name| {
        Menu::new(name, PICKER, ROWS)
            .chosen_class("selected")
            .locked(":has(mat-icon[fonticon='lock'])")
            .ignores_escape()
    };
    // The name has been both before the description and after it.
    let models = menu("model")
        .name_like(|text| text.starts_with(|first: char| first.is_ascii_digit()) || text == "Auto")
        .only(is_model)
        .serving("fast", |name| names(name, "Flash").then_some(1))
        .serving("strongest", |name| names(name, "Argon").then_some(2).or(names(name, "Pro").then_some(1)));
    let is_deepest = |name: &str| (name == LEVELS[0]).then_some(1);
    let levels = menu("effort")
        .only(|name| LEVELS.contains(&name))
        .submenu(ROWS, LEVEL_MENU)
        .serving("strongest", is_deepest)
        .serving("think", is_deepest);
    vec![Box::new(models), Box::new(levels)]
}

pub fn modes() -> [Mode; 4] {
    let tool = |name| {
        Mode::new(name)
            .menu(TOOL_MENU)
            .switch("[role='menuitemcheckbox']")
            .on(".toolbox-drawer-item-deselect-button")
    };
    [
        tool("research").labels(["Deep research", "深度研究"]).slow(),
        tool("image").labels(["Create image", "Create images", "Images", "Image", "制作图片", "生成图片"]),
        Mode::new("think").menu(PICKER).switch(ROWS).labels(EXTENDED).on_for(Tier::Strongest),
        Mode::temporary()
            .switch("[data-test-id='temp-chat-button'], button:is([aria-label='Temporary chat'], [aria-label='临时对话'])")
            .on(".temp-chat-on"),
    ]
}

#[cfg(test)]
mod tests {
    use super::names;

    #[test]
    fn flash_is_not_flash_lite_and_pro_is_no_part_of_a_word() {
        assert!(names("3.8 Flash", "Flash") && names("3.1 Pro", "Pro"));
        assert!(!names("3.5 Flash-Lite", "Flash") && !names("Problem solving", "Pro"));
    }
}
