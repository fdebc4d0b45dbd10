//! Gathers the facts for a plan.

use tabcouncil_sdk::{Brief, Judgement, Profile, Role};

struct Researcher;

impl Role for Researcher {
    fn profile() -> Profile {
        Profile::new("researcher", "Gathers facts and their sources").provider("kimi")
    }

    fn judge(_brief: &Brief, answer: &str) -> Judgement {
        role_kit::judge_answer(answer)
    }
}

tabcouncil_sdk::role!(Researcher);
