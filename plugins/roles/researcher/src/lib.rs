//! Gathers the facts for a plan.

use tabcouncil_sdk::{Brief, Judgement, Profile, Role};

struct Researcher;

impl Role for Researcher {
    fn profile() -> Profile {
        Profile::new("researcher", "Gathers facts and their sources").provider("kimi")
    }

    fn frame(brief: &Brief) -> String {
        role_kit::prompt::with_instruction(
            brief,
            "用要点列出关键事实。不要运行任何代码。",
            "List the key facts as bullet points. Do not run any code.",
        )
    }

    fn judge(brief: &Brief, answer: &str) -> Judgement {
        role_kit::judge_answer(brief, answer)
    }
}

tabcouncil_sdk::role!(Researcher);
