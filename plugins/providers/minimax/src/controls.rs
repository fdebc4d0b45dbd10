//! MiniMax's controls: a menu of models, and a switch for thinking that some builds lack.

use tabcouncil_sdk::{Menu, Mode, Picker};

pub const PICKER: &str = "button[data-testid='model-selector-trigger']";
/// The options have no mark of their own. They are the buttons that appear when the menu opens.
const OPTIONS: &str = "button:not([data-testid='model-selector-trigger'])";

pub fn pickers() -> Vec<Box<dyn Picker>> {
    let models = Menu::new("model", PICKER, OPTIONS)
        .serving("fast", |name| name.contains("-Flash").then_some(1))
        .serving("strongest", |name| {
            (name.starts_with("MiniMax-M3") && !name.contains("-Flash")).then_some(1)
        });
    vec![Box::new(models)]
}

pub fn modes() -> [Mode; 1] {
    [Mode::new("think").switch("button[data-testid='model-thinking-trigger-toggle']")]
}
