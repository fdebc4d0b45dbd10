//! Extracts claims for arbitration from the answer of a step whose own role extracts none.

use tabcouncil_sdk::{Brief, Judgement, Profile, Role, json};

struct ClaimReader;

impl Role for ClaimReader {
    fn profile() -> Profile {
        Profile::new("claim_reader", "Reads the claims of any answer, for arbitration")
    }

    fn judge(_brief: &Brief, answer: &str) -> Judgement {
        Judgement::Accept(json!(role_kit::claims::extract(answer)))
    }
}

tabcouncil_sdk::role!(ClaimReader);
