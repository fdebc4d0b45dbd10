//! Reasons in depth for a plan.

use tabcouncil_sdk::{Brief, Judgement, Profile, Role};

struct DepthReasoner;

impl Role for DepthReasoner {
    fn profile() -> Profile {
        Profile::new("depth_reasoner", "Analyses a question in depth").provider("gemini")
    }

    fn frame(brief: &Brief) -> String {
        role_kit::prompt::with_instruction(
            brief,
            "直接给出完整的分析。",
            "Give the complete analysis directly.",
        )
    }

    fn judge(brief: &Brief, answer: &str) -> Judgement {
        role_kit::judge_answer(brief, answer)
    }
}

tabcouncil_sdk::role!(DepthReasoner);
