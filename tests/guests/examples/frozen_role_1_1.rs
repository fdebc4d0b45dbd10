//! The source of `tests/fixtures/plugins/role-1.1.0.wasm`. It uses every function that 1.1.0 adds for a role.

use tabcouncil_sdk::{Brief, Profile, Role};

struct Frozen;

impl Role for Frozen {
    fn profile() -> Profile {
        Profile::new("frozen_role_1_1", "Never rebuilt").mode("search")
    }

    fn frame(brief: &Brief) -> String {
        format!("{} Look it up.", brief.prompt)
    }
}

tabcouncil_sdk::role!(Frozen);
