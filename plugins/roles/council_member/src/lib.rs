//! A council's member. It gets the prompt as written, and a refusal or a mere announcement does not count as its answer.

use tabcouncil_sdk::{Brief, Judgement, Profile, Role};

struct Member;

impl Role for Member {
    fn profile() -> Profile {
        Profile::new("council_member", "Answers a council's question")
    }

    fn judge(brief: &Brief, answer: &str) -> Judgement {
        role_kit::judge_answer(brief, answer)
    }
}

tabcouncil_sdk::role!(Member);
