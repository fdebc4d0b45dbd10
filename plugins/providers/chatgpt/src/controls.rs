//! ChatGPT's controls: a slider for effort, a list of models behind it, and tools in the composer's plus menu.

use std::time::Duration;

use tabcouncil_sdk::{Choice, Element, Error, Menu, Mode, PLAIN_CHAT, Page, Picker, Result, Tier};

pub const PICKER: &str = "button[data-composer-navigation-target='reasoning'][aria-haspopup='menu'], \
    button[data-codex-intelligence-trigger]:not([aria-pressed]), button.__composer-pill[aria-haspopup='menu']";
const SLIDER: &str =
    "[data-model-picker-power-slider] [role='slider'], [data-model-reasoning-effort-slider] [role='slider']";
const SLIDER_ROW: &str = "[role='menuitem'][aria-label='Power'], [role='menuitem']:has([role='slider'])";
const LOCKED_STEPS: &str = "[data-model-picker-power-slider] [data-locked='true'], \
    [data-model-reasoning-effort-slider] [data-locked='true']";
/// After a usage limit the slider is disabled, and the efforts that are out of reach are rows.
const DISABLED_SLIDER: &str = "[role='slider']:is([aria-disabled='true'], [data-disabled]), \
    :is([aria-disabled='true'], [data-disabled]) [role='slider']";
const DISABLED_ROWS: &str = "[role^='menuitem'][aria-disabled='true']:not(:has([role='slider']))";
const TOOL_MENU: &str = "[data-testid='composer-plus-btn'], [data-composer-navigation-target='add-context']";
const TOOL_ROWS: &str = "[role^='menuitem'], [role='menu'] .__menu-item";
/// Stands in the composer for the tool that is on.
const TOOL_PILL: &str =
    "form :is(button, [class*='pill']):not([aria-pressed='false'], [aria-checked='false'], [role='menu'] *)";

/// The slider's steps from the left, in each known language. The page names only the current one.
const EFFORTS: [[&str; 5]; 2] =
    [["Instant", "Medium", "High", "Extra High", "Pro"], ["极速", "均衡", "高级", "超高", "Pro"]];
/// With this many steps, each pairs a model with an effort, and the second is the quick one.
const PAIRED_STEPS: usize = 6;
/// A menu opens, and a slider moves, within a few frames, so this is ample on a busy machine.
const PATIENCE: Duration = Duration::from_millis(2500);

pub fn pickers() -> Vec<Box<dyn Picker>> {
    // The home page may be set to Work, which is another product.
    let product = Menu::tabs("product", "button[role='radio']")
        .only(|name| ["Chat", "Work"].contains(&name))
        .serving(PLAIN_CHAT, |name| (name == "Chat").then_some(1));
    let models = Menu::new("model", PICKER, "[role='menuitemradio']")
        .submenu("[role='menuitem']:is([aria-label='Select model'], [aria-label='选择模型'])", &[])
        .only(|name| !EFFORTS.as_flattened().contains(&name));
    vec![Box::new(product), Box::new(EffortSlider), Box::new(models)]
}

pub fn modes() -> [Mode; 5] {
    let tool = |name| Mode::new(name).menu(TOOL_MENU).switch(TOOL_ROWS).on(TOOL_PILL);
    [
        tool("search").labels(["Web search", "Search", "Search the web", "网页搜索", "搜索"]),
        tool("research").labels(["Deep research", "Research", "深度研究", "研究"]).slow(),
        tool("image").labels(["Create image", "Create an image", "Image", "创建图片", "图片"]),
        // Some accounts have this in place of the slider.
        Mode::new("think")
            .switch("button[aria-pressed]")
            .labels(["Think", "思考"])
            .on_for(Tier::Strongest)
            .off_for(Tier::Fast),
        Mode::temporary()
            .url("?temporary-chat=true")
            .on("button[aria-label='Turn off temporary chat']")
            .off("button:is([aria-label='Turn on temporary chat'], [aria-label='Temporary chat']):not([aria-pressed='true'])"),
    ]
}

/// It moves one step for each arrow key.
struct EffortSlider;

impl Picker for EffortSlider {
    fn name(&self) -> &str {
        "effort"
    }

    fn purposes(&self) -> Vec<&str> {
        vec!["fast", "strongest", "think"]
    }

    fn read(&self, page: &Page) -> Result<Vec<Choice>> {
        let Some(picker) = page.first(PICKER)? else { return Ok(Vec::new()) };
        in_menu(page, &picker, || steps(page, &picker.label()))
    }

    fn choose(&self, page: &Page, name: &str) -> Result {
        let numbered =
            name.strip_prefix("Step ").and_then(|number| number.parse::<usize>().ok()?.checked_sub(1));
        let target =
            EFFORTS.iter().find_map(|names| names.iter().position(|known| *known == name)).or(numbered);
        let target =
            target.ok_or_else(|| Error::model_unavailable(format!("the slider has no step {name}")))?;
        in_menu(page, &page.find(PICKER)?, || slide_to(page, target))
    }
}

fn in_menu<T>(page: &Page, picker: &Element, work: impl FnOnce() -> Result<T>) -> Result<T> {
    page.click(picker)?;
    let done = page.wait("[role='menu']", true, PATIENCE).and_then(|()| work());
    page.press("Escape")?;
    // A menu that stays shows up when the next thing is clicked.
    let _ = page.wait("[role='menu']", false, PATIENCE);
    done
}

