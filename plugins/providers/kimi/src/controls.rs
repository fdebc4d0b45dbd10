//! Kimi's controls: a menu of models with the efforts under it, and a page of its own for research.

use tabcouncil_sdk::{Menu, Mode, Picker};

const PICKER: &str = ".current-model, [data-testid='model-select-trigger']";

/// The version in a name such as "K3.1 Pro", as a number that sorts. The names change too often to be listed.
fn version(name: &str) -> Option<u32> {
    let mut numbers =
        name.strip_prefix('K')?.split(|c: char| !c.is_ascii_digit() && c != '.').next()?.split('.');
    let major: u8 = numbers.next()?.parse().ok()?;
    let minor: u8 = numbers.next().and_then(|minor| minor.parse().ok()).unwrap_or(0);
    Some(u32::from(major) << 8 | u32::from(minor))
}

pub fn pickers() -> Vec<Box<dyn Picker>> {
    let models = Menu::new("model", PICKER, ".model-item")
        .shown_in(".current-model .name")
        .ignores_escape()
        .serving("fast", |name| Menu::by_prefix(name, &["Instant"]))
        .serving("strongest", version);
    // The models' rows are matched only to show that the menu is open, as some models have no efforts.
    let efforts = Menu::new("effort", PICKER, ".effort-option, .model-item")
        .only(|name| Menu::by_prefix(name, &["Standard", "High", "Max", "标准", "进阶", "极致"]).is_some())
        .submenu(".effort-item", &[])
        .by_hover()
        .shown_in(".current-effort")
        .ignores_escape()
        .serving("strongest", |name| Menu::by_prefix(name, &["Max", "极致"]));
    vec![Box::new(models), Box::new(efforts)]
}

pub fn modes() -> [Mode; 1] {
    [Mode::new("research").url("/deep-research").slow()]
}

#[cfg(test)]
mod tests {
    use super::version;

    #[test]
    fn the_highest_version_is_the_strongest() {
        let versions = ["Instant", "K2.8", "K2.10", "K3", "K3.1 Pro"].map(version);
        assert!(versions[0].is_none() && versions.is_sorted_by(|a, b| a < b));
    }
}
