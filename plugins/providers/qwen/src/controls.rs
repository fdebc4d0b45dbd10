//! The controls of Qianwen and of Qwen Studio. Each selector lists Qianwen's form first.

use tabcouncil_sdk::{Menu, Mode, PLAIN_CHAT, Picker};

const EFFORTS: &[&str] = &["快速", "思考", "自动", "Fast", "Thinking", "Auto"];
const QIANWEN_EDITOR: &str = "[data-slate-editor='true']";

fn thinks(name: &str) -> Option<u32> {
    Menu::by_prefix(name, &["思考", "Thinking"])
}

pub fn pickers() -> Vec<Box<dyn Picker>> {
    // Qianwen's other tab is an agent for office work.
    let product =
        Menu::tabs("product", "[role='tab']").serving(PLAIN_CHAT, |name| (name == "日常").then_some(1));
    let efforts = Menu::new(
        "effort",
        "button[aria-haspopup='menu'], .qwen-select-thinking-label",
        "[role='menuitemcheckbox'], .ant-select-item-option",
    )
    .trigger_labels(EFFORTS)
    .serving("fast", |name| Menu::by_prefix(name, &["快速", "Fast"]))
    .serving("strongest", thinks)
    .serving("think", thinks);
    // A card's name is clicked, since the card also holds a button that would make it the account's default.
    let models = Menu::new(
        "model",
        "[aria-haspopup='dialog'], #qwen-chat-header-left .ant-dropdown-trigger",
        "[role='dialog'] div.truncate, [class*='model-item']:not([class*='model-item'] *)",
    )
    .trigger_labels(&["Qwen"])
    .only(|name| name.starts_with("Qw") || name.starts_with("QV"))
    .more("[class*='more']", &["展开更多模型", "Expand more models"]);
    vec![Box::new(product), Box::new(efforts), Box::new(models)]
}

pub fn modes() -> [Mode; 5] {
    let tool = |name| {
        Mode::new(name)
            .switch("button[aria-pressed], .mode-select-common-item")
            .menu(".mode-select-open")
            .on(".mode-select-current-mode")
    };
    [
        tool("search").labels(["联网搜索", "网页搜索", "搜索", "Web search", "Search"]),
        tool("research").labels(["深度研究", "深入研究", "Deep research"]).slow(),
        tool("image").labels(["AI生图", "生成图像", "Create image", "Image generation"]),
        // Qianwen had this toggle before its menu of efforts.
        Mode::new("think").switch("button[aria-pressed]").labels(["深度思考", "思考"]),
        // Only Studio has one.
        Mode::temporary().url("?temporary-chat=true").off(QIANWEN_EDITOR),
    ]
}
