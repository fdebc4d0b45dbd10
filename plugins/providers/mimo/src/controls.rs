//! MiMo's model picker. No source shows its switches for thinking and search.

use tabcouncil_sdk::{Menu, Picker};

pub fn pickers() -> Vec<Box<dyn Picker>> {
    let models =
        Menu::new("model", "nav div[class*='cursor-pointer']", "button[data-track-id^='model_selector_']")
            .trigger_labels(&["MiMo", "Xiaomi MiMo"])
            .name_attribute("data-track-name")
            .chosen_class("bg-mimo-fill-neutral-active")
            // Only the fast model's id has been seen, and not its label.
            .serving("fast", |name| name.to_lowercase().contains("flash").then_some(1))
            .serving("strongest", |name| name.to_lowercase().ends_with("-pro").then_some(1));
    vec![Box::new(models)]
}
