//! Checks other steps' claims. Where it contradicts one, arbitration reports a dispute.

use tabcouncil_sdk::{Brief, Judgement, Profile, Role};

struct ReviewerRetriever;

impl Role for ReviewerRetriever {
    fn profile() -> Profile {
        Profile::new("reviewer_retriever", "Checks other steps' claims against sources")
            .provider("qwen")
            .mode("search")
            .reviewing()
    }

    fn frame(brief: &Brief) -> String {
        role_kit::prompt::with_instruction(
            brief,
            "每个结论标注信息来源。",
            "Cite a source for each conclusion.",
        )
    }

    fn judge(brief: &Brief, answer: &str) -> Judgement {
        role_kit::judge_answer(brief, answer)
    }
}

tabcouncil_sdk::role!(ReviewerRetriever);
