//! Reasons in depth for a plan.

use tabcouncil_sdk::{Brief, Judgement, Profile, Role};

struct DepthReasoner;

impl Role for DepthReasoner {
    fn profile() -> Profile {
        Profile::new("depth_reasoner", "Analyses a question in depth").provider("gemini")
    }

    fn judge(_brief: &Brief, answer: &str) -> Judgement {
        role_kit::judge_answer(answer)
    }
}

tabcouncil_sdk::role!(DepthReasoner);