fn slider_value(page: &Page, attribute: &str) -> Result<Option<usize>> {
    Ok(page.query(SLIDER)?.first().and_then(|thumb| thumb.attribute(attribute)?.parse().ok()))
}

/// `label` is the picker's, which ends with the current step's name.
fn steps(page: &Page, label: &str) -> Result<Vec<Choice>> {
    let Some(top) = page.until(PATIENCE, || slider_value(page, "aria-valuemax"))? else {
        return Ok(Vec::new());
    };
    let (now, count) = (slider_value(page, "aria-valuenow")?.unwrap_or(0), top.min(PAIRED_STEPS * 2) + 1);
    let shown =
        EFFORTS.as_flattened().iter().filter(|name| label.ends_with(**name)).max_by_key(|name| name.len());
    let names = EFFORTS
        .iter()
        .find(|names| count <= names.len() && names.get(now).is_some_and(|name| Some(name) == shown));
    let disabled_rows = page.visible(DISABLED_ROWS)?;
    let is_barred = |name: &str| disabled_rows.iter().any(|row| row.starts_with(&[name]));
    let is_frozen = !page.query(DISABLED_SLIDER)?.is_empty();
    let unlocked = count.saturating_sub(page.query(LOCKED_STEPS)?.len());
    let step = |at: usize| {
        let name = names.map_or_else(|| format!("Step {}", at + 1), |names| names[at].into());
        let is_available = at == now || (at < unlocked && !is_frozen && !is_barred(&name));
        Choice::new(&name, at == now, is_available)
    };
    let steps: Vec<_> = (0..count).map(step).collect();
    let (quick, highest) =
        (usize::from(count == PAIRED_STEPS), steps.iter().rposition(|step| step.available));
    let steps = steps.into_iter().enumerate().map(|(at, step)| {
        step.serving("fast", at == quick)
            .serving("think", at > quick)
            .serving("strongest", at > quick && Some(at) == highest)
    });
    let beyond = names.into_iter().flat_map(|names| &names[count..]).filter(|name| is_barred(name));
    Ok(steps.chain(beyond.map(|name| Choice::new(name, false, false))).collect())
}

fn slide_to(page: &Page, target: usize) -> Result {
    let position = || slider_value(page, "aria-valuenow");
    let no_slider = || Error::model_unavailable("the model menu has no effort slider");
    let mut at = page.until(PATIENCE, position)?.ok_or_else(no_slider)?;
    page.focus(&page.find(SLIDER_ROW)?)?;
    while at != target {
        let (key, next) = if at < target { ("ArrowRight", at + 1) } else { ("ArrowLeft", at - 1) };
        page.press(key)?;
        let moved = page.until(PATIENCE, || Ok(position()?.filter(|&now| now == next)))?;
        at = moved
            .ok_or_else(|| Error::model_unavailable(format!("the effort slider stays at step {}", at + 1)))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use tabcouncil_sdk::testing::FakePage;

    use super::*;

    fn slider(now: &str, top: &str) -> FakePage {
        FakePage::new()
            .with(SLIDER, [Element::new("").with("aria-valuenow", now).with("aria-valuemax", top).hidden()])
    }

    /// Each step, with `*` if it is current, `!` if it is locked, and the tiers that it serves.
    fn described(fake: &FakePage, label: &str) -> String {
        let step = |step: Choice| {
            let marks =
                [(step.current, "*"), (!step.available, "!")].map(|(is, mark)| if is { mark } else { "" });
            let tiers = step.serves.iter().filter(|it| *it != "think").map(|tier| format!(" {tier}"));
            format!("{}{}{}", step.name, marks.concat(), String::from_iter(tiers))
        };
        Vec::from_iter(steps(&fake.page(), label).unwrap().into_iter().map(step)).join(", ")
    }

    #[test]
    fn strongest_stops_short_of_a_locked_step() {
        let fake = slider("3", "4").with(LOCKED_STEPS, [Element::new("")]);
        let expected = "Instant fast, Medium, High, Extra High* strongest, Pro!";
        assert_eq!(described(&fake, "Thinking effort Extra High"), expected);
    }

    #[test]
    fn after_a_limit_no_effort_is_the_strongest() {
        let fake = slider("0", "1").with(DISABLED_SLIDER, [Element::new("")]);
        let fake = fake.with(DISABLED_ROWS, ["Medium", "High"].map(Element::new));
        assert_eq!(described(&fake, "Instant"), "Instant* fast, Medium!, High!");
    }

    #[test]
    fn steps_whose_names_are_not_known_are_numbered() {
        assert_eq!(described(&slider("1", "2"), "Mittel"), "Step 1 fast, Step 2*, Step 3 strongest");
        assert!(described(&slider("2", "5"), "High").starts_with("Step 1, Step 2 fast, Step 3*"));
    }

    #[test]
    fn a_slider_that_does_not_move_is_no_success() {
        let fake = slider("2", "4").with(SLIDER_ROW, [Element::new("")]);
        assert_eq!(slide_to(&fake.page(), 0).unwrap_err().kind, "model_unavailable");
    }
}
