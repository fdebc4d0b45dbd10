//! Returns more than the host takes.

use tabcouncil_sdk::{Brief, Profile, Role};

struct Floods;

impl Role for Floods {
    fn profile() -> Profile {
        Profile::new("floods", "")
    }

    fn frame(_: &Brief) -> String {
        "x".repeat(20 << 20)
    }
}

tabcouncil_sdk::role!(Floods);
