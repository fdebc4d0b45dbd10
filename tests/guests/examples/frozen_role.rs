//! The source of `tests/fixtures/plugins/role-1.0.0.wasm`. It uses every function that the 1.0.0 world imports.

use tabcouncil_sdk::{Brief, Judgement, Profile, Role, Tier, json};

struct Frozen;

impl Role for Frozen {
    fn profile() -> Profile {
        Profile::new("frozen_role", "Never rebuilt").provider("frozen").tier(Tier::Standard).reviewing()
    }

    fn frame(brief: &Brief) -> String {
        format!("{} Be {}.", brief.prompt, brief.field("tone").unwrap_or("plain"))
    }

    fn judge(brief: &Brief, answer: &str) -> Judgement {
        match answer {
            "No." => Judgement::reject("a refusal"),
            "Soon." => Judgement::ask_again("Now, please.", "a promise"),
            _ => Judgement::Accept(json!({ "answer": answer, "earlier": brief.earlier_answer })),
        }
    }
}

tabcouncil_sdk::role!(Frozen);
