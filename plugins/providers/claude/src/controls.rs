//! Claude's controls: one menu that holds both models and efforts, and the incognito chat.

use tabcouncil_sdk::{Menu, Mode, Picker};

pub const PICKER: &str = "[data-testid='model-selector-dropdown']";
const SUBMENUS: &str = "[role='menuitem']";
const EFFORTS: [&str; 5] = ["Max", "Extra", "High", "Medium", "Low"];
const USE_INCOGNITO: &str = "button[aria-label='Use incognito']";

fn is_effort(name: &str) -> bool {
    Menu::by_prefix(name, &EFFORTS).is_some()
}

pub fn pickers() -> Vec<Box<dyn Picker>> {
    let menu = |name| Menu::new(name, PICKER, "[role='menuitemradio']").locked_labels(&["Upgrade", "升级"]);
    // Version numbers change often, and the family names do not.
    let models = menu("model")
        .only(|name| !is_effort(name))
        .more(SUBMENUS, &["More models", "更多模型"])
        .serving("fast", |name| Menu::by_prefix(name, &["Haiku", "Sonnet"]))
        .serving("strongest", |name| Menu::by_prefix(name, &["Fable", "Opus"]));
    // Not every model has a choice of effort. Where one has, it is a submenu or a group of rows.
    let efforts = menu("effort")
        .only(is_effort)
        .submenu(SUBMENUS, &["Effort"])
        .serving("strongest", |name| Menu::by_prefix(name, &EFFORTS[..3]));
    vec![Box::new(models), Box::new(efforts)]
}

pub fn modes() -> [Mode; 1] {
    [Mode::temporary()
        .url("?incognito")
        .switch(USE_INCOGNITO)
        .off(&format!("{USE_INCOGNITO}:not([aria-pressed='true'])"))]
}
