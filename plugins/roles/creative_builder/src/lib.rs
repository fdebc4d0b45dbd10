//! Writes a plan's final piece.

use tabcouncil_sdk::{Brief, Judgement, Profile, Role};

struct CreativeBuilder;

impl Role for CreativeBuilder {
    fn profile() -> Profile {
        Profile::new("creative_builder", "Builds the final piece from the other steps' work")
            .provider("chatgpt")
    }

    fn judge(_brief: &Brief, answer: &str) -> Judgement {
        role_kit::judge_answer(answer)
    }
}

tabcouncil_sdk::role!(CreativeBuilder);
