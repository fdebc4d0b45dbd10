//! DeepSeek's controls. There is one model, which thinks first or does not.

use tabcouncil_sdk::{Mode, Tier};

pub fn modes() -> [Mode; 2] {
    let toggle = |name| Mode::new(name).switch(".ds-toggle-button").on(".ds-toggle-button--selected");
    [
        toggle("think").labels(["DeepThink", "深度思考"]).on_for(Tier::Strongest).off_for(Tier::Fast),
        toggle("search").labels(["Search", "智能搜索", "联网搜索"]),
    ]
}
