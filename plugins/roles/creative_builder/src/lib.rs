//! Writes a plan's final piece.

use tabcouncil_sdk::{Brief, Judgement, Profile, Role};

struct CreativeBuilder;

impl Role for CreativeBuilder {
    fn profile() -> Profile {
        Profile::new("creative_builder", "Builds the final piece from the other steps' work")
            .provider("chatgpt")
    }

    fn frame(brief: &Brief) -> String {
        role_kit::prompt::with_instruction(
            brief,
            "直接输出完整报告，不要解释方法论。",
            "Give the full report directly, without explaining your method.",
        )
    }

    fn judge(brief: &Brief, answer: &str) -> Judgement {
        role_kit::judge_answer(brief, answer)
    }
}

tabcouncil_sdk::role!(CreativeBuilder);
