//! Checks other steps' claims. Where it contradicts one, arbitration reports a dispute.

use tabcouncil_sdk::{Brief, Judgement, Profile, Role};

struct ReviewerRetriever;

impl Role for ReviewerRetriever {
    fn profile() -> Profile {
        Profile::new("reviewer_retriever", "Checks other steps' claims against sources")
            .provider("qwen")
            .reviewing()
    }

    fn judge(_brief: &Brief, answer: &str) -> Judgement {
        role_kit::judge_answer(answer)
    }
}

tabcouncil_sdk::role!(ReviewerRetriever);
